/* Writes text, tables and figures to one self-contained HTML page, to LaTeX or, where `page` is
 * null, to standard output. Every string is plain text, and is escaped here. */
#pragma once

#include "harness/plot/chart.h"
#include "harness/util/table.h"

typedef struct html_page html_page;

/* The page and its figures go into `directory`, which is created. `subtitle` may be null. */
html_page *page_new(const char *directory, const char *title, const char *subtitle);
/* Writes DIRECTORY/NAME, frees the page and returns that path, interned. */
const char *page_finish(html_page *page, const char *name);

/* From now on, each figure is also saved with chart_save_for_paper. */
void page_enable_paper_figures(html_page *page);
/* A page that prints its tables as LaTeX on standard output, and its other text as comments. It
 * takes no figures or cards, and is not finished or freed. */
html_page *page_get_latex(void);

/* Starts a section, which is listed at the top of the page. Standard output has no headings. */
void write_heading(html_page *page, const char *text);
[[gnu::format(printf, 2, 3)]] void write_paragraph(html_page *page, const char *format, ...);
[[gnu::format(printf, 2, 3)]] void write_warning(html_page *page, const char *format, ...);

/* A table without rows is omitted, with its caption. The caption may be empty. */
void write_table(html_page *page, const char *caption, const text_table *table);
/* The same. In a page, the cells that `best_cells` points to are marked, and `glossary` explains
 * the columns: pairs of a term and its meaning, then null. */
void write_ranked_table(html_page *page, const char *caption, const text_table *table,
                        const GPtrArray *best_cells, const char *const glossary[]);
/* The same as write_table, but collapsed in a page and omitted from standard output. */
void write_collapsed_table(html_page *page, const char *caption, const text_table *table);

typedef struct page_card {
    const char *title, *headline, *value, *detail; /* `detail` may be empty */
} page_card;

/* A grid of page_card in a page, and a list on standard output. `footnote` may be null. */
void write_cards(html_page *page, const char *caption, const GArray *cards, bool is_collapsed,
                 const char *footnote);

/* For pages only. Saves the chart's files and embeds it as a section, with a caption on how to read
 * it. A chart without points adds nothing. */
void write_figure(html_page *page, const chart *figure, const char *caption);
