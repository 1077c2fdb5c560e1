/* A gnuplot script in the making. Positions are pixels of the SVG, from its top left corner. */
#pragma once

#include "harness/plot/style.h"

#include <math.h>

constexpr double CANVAS_MARGIN = 16;
/* The mean width of a character of ordinary text, in the widest of the usual fonts. */
constexpr double CHARACTER_WIDTH = 7.2;
constexpr double LINE_HEIGHT = 20;

/* Where a chart is shown. */
typedef struct canvas_format {
    double width;
    double max_height;  /* further rows of panels start another image */
    double panel_width; /* the space for each of the panels side by side is at least this */
    bool has_title;     /* and the note and the footnote; otherwise a caption holds them */
    bool is_paper;      /* a pixel is 0.6 pt, and no text is smaller than 12 pixels */
} canvas_format;

constexpr canvas_format FORMAT_SCREEN = {
    .width = 960, .max_height = INFINITY, .panel_width = 300, .has_title = true};
constexpr canvas_format FORMAT_PHONE = {.width = 400, .max_height = INFINITY, .panel_width = 300};
/* 3.3 and 7 inches wide, and up to about 8 high. */
constexpr canvas_format FORMAT_ONE_COLUMN = {
    .width = 396, .max_height = 960, .panel_width = 270, .is_paper = true};
constexpr canvas_format FORMAT_TWO_COLUMNS = {
    .width = 840, .max_height = 960, .panel_width = 270, .is_paper = true};

typedef struct canvas {
    GString *script;
    canvas_format format;
    double height;
} canvas;

/* The roles are macros of the theme. */
typedef enum text_role : int {
    TEXT_TITLE,
    TEXT_NOTE,
    TEXT_PANEL,
    TEXT_PLAIN,
    TEXT_ROW,
    TEXT_AXIS,
    TEXT_AXIS_UPRIGHT,
    TEXT_SMALL,
    TEXT_SMALL_CENTRED,
    TEXT_SMALL_RIGHT,
    TEXT_SMALL_BOLD,
} text_role;

[[gnu::format(printf, 2, 3)]] void canvas_printf(canvas *out, const char *format, ...);

/* Writes any bytes as a gnuplot string that is only ever text, shortened in the middle to fit. */
void canvas_write_string(canvas *out, const char *text, double width);
double get_text_width(const char *text);

/* Writes "screen X,Y". */
void canvas_write_position(canvas *out, double x, double y);
void canvas_write_line_style(canvas *out, series_style style);
void canvas_write_marker_style(canvas *out, series_style style);

/* These are drawn by the next plot command. */
void canvas_draw_text(canvas *out, text_role role, double x, double y, double width,
                      const char *text);
void canvas_draw_bound_arrow(canvas *out, uint32_t colour, double x, double y, bool leftwards);
