#include <glob.h>
#include <regex.h>
#include <stdio.h>

int main(void) {
    glob_t found = {.gl_offs = 2};
    regex_t pattern, bad;
    int status = glob("*.none", GLOB_DOOFFS, NULL, &found) != GLOB_NOMATCH;
    for (int i = 0; i < 3 && !status; i++) status = glob("*.c", GLOB_DOOFFS | GLOB_APPEND, NULL, &found);
    if (!status && !(status = regcomp(&pattern, "([a-z]+)-", REG_EXTENDED))) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (!regexec(&pattern, found.gl_pathv[2 + i], 0, NULL, 0)) puts(found.gl_pathv[2 + i]);
        regfree(&pattern);
    }
    globfree(&found);
    return status || !regcomp(&bad, "(", REG_EXTENDED);
}
