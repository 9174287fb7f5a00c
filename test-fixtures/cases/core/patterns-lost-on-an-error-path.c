#include <glob.h>
#include <regex.h>
#include <stdlib.h>

static int count_matches(void) {
    glob_t found;
    regex_t pattern;
    if (glob("*.c", 0, NULL, &found)) return -1; // EXPECT leak
    if (regcomp(&pattern, "^[a-z-]+", REG_EXTENDED)) { // EXPECT leak
        globfree(&found);
        return -1;
    }
    regmatch_t *match = malloc(sizeof *match); // TRIGGER
    if (!match) return -1;
    int count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) count += !regexec(&pattern, found.gl_pathv[i], 1, match, 0);
    free(match);
    regfree(&pattern);
    globfree(&found);
    return count;
}

int main(void) { return count_matches() != 1; }
