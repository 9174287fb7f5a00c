CFLAGS = -O2 -Wall -Wextra
OBJECTS = main.o map.o solve.o

largest-square: $(OBJECTS)
	$(CC) $(LDFLAGS) -o $@ $(OBJECTS)

$(OBJECTS): map.h

clean:
	rm -f largest-square $(OBJECTS)

.PHONY: clean
