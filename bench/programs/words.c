// Counts made-up words in a hash table, sorts them, and frees it all. Usage: words COUNT [leak]
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct word {
    struct word *next;
    long count;
    char text[];
};

enum { BUCKETS = 1 << 16 };
static struct word *buckets[BUCKETS];

static int add(const char *text) {
    unsigned hash = 5381;
    for (const char *letter = text; *letter; letter++) hash = hash * 33 + (unsigned char)*letter;
    struct word **bucket = &buckets[hash % BUCKETS], *word = malloc(sizeof *word + strlen(text) + 1);
    if (!word) return 0;
    *word = (struct word){*bucket, 1};
    strcpy(word->text, text);
    *bucket = word;
    return 1;
}

static int compare(const void *a, const void *b) {
    return strcmp((*(struct word *const *)a)->text, (*(struct word *const *)b)->text);
}

int main(int count, char **arguments) {
    long wanted = count > 1 ? atol(arguments[1]) : 1000, made = 0, at = 0;
    for (char text[32]; made < wanted; made++) {
        snprintf(text, sizeof text, "w%lx", (unsigned long)made * 2654435761U);
        if (!add(text)) break;
    }
    struct word **sorted = made == wanted ? malloc((size_t)made * sizeof *sorted) : NULL;
    for (int i = 0; sorted && i < BUCKETS; i++)
        for (struct word *word = buckets[i]; word; word = word->next) sorted[at++] = word;
    if (sorted) qsort(sorted, (size_t)made, sizeof *sorted, compare);
    int failed = !sorted;
    free(sorted);
    for (int i = 0; i < BUCKETS; i++)
        for (struct word *next; buckets[i]; buckets[i] = next) {
            next = buckets[i]->next;
            if (count <= 2 || !failed || next) free(buckets[i]);
        }
    return failed;
}
