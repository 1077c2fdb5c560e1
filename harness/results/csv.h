/* CSV files with a header row, through libcsv. */
#pragma once

#include <glib.h>

typedef struct csv_row csv_row;

/* The row's field in that column, or null if the file has no such column. */
const char *csv_get_field(const csv_row *row, const char *heading);

/* The header's names in lower case, for g_list_free. */
GList *csv_list_columns(const csv_row *row);

/* "FILE, row N", for messages. Valid until the next row. */
const char *csv_get_location(const csv_row *row);

/* Calls `handle_row` for each row after the header. It accepts a BOM, CRLF, empty rows, Excel's
 * "sep=" line, capitals in the header, and semicolons or tabs as separators. Bad quoting, text that
 * is not UTF-8 or a row of the wrong width is fatal. `name` is for messages. */
void csv_read_text(const char *name, const char *text, size_t length,
                   void (*handle_row)(const csv_row *row, void *context), void *context);

/* Appends one quoted field, without a separator. Text that a spreadsheet would run as a formula
 * gets a leading apostrophe. */
void csv_append_text(GString *out, const char *text);
