#include "arguments.h"
#include <ctype.h>

// A file may name itself.
#define MAX_FILES 100

// White space parts words, quotes group them, and a backslash takes the next character as it is.
static struct words split_words(char *text) {
    struct words words = {0};
    while (*text) {
        if (isspace((unsigned char)*text)) {
            text++;
            continue;
        }
        char *end = text, quote = 0;
        add(&words, text);
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1])
                *end++ = *++text;
            else if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                *end++ = *text;
        }
        if (*text) text++;
        *end = 0;
    }
    return words;
}

struct words with_response_files(struct words arguments) {
    int files = 0;
    for (size_t i = 0, size; i < arguments.count && files < MAX_FILES;) {
        char *text = arguments.items[i][0] == '@' ? read_file(arguments.items[i] + 1, &size) : NULL;
        if (!text) {
            i++;
            continue;
        }
        struct words before = {arguments.items, i}, after = {arguments.items + i + 1, arguments.count - i - 1};
        arguments = joined(joined(before, split_words(text)), after);
        files++;
    }
    return arguments;
}
