/* Positions the texts of a panel's points, so that they cover neither markers nor each other. */
#include "harness/plot/script.h"

constexpr double MARKER_RADIUS = 5;
constexpr double TEXT_HEIGHT = 12;

typedef struct pixel_box {
    double left, top, right, bottom;
} pixel_box;

typedef struct point_label {
    double x, y; /* of the marker */
    const char *text;
    bool is_emphasised;
} point_label;

static double get_overlap_area(pixel_box a, pixel_box b) {
    return fmax(0, fmin(a.right, b.right) - fmax(a.left, b.left)) *
           fmax(0, fmin(a.bottom, b.bottom) - fmax(a.top, b.top));
}

/* The area of `box` that is outside the frame or over something else. */
static double get_box_cost(pixel_box box, pixel_box frame, const GArray *occupied) {
    double cost = 4 * (get_overlap_area(box, box) - get_overlap_area(box, frame));
    FOR_EACH(const pixel_box, other, occupied) {
        cost += get_overlap_area(box, *other);
    }
    return cost;
}

static pixel_box choose_box(const point_label *label, double width, pixel_box frame,
                            const GArray *occupied) {
    /* Directions from the marker, in order of preference. */
    static const double directions[][2] = {{1, 0},    {-1, 0},  {0, -1},    {0, 1},
                                           {1, -0.6}, {1, 0.6}, {-1, -0.6}, {-1, 0.6},
                                           {0.7, -1}, {0.7, 1}, {-0.7, -1}, {-0.7, 1}};
    pixel_box best = {};
    double min_cost = INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(directions); i++) {
        double x = label->x + (directions[i][0] * ((width / 2) + MARKER_RADIUS + 3));
        double y = label->y + (directions[i][1] * ((TEXT_HEIGHT / 2) + MARKER_RADIUS + 1));
        pixel_box box = {x - (width / 2), y - (TEXT_HEIGHT / 2), x + (width / 2),
                         y + (TEXT_HEIGHT / 2)};
        double cost = get_box_cost(box, frame, occupied) + (0.5 * (double)i);
        if (cost < min_cost) {
            best = box;
            min_cost = cost;
        }
    }
    return best;
}

/* Adds the horizontal and vertical segments of a line, which would strike a text through. */
static void occupy_steps(GArray *occupied, const panel_layout *layout, const GArray *points) {
    for (unsigned i = 1; i < points->len; i++) {
        const chart_point *a = &g_array_index(points, chart_point, i - 1);
        const chart_point *b = a + 1;
        pixel_box box = {panel_to_pixel_x(layout, fmin(a->x, b->x)) - 0.5,
                         panel_to_pixel_y(layout, fmax(a->y, b->y)) - 0.5,
                         panel_to_pixel_x(layout, fmax(a->x, b->x)) + 0.5,
                         panel_to_pixel_y(layout, fmin(a->y, b->y)) + 0.5};
        g_array_append_vals(occupied, &box, a->x == b->x || a->y == b->y);
    }
}

void panel_draw_point_labels(canvas *out, const panel_layout *layout) {
    pixel_box frame = {layout->left, layout->top - 4, layout->left + layout->width + CANVAS_MARGIN,
                       layout->top + layout->height};
    g_autoptr(GArray) occupied = NEW_ARRAY(pixel_box);
    g_autoptr(GArray) labels = NEW_ARRAY(point_label);
    FOR_EACH_POINTER(const chart_series, series, layout->panel->series) {
        g_autoptr(GArray) points = panel_list_visible_points(layout->panel, series);
        bool has_markers = series->kind == SERIES_POINTS || series->kind == SERIES_JOINED;
        if (series->kind == SERIES_CURVE) {
            occupy_steps(occupied, layout, points);
        }
        FOR_EACH(const chart_point, point, points) {
            double x = panel_to_pixel_x(layout, point->x);
            double y = panel_to_pixel_y(layout, point->y);
            pixel_box marker = {x - MARKER_RADIUS, y - MARKER_RADIUS, x + MARKER_RADIUS,
                                y + MARKER_RADIUS};
            point_label label = {x, y, point->text, series->style.is_emphasised};
            g_array_append_vals(occupied, &marker, has_markers);
            g_array_append_vals(labels, &label,
                                point->text && series->kind != SERIES_CELLS &&
                                    get_overlap_area(marker, frame) > 0);
        }
    }
    FOR_EACH(const point_label, label, labels) {
        double scale = out->format.is_paper ? 0.95 : 0.8;
        double width = get_text_width(label->text) * (label->is_emphasised ? 1.1 : scale);
        pixel_box box = choose_box(label, width, frame, occupied);
        g_array_append_val(occupied, box);
        canvas_draw_text(out, label->is_emphasised ? TEXT_SMALL_BOLD : TEXT_SMALL, box.left,
                         (box.top + box.bottom) / 2, layout->width, label->text);
    }
}
