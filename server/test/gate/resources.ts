// The things that a generated program acquires, uses and releases.
import type { Random } from '../../src/functions/inputs/random';

export interface Resource {
  name: string;
  declare: string;
  /** Statements, of which the first is where a leak is reported. */
  acquire: string;
  failed: string;
  use: string;
  release: string;
  leak: 'leak' | 'fd-leak';
  /** For a block of `char`. */
  size?: number;
}

export const PRELUDE = `#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct node { struct node *next; int value; };
unsigned total;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void *obtain(size_t size) { return malloc(size); }
void list_free(struct node *node) {
    if (node) list_free(node->next);
    free(node);
}
struct node *list_new(int count) {
    struct node *head = NULL;
    while (count--) {
        struct node *node = malloc(sizeof *node);
        if (!node) { list_free(head); return NULL; }
        *node = (struct node){head, count};
        head = node;
    }
    return head;
}
`;

/** Around the allocator's alignment and the page size. */
const SIZES = [1, 2, 7, 8, 15, 16, 17, 24, 31, 33, 100, 4095, 4096, 4097];

export function block(name: string, random: Random): Resource {
  const size = random.pick(SIZES);
  const call = random.pick([`malloc(${size})`, `calloc(${size}, 1)`, `obtain(${size})`, `realloc(NULL, ${size})`]);
  const use = random.pick([`memset(${name}, 1, ${size});`, `for (int i = 0; i < ${size}; i++) ${name}[i] = 1;`]);
  return {
    name,
    size,
    declare: `char *${name} = NULL;`,
    acquire: `${name} = ${call};`,
    failed: `!${name}`,
    use: `${use} total += ${name}[${size - 1}];`,
    release: `free(${name});`,
    leak: 'leak',
  };
}

function text(name: string, random: Random): Resource {
  const acquire = `${name} = strdup("${'x'.repeat(random.below(40))}");`;
  return { ...block(name, random), size: undefined, acquire, use: `total += strlen(${name});` };
}

function list(name: string, random: Random): Resource {
  return {
    name,
    declare: `struct node *${name} = NULL;`,
    acquire: `${name} = list_new(${1 + random.below(9)});`,
    failed: `!${name}`,
    use: `for (struct node *n = ${name}; n; n = n->next) total += n->value;`,
    release: `list_free(${name});`,
    leak: 'leak',
  };
}

export function descriptor(name: string, random: Random): Resource {
  return random.pick<Resource>([
    {
      name,
      declare: `int ${name} = -1;`,
      acquire: `${name} = open("data.txt", O_RDONLY);`,
      failed: `${name} < 0`,
      use: `{ char c; if (read(${name}, &c, 1) == 1) total += c; }`,
      release: `if (${name} >= 0) close(${name});`,
      leak: 'fd-leak',
    },
    {
      name,
      declare: `FILE *${name} = NULL;`,
      acquire: `${name} = fopen("data.txt", "r");`,
      failed: `!${name}`,
      use: `total += fgetc(${name});`,
      release: `if (${name}) fclose(${name});`,
      leak: 'fd-leak',
    },
  ]);
}

export function anyResource(name: string, random: Random): Resource {
  return random.pick([block, block, text, list, descriptor])(name, random);
}

export function anyMemory(name: string, random: Random): Resource {
  return random.pick([block, text, list])(name, random);
}
