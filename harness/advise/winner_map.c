/* The map of the best choice over set size and lookup cost. */
#include "harness/advise/output.h"
#include "harness/plot/chart.h"

#include "harness/util/progress.h"

#include <math.h>
#include <stdlib.h>

constexpr double COLUMNS_PER_DECADE = 2;
constexpr double ROWS_PER_DECADE = 4;
constexpr double ESTIMATE_ERROR = 0.1;

/* Cells of equal width on a log scale, of which one is centred on the user's value. */
typedef struct grid {
    double centre;
    double per_decade;
    int first, last;
} grid;

static grid make_grid(double centre, double low, double high, double per_decade) {
    return (grid){centre, per_decade, MIN(-1, (int)floor(log10(low / centre) * per_decade)),
                  MAX(1, (int)ceil(log10(high / centre) * per_decade))};
}

static double get_grid_value(grid axis, double index) {
    return axis.centre * pow(10, index / axis.per_decade);
}

static chart_axis make_grid_axis(grid axis, const char *label, axis_unit unit) {
    return (chart_axis){label, unit, .log = true, .min = get_grid_value(axis, axis.first - 0.5),
                        .max = get_grid_value(axis, axis.last + 0.5)};
}

/* Neighbouring cells of a column with one winner. */
typedef struct region {
    const catalog_entry *winner; /* nullptr for no filter */
    int column, first_row, last_row;
} region;

#define REGION(list, i) (&g_array_index(list, region, i))

/* Estimates cannot separate filters whose own times are within ESTIMATE_ERROR, so the smaller wins.
 */
static const candidate *estimate_winner(const GArray *candidates, const scenario *needs) {
    cost lowest = candidate_get_cost(candidates_find_best(candidates, needs, 0), needs);
    double uncertainty = ESTIMATE_ERROR * (lowest.filter + lowest.build);
    return candidates_find_best(candidates, needs,
                                fmax(COST_TOLERANCE, uncertainty / lowest.total));
}

static void add_column(GArray *regions, const advice *self, grid sizes, grid costs, int column) {
    scenario needs = scenario_resize(self->needs, (uint64_t)fmax(get_grid_value(sizes, column), 1));
    g_autoptr(GArray) candidates = advice_estimate(self, needs.keys);
    for (int row = costs.first; row <= costs.last && candidates->len > 0; row++) {
        needs.saved_ns = get_grid_value(costs, row);
        const catalog_entry *winner = estimate_winner(candidates, &needs)->entry;
        if (row == costs.first || REGION(regions, regions->len - 1)->winner != winner) {
            g_array_append_vals(regions, &(region){winner, column, row}, 1);
        }
        REGION(regions, regions->len - 1)->last_row = row;
    }
}

/* A winner's name is written once: in a tall region near the middle, clear of the user's mark. */
static bool is_labelled_region(const GArray *regions, const region *self, grid sizes) {
    const region *best = nullptr;
    double best_score = -INFINITY;
    for (guint i = 0; i < regions->len; i++) {
        const region *item = REGION(regions, i);
        double score = item->last_row - item->first_row -
                       (fabs(item->column - ((sizes.first + sizes.last) / 2.0)) / 2);
        bool covers_mark =
            item->column >= -2 && item->column <= 2 && abs(item->first_row + item->last_row) <= 2;
        if (item->winner == self->winner && !covers_mark && score > best_score) {
            best = item;
            best_score = score;
        }
    }
    return best == self;
}

static void draw_regions(chart_panel *panel, const GArray *regions, grid sizes, grid costs) {
    constexpr uint32_t pale_grey = 0xe8e8e8;
    g_autoptr(GHashTable) styles = style_map_new();
    for (guint i = 0; i < regions->len; i++) {
        const region *item = REGION(regions, i);
        const char *name = item->winner ? item->winner->variant->name : "no filter";
        uint32_t colour =
            item->winner ? lighten_colour(style_map_get(styles, name).colour) : pale_grey;
        series_add_point(
            panel_get_series(panel, name, SERIES_CELLS, (series_style){colour}),
            (chart_point){.x = get_grid_value(sizes, item->column),
                          .y = get_grid_value(costs, item->first_row),
                          .x_low = get_grid_value(sizes, item->column - 0.5),
                          .x_high = get_grid_value(sizes, item->column + 0.5),
                          .y_low = get_grid_value(costs, item->first_row - 0.5),
                          .y_high = get_grid_value(costs, item->last_row + 0.5),
                          .text = is_labelled_region(regions, item, sizes) ? name : nullptr});
    }
}

static char *describe_conditions(const scenario *needs) {
    GString *note = g_string_new(nullptr);
    g_string_append_printf(
        note, "Estimated for this machine at %s hits, %s lookups per add, %s per call",
        format_rate(needs->hit_rate).text, format_number(needs->lookups_per_add).text,
        format_integer(needs->batch).text);
    if (needs->bits_per_key > 0) {
        g_string_append_printf(note, ", within %g bits per key", needs->bits_per_key);
    } else if (needs->memory != NO_MEMORY_LIMIT) {
        g_string_append_printf(note, ", within %s", format_bytes((double)needs->memory).text);
    }
    if (needs->max_fpr < 1) {
        g_string_append_printf(note, ", FPR up to %s; white: nothing fits",
                               format_rate(needs->max_fpr).text);
    }
    return g_string_free(note, false);
}

const char *advice_save_map(const advice *self, const char *directory) {
    const scenario *needs = &self->needs;
    grid sizes = make_grid((double)needs->keys, 1e3, MAP_KEYS, COLUMNS_PER_DECADE);
    grid costs = make_grid(fmax(needs->saved_ns, 0.1), 1, 1e7, ROWS_PER_DECADE);
    g_autofree char *note = describe_conditions(needs);
    g_autoptr(chart) figure =
        chart_new("winner-map", "The best choice by set size and lookup cost", note);
    chart_panel *panel = chart_add_panel(
        figure, nullptr, make_grid_axis(sizes, "keys in the set", UNIT_COUNT),
        make_grid_axis(costs, "cost of the lookup that is saved", UNIT_NANOSECONDS));
    g_autoptr(GArray) regions = g_array_new(false, false, sizeof(region));
    progress_show("drawing the map");
    for (int column = sizes.first; column <= sizes.last; column++) {
        add_column(regions, self, sizes, costs, column);
    }
    draw_regions(panel, regions, sizes, costs);
    g_autofree char *mark =
        g_strconcat("timed here: ", candidate_get_name(CANDIDATE(self->ranking, 0)), nullptr);
    series_add_point(panel_get_series(panel, "your workload", SERIES_POINTS,
                                      (series_style){.colour = 0x000000, .marker = MARKER_CIRCLE}),
                     (chart_point){sizes.centre, costs.centre, .text = mark});
    make_directory(directory);
    chart_save(figure, directory);
    progress_clear();
    return intern_printf("%s/winner-map.svg", directory);
}
