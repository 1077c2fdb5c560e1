/* Prints LaTeX on standard output. Every string is plain text, and is escaped here. */
#pragma once

#include "harness/util/table.h"

void latex_print_comment(const char *text);

/* A booktabs table, in as many floats as its rows need. The other arguments are as for
 * write_ranked_table, and may be null. */
void latex_print_table(const char *caption, const text_table *table, const GPtrArray *best_cells,
                       const char *const glossary[]);
