// The programs that the editor's benchmark saves.

export const SIZES = { small: { helpers: 0, nodes: 20 }, large: { helpers: 300, nodes: 1600 } };

const helper = (index) => `static size_t measure${index}(const char *text) {
  char *copy = strdup(text);
  if (!copy) return 0;
  size_t size = strlen(copy) + ${index};
  free(copy);
  return size;
}
`;

/** Each number gives new text, so that no cache has seen it. An odd one leaks. Both differences are on line 11. */
export function program({ helpers, nodes }, number) {
  const indexes = Array.from({ length: helpers }, (_, index) => index);
  return `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct node { struct node *next; char *name; };
static struct node *push(struct node *list) {
  struct node *node = malloc(sizeof *node);
  if (!node) return NULL;
  *node = (struct node){ list, strdup("name") };
  if (node->name) return node;
  node->next = NULL;
${changingLine(number)}
  return NULL;
}
static void drop(struct node *list) {
  while (list) { struct node *next = list->next; free(list->name); free(list); list = next; }
}
${indexes.map(helper).join('')}int main(void) {
  struct node *list = NULL;
  for (int i = 0; i < ${nodes}; i++) {
    struct node *longer = push(list);
    if (!longer) { drop(list); return 1; }
    list = longer;
  }
${indexes.map((index) => `  if (!measure${index}(list->name)) { drop(list); return 1; }\n`).join('')}  puts(list->name);
  drop(list);
}
`;
}

export const CHANGING_LINE = 11;
export const changingLine = (number) => `  save${number}: ${number % 2 ? ';' : 'free(node);'}`;
