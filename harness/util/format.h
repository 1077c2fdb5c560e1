/* Formats numbers to three significant digits. NaN is "-". */
#pragma once

#include <glib.h>
#include <stdint.h>

/* In a variadic function: its format and arguments as a string, for g_free. */
#define FORMAT_VARIADIC(format)                                                                    \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        char *formatted_text = g_strdup_vprintf(format, arguments);                                \
        va_end(arguments);                                                                         \
        formatted_text;                                                                            \
    })

/* Returned by value: printf("%s", format_bytes(size).text). */
typedef struct formatted {
    char text[40];
} formatted;

formatted format_number(double value);     /* 0.0312, 9.59, 1,234 */
formatted format_integer(uint64_t value);  /* 9,585,059, with every digit */
formatted format_count(double count);      /* 950, 30k, 1.5M, 2G */
formatted format_bytes(double bytes);      /* 512 B, 11.4 MiB */
formatted format_rate(double rate);        /* 1%, 0.0844%; below 0.001%, 7.42e-7 */
formatted format_duration(double seconds); /* 1.25 ns, 100 us, 3.2 s, 4.5 min */

formatted format_ns(double nanoseconds);

/* Truncates at the size of `formatted`. */
[[gnu::format(printf, 1, 2)]] formatted format_text(const char *format, ...);

/* An interned string, which lives until exit and can be compared by address. */
[[gnu::format(printf, 1, 2)]] const char *intern_printf(const char *format, ...);

/* Appends `item`, after ", " unless the list is empty. */
void append_list_item(GString *list, const char *item);

/* A copy, for g_free, with control characters and invalid UTF-8 written as \xNN. */
char *format_printable(const char *text);
