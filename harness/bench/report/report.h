/* Presents runs of `bloomlab bench`. Nothing here changes result files. */
#pragma once

#include "harness/bench/report/comparison.h"

/* The short tables on standard output or, with `json`, every figure as one document. */
void report_print(const run *results, bool json);

/* Draws the plots into the directory, which it creates. Returns the path of report.html.
 * `for_paper` adds PDFs. */
const char *report_write(const run *results, const char *directory, bool for_paper);

/* Prints on standard output, and what list_failures gives on standard error. */
typedef enum export_format : int { EXPORT_CSV, EXPORT_LATEX, EXPORT_GBENCH } export_format;
void report_export(const run *results, export_format format);

/* Prints each case's change from one run to the other, as tables or JSON. Unless `directory` is
 * null, also writes compare.html and returns its path. Fatal if the runs have no case in common. */
const char *report_compare(const run *before, const run *after, bool json, const char *directory);

/* The sections of a report. A null page is standard output, which gets the short forms. */

/* A new array of sentences on missing or damaged files, and on false negatives. */
GPtrArray *list_failures(const run *results);
void write_failures(html_page *page, const run *results);
/* The best filter for each common need and, in a page, the key plot. */
void write_findings(html_page *page, const run_view *view);
/* What limits the results: cases not measured, disagreement with the models, noise. */
void write_diagnostics(html_page *page, const run_view *view);
/* The size, FPR and times of each filter. */
void write_overview(html_page *page, const run_view *view);
/* Ratios to the baselines, to single calls and to one thread. */
void write_comparisons(html_page *page, const run_view *view);
/* Only their means and worst cases. */
void write_ratio_summary(html_page *page, const run_view *view);
/* Load, mixes, latency, growth, small filters, skew, replays, ranges, static filters and events. */
void write_experiment_tables(html_page *page, const run_view *view);
void write_all_cases(html_page *page, const run_view *view);
void write_machines(html_page *page, const run *results);
void write_figures(html_page *page, const run_view *view);

/* Table cells. A null case gives "-". */
void add_label_cell(text_table *table, const benchmark_case *item, const char *name);
void add_fpr_cell(text_table *table, const benchmark_case *accuracy);
void add_time_cell(text_table *table, const benchmark_case *timed);
void add_ratio_cell(text_table *table, estimate ratio);

/* The median over the cases of what the timer adds to a single call, in ns; or NaN. */
double estimate_timer_cost(const GPtrArray *cases);

/* The fields that identify a case. */
json_t *case_identity_to_json(const benchmark_case *item);
/* Those, and its figures. */
json_t *case_to_json(const benchmark_case *item);
/* Sets NAME, NAME_low and NAME_high. */
void json_set_estimate(json_t *object, const char *name, estimate value);
