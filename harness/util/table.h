/* Aligned tables and wrapped paragraphs for the terminal. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct text_column {
    bool right;
    int width;
} text_column;

typedef struct text_table {
    GPtrArray *cells; /* of char *, row by row, headings first */
    text_column *columns;
    size_t column_count;
} text_table;

/* Headings are separated by '|'. One that starts with '>' aligns its column to the right:
 * "variant|>bits/key|>FPR". */
text_table *text_table_new(const char *headings);
void text_table_free(text_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(text_table, text_table_free)

/* Cells fill the rows from left to right. */
[[gnu::format(printf, 2, 3)]] void text_table_add_cell(text_table *table, const char *format, ...);

void text_table_add_text(text_table *table, const char *text); /* null is an empty cell */

void text_table_print(const text_table *table, FILE *stream);

/* Prints to standard output, wrapped at spaces, with each line indented. */
[[gnu::format(printf, 2, 3)]] void print_paragraph(int indent, const char *format, ...);
