/* Claims and findings as tables, JSON, CSV and a report. `findings` are arrays of `finding *`. */
#pragma once

#include "harness/plot/page.h"
#include "harness/reproduce/claim.h"

#include <jansson.h>

/* For --list: each claim, then each source with the id that selects its claims. */
void print_claims(const GArray *claims, bool json);

/* Unless `every_row` is set, the text lists only what differs or is unexpected. */
void print_findings(const GPtrArray *findings, bool every_row, bool json);

/* Writes report.html and its figures into the directory, and returns the page's path. */
const char *write_claims_report(const GPtrArray *findings, reproduction mode,
                                const char *directory);

/* Appends a row with the fields of the JSON, after their names if `out` is empty. */
void append_finding_csv(GString *out, const finding *found);

/* Draws the measured points over the published ones. */
void write_claim_figures(html_page *page, const GPtrArray *findings, const char *conditions);
