#include "harness/util/table.h"

#include "harness/util/format.h"
#include "harness/util/progress.h"

static int get_display_width(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += !g_unichar_iszerowidth(character) + g_unichar_iswide(character);
    }
    return width;
}

text_table *text_table_new(const char *headings) {
    g_auto(GStrv) names = g_strsplit(headings, "|", -1);
    text_table *table = g_new(text_table, 1);
    table->cells = g_ptr_array_new_with_free_func(g_free);
    table->column_count = g_strv_length(names);
    table->columns = g_new0(text_column, table->column_count);
    for (size_t i = 0; names[i]; i++) {
        table->columns[i].right = names[i][0] == '>';
        text_table_add_cell(table, "%s", names[i] + table->columns[i].right);
    }
    return table;
}

void text_table_free(text_table *table) {
    g_ptr_array_unref(table->cells);
    g_free(table->columns);
    g_free(table);
}

void text_table_add_cell(text_table *table, const char *format, ...) {
    g_autofree char *text = FORMAT_VARIADIC(format);
    char *cell = format_printable(text);
    text_column *column = &table->columns[table->cells->len % table->column_count];
    column->width = MAX(column->width, get_display_width(cell));
    g_ptr_array_add(table->cells, cell);
}

void text_table_add_text(text_table *table, const char *text) {
    text_table_add_cell(table, "%s", text ? text : "");
}

void text_table_print(const text_table *table, FILE *stream) {
    progress_clear();
    g_autoptr(GString) line = g_string_new(nullptr);
    for (size_t i = 0; i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        text_column column = table->columns[i % table->column_count];
        int padding = column.width - get_display_width(cell);
        g_string_append_printf(line, "%*s%s%*s  ", column.right ? padding : 0, "", cell,
                               column.right ? 0 : padding, "");
        if ((i + 1) % table->column_count == 0 || i + 1 == table->cells->len) {
            fprintf(stream, "%s\n", g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
    }
}

void print_paragraph(int indent, const char *format, ...) {
    constexpr int line_width = 96;
    g_autofree char *text = FORMAT_VARIADIC(format);
    g_autofree char *printable = format_printable(text);
    g_auto(GStrv) words = g_strsplit(printable, " ", -1);
    progress_clear();
    int column = 0;
    for (char **word = words; *word; word++) {
        if (column > 0 && column + 1 + get_display_width(*word) > line_width) {
            putchar('\n');
            column = 0;
        }
        int gap = column == 0 ? indent : 1;
        printf("%*s%s", gap, "", *word);
        column += gap + get_display_width(*word);
    }
    putchar('\n');
}
