CFLAGS = -std=c89 -O2 -Wall -Werror -pedantic

app: main.o fill.o vendor/slab.o
	$(CC) -o $@ $^
