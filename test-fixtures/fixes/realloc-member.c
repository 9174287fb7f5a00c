#include <stdlib.h>

struct list {
  int *items;
  size_t count;
};

static int push(struct list *list, int item) {
  list->items = realloc(list->items, (list->count + 1) * sizeof item);
  if (!list->items)
    return -1; // out of memory
  list->items[list->count++] = item;
  return 0;
}

int main(void) {
  struct list list = {0};
  int failed = push(&list, 1) || push(&list, 2);
  free(list.items);
  return failed;
}
