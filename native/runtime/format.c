// Walks printf and scanf formats, to check the memory that their arguments point to.
#include "access.h"
#include "wrap.h"
#include <stdarg.h>
#include <wchar.h>

// Sums of the values that were formatted, wherever the text went. They show whether an unwritten byte mattered. There
// are several, by place, so that printing a time spoils only one.
static void add_to_sums(uint64_t value, const char *cursor, const struct frame *caller) {
    size_t place = mix(caller->return_address % HEAP_PAGE, text_length(cursor)) % FORMAT_SUMS;
    atomic_fetch_add_explicit(&channel->run.format_sums[place], (uint8_t)mix(0, value), memory_order_relaxed);
}

static bool is_one_of(char letter, const char *letters) {
    while (*letters && *letters != letter) letters++;
    return *letters;
}

// The size of the integer that the length modifiers ask for.
static size_t read_length(const char **cursor) {
    size_t size = sizeof(int);
    for (; is_one_of(**cursor, "hlLqjzZt"); ++*cursor) {
        if (**cursor == 'h')
            size /= 2;
        else
            size = **cursor == 'L' || **cursor == 'q' || size == sizeof(long) ? sizeof(long double) : sizeof(long);
    }
    return size;
}

// False at anything that is not understood, such as numbered arguments: the rest is then left unchecked.
static bool check_printed(const char **cursor, va_list *arguments, struct frame *caller) {
    size_t precision = SIZE_MAX;
    while (is_one_of(**cursor, "-+ #0'I")) ++*cursor;
    if (**cursor == '*' && ++*cursor) va_arg(*arguments, int);
    parse_number(cursor, 10);
    if (**cursor == '.') {
        bool is_argument = *++*cursor == '*';
        *cursor += is_argument;
        int given = is_argument ? va_arg(*arguments, int) : (int)parse_number(cursor, 10);
        if (given >= 0) precision = (size_t)given;
    }
    size_t size = read_length(cursor);
    char conversion = *(*cursor)++;
    if (is_one_of(conversion, "aAeEfFgG")) {
        union {
            double value;
            uint64_t bits;
        } real = {size == sizeof(long double) ? (double)va_arg(*arguments, long double) : va_arg(*arguments, double)};
        add_to_sums(real.bits, *cursor, caller);
    } else if (is_one_of(conversion, "diouxXbcCpsSn")) {
        void *argument = va_arg(*arguments, void *);
        if (conversion == 's' && size == sizeof(int) && argument)
            add_to_sums(check_bounded_string(argument, precision, caller), *cursor, caller);
        size_t bits = conversion == 'c' ? 8 : 8 * smaller(larger(size, 1), sizeof argument);
        if (is_one_of(conversion, "diouxXbc")) add_to_sums((uintptr_t)argument << (64 - bits), *cursor, caller);
        if (conversion == 'n') {
            check_range(argument, smaller(size, sizeof(long)), ACCESS_WRITE, caller);
            *(volatile char *)argument =
                *(volatile char *)argument; // a bad one must not pass for an open_write's fault
        }
    } else
        return conversion == '%' || conversion == 'm';
    return true;
}

void check_print_arguments(const char *format, va_list arguments, struct frame *caller) {
    if (!format || !is_user_call(caller)) return;
    check_string(format, caller);
    va_list copy;
    va_copy(copy, arguments);
    while (*format)
        if (*format++ == '%' && !check_printed(&format, &copy, caller)) break;
    va_end(copy);
}

static void skip_set(const char **cursor) {
    *cursor += **cursor == '^';
    *cursor += **cursor == ']';
    while (**cursor && *(*cursor)++ != ']') {
    }
}

static size_t scanned_size(char conversion, size_t size, size_t width, const void *target) {
    bool is_wide = size != sizeof(int);
    if (conversion == 'c') return larger(width, 1) * (is_wide ? sizeof(wchar_t) : 1);
    if (conversion == 's' || conversion == '[') return is_wide ? sizeof(wchar_t) : text_length(target) + 1;
    if (conversion == 'p') return sizeof(void *);
    return is_one_of(conversion, "aAeEfFgG") ? size : smaller(size, sizeof(long));
}

// After the fact, since only then is it known how much was stored.
void check_scanned_arguments(const char *format, int assigned, va_list arguments, struct frame *caller) {
    while (assigned > 0 && *format) {
        if (*format++ != '%') continue;
        bool is_skipped = *format == '*';
        format += is_skipped;
        size_t width = parse_number(&format, 10);
        bool allocates = *format == 'm';
        format += allocates;
        size_t size = read_length(&format);
        char conversion = *format++;
        if (conversion == '[') skip_set(&format);
        if (conversion == '%' || is_skipped) continue;
        if (!is_one_of(conversion, "diouxXaAeEfFgGcs[pn")) return;
        void *target = va_arg(arguments, void *);
        check_range(target, allocates ? sizeof(void *) : scanned_size(conversion, size, width, target), ACCESS_WRITE,
                    caller);
        if (allocates) adopt(*(void **)target, point_pass(caller), caller);
        assigned -= conversion != 'n';
    }
}
