#include "harness/explain/trace.h"

#include "harness/util/format.h"

#include <unistd.h>

/* A larger filter is described but not rendered. */
static constexpr uint64_t max_rendered_cells = 1024;
/* At two columns a cell, a row and a short key fit in 80 columns. */
static constexpr uint64_t row_cells = 32;
static constexpr uint64_t ruler_step = 4;

typedef struct glyph {
    char character;
    text_style style;
} glyph;

static constexpr glyph untouched_glyph = {'.', STYLE_FAINT};

typedef glyph glyph_function(const trace *self, const traced_key *key, uint64_t bit);

static bool is_colour_enabled(void) {
    const char *no_color = g_getenv("NO_COLOR");
    return (!no_color || !*no_color) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
           isatty(STDOUT_FILENO);
}

void print_styled(text_style style, const char *text) {
    static const char *const codes[] = {[STYLE_FAINT] = "2",
                                        [STYLE_BOLD] = "1",
                                        [STYLE_GREEN] = "1;32",
                                        [STYLE_RED] = "1;31",
                                        [STYLE_YELLOW] = "1;33"};
    if (style != STYLE_PLAIN && is_colour_enabled()) {
        printf("\033[%sm%s\033[0m", codes[style], text);
    } else {
        fputs(text, stdout);
    }
}

void print_key(const traced_key *key) {
    g_autofree char *printable = format_printable(key->text);
    printf("\"%s\"", printable);
}

void print_fingerprint(const trace *self, uint64_t fingerprint) {
    printf("%0*" G_GINT64_MODIFIER "x", (int)(self->cell_bits + 3) / 4, fingerprint);
}

static bool has_position_in(const traced_key *key, uint64_t first, uint64_t end) {
    for (size_t i = 0; i < key->count; i++) {
        if (first <= key->positions[i] && key->positions[i] < end) {
            return true;
        }
    }
    return false;
}

static glyph get_add_glyph(const trace *self, const traced_key *key, uint64_t bit) {
    if (!has_position_in(key, bit, bit + 1)) {
        return untouched_glyph;
    }
    return trace_get_owners(self, bit)->len > 1 ? (glyph){'*', STYLE_YELLOW}
                                                : (glyph){'+', STYLE_PLAIN};
}

static glyph get_cell_glyph(const trace *self, const traced_key *, uint64_t index) {
    const uint64_t value = trace_get_cell(self, index);
    return (glyph){"0123456789abcdef"[value], value != 0 ? STYLE_BOLD : STYLE_FAINT};
}

static glyph get_query_glyph(const trace *self, const traced_key *key, uint64_t bit) {
    if (!has_position_in(key, bit, bit + 1)) {
        return untouched_glyph;
    }
    if (trace_get_cell(self, bit) != 0) {
        return (glyph){'=', STYLE_GREEN};
    }
    return bit == trace_find_first_zero(self, key) ? (glyph){'X', STYLE_RED}
                                                   : (glyph){'x', STYLE_PLAIN};
}

static uint64_t get_row_end(const trace *self, uint64_t first) {
    return MIN(first + row_cells, self->cell_count);
}

static void print_glyphs(const trace *self, uint64_t first, glyph_function *get_glyph,
                         const traced_key *key, const char *separator) {
    for (uint64_t index = first; index < get_row_end(self, first); index++) {
        glyph cell = get_glyph(self, key, index);
        print_styled(cell.style, (char[]){cell.character, '\0'});
        fputs(separator, stdout);
    }
}

/* Labels are on the right, so that the width of a key shifts no column. */
static void print_row(const trace *self, uint64_t first, glyph_function *get_glyph,
                      const traced_key *key, const char *label) {
    print_glyphs(self, first, get_glyph, key, " ");
    printf(" %s", label);
    if (key) {
        print_key(key);
    }
    putchar('\n');
}

static void print_rows(const trace *self, uint64_t first, glyph_function *get_glyph,
                       const GPtrArray *keys, const char *label) {
    for (size_t i = 0; i < keys->len; i++) {
        if (has_position_in(keys->pdata[i], first, get_row_end(self, first))) {
            print_row(self, first, get_glyph, keys->pdata[i], label);
        }
    }
}

static void print_ruler(const trace *self, uint64_t first) {
    g_autoptr(GString) ruler = g_string_new(nullptr);
    for (uint64_t bit = first; bit < get_row_end(self, first); bit += ruler_step) {
        g_string_append_printf(ruler, "%-*" G_GUINT64_FORMAT, (int)(2 * ruler_step), bit);
    }
    print_styled(STYLE_FAINT, g_strchomp(ruler->str));
    putchar('\n');
}

