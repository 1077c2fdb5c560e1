#include "harness/plot/latex.h"

#include "harness/util/containers.h"
#include "harness/util/format.h"

static void print_escaped(const char *text) {
    g_autofree char *printable = format_printable(text);
    for (const char *c = printable; *c; c++) {
        static const char *const commands[128] = {
            ['\\'] = "\\textbackslash{}",
            ['^'] = "\\textasciicircum{}",
            ['~'] = "\\textasciitilde{}",
            ['<'] = "\\textless{}",
            ['>'] = "\\textgreater{}",
            ['|'] = "\\textbar{}",
            /* At the start of a row, these would be arguments of the previous row's end. */
            ['['] = "{[}",
            ['*'] = "{*}"};
        if ((unsigned char)*c < 128 && commands[(unsigned char)*c]) {
            fputs(commands[(unsigned char)*c], stdout);
        } else {
            printf("%s%c", strchr("#$%&_{}", *c) ? "\\" : "", *c);
        }
    }
}

void latex_print_comment(const char *text) {
    fputs("% ", stdout);
    print_escaped(text);
    putchar('\n');
}

static void print_row(const text_table *table, size_t row, const GPtrArray *best_cells) {
    for (size_t column = 0; column < table->column_count; column++) {
        const char *cell = table->cells->pdata[(row * table->column_count) + column];
        bool is_best = has_pointer(best_cells, cell);
        printf("%s%s", column ? " & " : "", is_best ? "\\textbf{" : "");
        print_escaped(cell);
        fputs(is_best ? "}" : "", stdout);
    }
    puts(" \\\\");
}

void latex_print_table(const char *caption, const text_table *table, const GPtrArray *best_cells,
                       const char *const glossary[]) {
    constexpr size_t rows_per_float = 45;
    size_t row_count = table->cells->len / table->column_count;
    for (size_t first = 1; first < row_count; first += rows_per_float) {
        fputs(
            "\\begin{table*}\n\\centering\\footnotesize\\setlength{\\tabcolsep}{2.5pt}\n\\caption{",
            stdout);
        print_escaped(caption);
        fputs(first > 1 ? " (continued)." : ".", stdout);
        for (size_t i = 0; glossary && glossary[i]; i++) {
            fputs(i % 2 ? ":} " : " \\emph{", stdout);
            print_escaped(glossary[i]);
        }
        fputs("}\n\\begin{tabular}{", stdout);
        for (size_t column = 0; column < table->column_count; column++) {
            putchar(table->columns[column].right ? 'r' : 'l');
        }
        puts("}\n\\toprule");
        print_row(table, 0, nullptr);
        puts("\\midrule");
        for (size_t row = first; row < MIN(first + rows_per_float, row_count); row++) {
            print_row(table, row, best_cells);
        }
        puts("\\bottomrule\n\\end{tabular}\n\\end{table*}\n");
    }
}
