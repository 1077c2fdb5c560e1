/* Turns an experiment's cases into figures. A plan names the facets that vary within a panel. Any
 * other facet that varies makes more panels, and then more figures; the rest go into the note. */
#pragma once

#include "harness/bench/report/comparison.h"

typedef struct figure_plan figure_plan;

/* What a plan's callbacks get: one panel, and its cases. */
typedef struct panel_context {
    const run_view *view;
    const figure_plan *plan;
    chart_panel *panel;
    const GPtrArray *cases;
    GHashTable *series_labels; /* a case's label -> its text in this figure */
} panel_context;

struct figure_plan {
    const char *name, *title;
    const char *caption;         /* how to read it */
    experiment experiment;       /* EXPERIMENT_COUNT for all */
    case_predicate *selects;     /* null for every case */
    case_predicate *substitutes; /* overview cases to use if the run lacks the experiment */
    facet_set varies;
    bool panel_per_family;

    /* The value is a metric or a ratio. A case without one is left out. */
    metric_id metric;
    comparison_id comparison;
    chart_axis value_axis;

    /* The position is a row, named by `row_facet`, with the value running to the right. Otherwise
     * it is on the x axis: `x_metric` or, without one, the value of the facet that varies. */
    facet_set row_facet;
    metric_id x_metric;
    chart_axis x_axis;

    series_kind kind;
    const char *footnote; /* what the markers mean; null for the default of its kind of value */
    bool labels_fpr;      /* one target gives different FPRs, so each label states its own */
    bool separate_ranges; /* otherwise the panels share theirs */
    void (*plot_case)(const panel_context *, const benchmark_case *); /* replaces the default */
    void (*finish_panel)(const panel_context *);                      /* adds curves and rules */
};

void write_planned_figures(html_page *page, const run_view *view, const figure_plan *plan);

/* One figure of these cases, whatever the plan selects. `number` counts a plan's figures from 1. */
void write_numbered_figure(html_page *page, const run_view *view, const figure_plan *plan,
                           const GPtrArray *cases, unsigned number);

/* The case's point, with its interval. An FPR of zero becomes its upper bound. */
chart_point get_case_point(const panel_context *context, const benchmark_case *item);
chart_series *get_case_series(const panel_context *context, const benchmark_case *item,
                              series_kind kind);

/* A reference line at this value of the value axis. */
void mark_value(const panel_context *context, double value, const char *label);

/* Each ends with a plan without a name. */
extern const figure_plan comparison_figures[], accuracy_figures[], speed_figures[],
    experiment_figures[];

/* The Pareto front of lookups under one set of conditions, with each filter's name at its point. */
void write_key_figure(html_page *page, const run_view *view, const GPtrArray *lookups);

/* Every ratio of the run, by comparison. */
void write_ratio_figure(html_page *page, const run_view *view);