static void print_legend(const trace *self) {
    const bool has_counters = self->layout == LAYOUT_COUNTERS;
    if (self->added->len > 0) {
        puts(has_counters
                 ? "An add:   + adds 1       * adds 1 to a counter that another add raises too"
                 : "An add:   + sets a bit   * sets a bit that another key sets too");
    }
    if (self->queries->len > 0) {
        printf("A query:  = finds %s X finds 0 and stops   x %s\n",
               has_counters ? "1 to f" : "1     ",
               self->layout == LAYOUT_BLOCKS ? "another 0" : "a 0 that it never reads");
    }
    if (self->added->len + self->queries->len > 0) {
        putchar('\n');
    }
}

static void render_cell_rows(const trace *self) {
    for (uint64_t first = 0; first < self->cell_count; first += row_cells) {
        print_ruler(self, first);
        print_rows(self, first, get_add_glyph, self->added, "add ");
        print_row(self, first, get_cell_glyph, nullptr, "the filter");
        print_rows(self, first, get_query_glyph, self->queries, "query ");
        putchar('\n');
    }
    print_legend(self);
}

/* Each key's block in its final state, beside the key's own bits. */
static void render_key_blocks(const trace *self, glyph_function *get_glyph, const GPtrArray *keys,
                              const char *label) {
    for (size_t i = 0; i < keys->len; i++) {
        const traced_key *key = keys->pdata[i];
        const uint64_t block = key->positions[0] / self->group_cells;
        printf("  bit  block %-*" G_GUINT64_FORMAT "  %s", (int)(row_cells - strlen("block ")),
               block, label);
        print_key(key);
        putchar('\n');
        for (uint64_t offset = 0; offset < self->group_cells; offset += row_cells) {
            const uint64_t first = (block * self->group_cells) + offset;
            printf("%5" G_GUINT64_FORMAT "  ", first);
            print_glyphs(self, first, get_cell_glyph, nullptr, "");
            fputs("  ", stdout);
            print_glyphs(self, first, get_glyph, key, "");
            putchar('\n');
        }
        putchar('\n');
    }
}

static void render_bucket(const trace *self, uint64_t bucket) {
    printf("%6" G_GUINT64_FORMAT "  ", bucket);
    for (uint64_t slot = 0; slot < self->group_cells; slot++) {
        const uint64_t fingerprint = trace_get_cell(self, (bucket * self->group_cells) + slot);
        putchar('[');
        if (fingerprint != 0) {
            print_fingerprint(self, fingerprint);
        } else {
            printf("%*s", (int)(self->cell_bits + 3) / 4, "");
        }
        putchar(']');
    }
    const GPtrArray *owners = trace_get_owners(self, bucket);
    for (size_t i = 0; owners != nullptr && i < owners->len; i++) {
        const traced_key *key = owners->pdata[i];
        if (key->bucket == (int64_t)bucket) {
            fputs("  ", stdout);
            print_key(key);
            putchar('=');
            print_fingerprint(self, key->fingerprint);
        }
    }
    for (size_t i = 0; i < self->queries->len; i++) {
        const traced_key *key = self->queries->pdata[i];
        if (has_position_in(key, bucket, bucket + 1)) {
            const bool is_match = count_fingerprint_copies(self, key, bucket) > 0;
            fputs("  ", stdout);
            print_styled(is_match ? STYLE_GREEN : STYLE_RED, is_match ? "<- finds " : "<- misses ");
            print_key(key);
        }
    }
    putchar('\n');
}

static void render_buckets(const trace *self) {
    print_styled(STYLE_FAINT, "bucket  fingerprints, and the keys that they stand for");
    putchar('\n');
    for (uint64_t bucket = 0; bucket < self->cell_count / self->group_cells; bucket++) {
        render_bucket(self, bucket);
    }
    putchar('\n');
}

void render_table(const trace *self) {
    if (self->layout == LAYOUT_BLOCKS) {
        render_key_blocks(self, get_add_glyph, self->added, "add ");
        render_key_blocks(self, get_query_glyph, self->queries, "query ");
        print_legend(self);
    } else if (self->cell_count > max_rendered_cells) {
        printf("Only filters of up to %s bits are drawn.\n\n",
               format_integer(max_rendered_cells * self->cell_bits).text);
    } else if (self->layout == LAYOUT_BUCKETS) {
        render_buckets(self);
    } else {
        render_cell_rows(self);
    }
}
