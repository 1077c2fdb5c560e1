#include "harness/plot/script.h"
#include "tests/support/unit.h"

#include <bloomlab/variant.h>
#include <stdio.h>

static bool have_same_marker(series_style a, series_style b) {
    return a.colour == b.colour && a.marker == b.marker && a.hollow == b.hollow;
}

static void style_is_independent_of_other_labels(void **) {
    static const char *const LABELS[] = {
        "classic", "blocked",  "blocked:block_bits=64", "simd",  "counting",  "cuckoo",
        "fuse",    "scalable", "simd:k=8,word_bits=64", "exact", "boost-simd"};
    g_autoptr(GHashTable) styles = style_map_new();
    for (size_t i = 0; i < G_N_ELEMENTS(LABELS); i++) {
        assert_true(
            have_same_marker(style_map_get(styles, LABELS[i]), get_variant_style(LABELS[i])));
    }
    for (size_t i = 0; bl_builtin_variant(i); i++) {
        for (size_t j = 0; j < i; j++) {
            assert_int_not_equal(get_variant_style(bl_builtin_variant(i)->name).colour,
                                 get_variant_style(bl_builtin_variant(j)->name).colour);
        }
    }
    assert_true(have_same_marker(get_variant_style("classic:k=3"), get_variant_style("classic")));
}

static void labels_get_distinct_styles(void **) {
    constexpr unsigned COUNT = 30;
    g_autoptr(GHashTable) styles = style_map_new();
    series_style assigned[COUNT];
    for (unsigned i = 0; i < COUNT; i++) {
        g_autofree char *label = g_strdup_printf("classic:k=%u", i + 1);
        assigned[i] = style_map_get(styles, label);
        for (unsigned j = 0; j < i; j++) {
            assert_false(have_same_marker(assigned[i], assigned[j]));
        }
    }
}

static void series_of_a_chart_differ_without_colour(void **) {
    g_autoptr(chart) figure = chart_new("shapes", "Shapes", nullptr);
    chart_panel *panel = chart_add_panel(figure, nullptr, (chart_axis){}, (chart_axis){});
    series_style assigned[15];
    for (unsigned i = 0; i < G_N_ELEMENTS(assigned); i++) {
        assigned[i] = panel_get_series(panel, format_text("series %u", i).text, SERIES_POINTS,
                                       (series_style){.colour = i})
                          ->style;
        assert_int_equal(assigned[i].colour, i);
        for (unsigned j = 0; j < i; j++) {
            assert_false(have_same_shape(assigned[i], assigned[j]));
        }
    }
    assert_true(get_variant_style("xor:fp_bits=8").is_emphasised);
    assert_false(get_variant_style("boost-any").is_emphasised);
}

/* From a single value to twenty decades. */
static void axis_covers_its_values_and_has_labels(void **) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 2000; trial++) {
        double low = pow(10, g_rand_double_range(random, -12, 12));
        double high = low * pow(10, pow(g_rand_double(random), 4) * (trial % 21));
        axis_scale scale = scale_init((chart_axis){.log = trial % 2});
        scale_include_value(&scale, low);
        scale_include_value(&scale, high);
        scale_finish(&scale, 0.04, 0.04);
        assert_true(scale_get_position(&scale, low) >= 0 && scale_get_position(&scale, high) < 1);
        assert_true(scale.axis.log || scale.min == 0);
        g_autoptr(GArray) ticks = scale_get_ticks(&scale, 6);
        unsigned labels = 0;
        for (unsigned i = 0; i < ticks->len; i++) {
            labels += g_array_index(ticks, axis_tick, i).label.text[0] != '\0';
        }
        assert_in_range(labels, 2, 8);
    }
}

static void bound_has_a_legend_and_empty_chart_has_no_script(void **) {
    g_autoptr(chart) figure = chart_new("rates", "Rates", nullptr);
    chart_panel *panel =
        chart_add_panel(figure, nullptr, (chart_axis){}, (chart_axis){.log = true});
    chart_series *series =
        panel_get_series(panel, "simd", SERIES_POINTS, get_variant_style("simd"));
    series_add_point(series, (chart_point){1, NAN});
    g_autoptr(GPtrArray) none = chart_to_scripts(figure, FORMAT_SCREEN);
    assert_int_equal(none->len, 0);
    series_add_point(series, (chart_point){2, 3e-6, .upper_bound = true});
    g_autoptr(GPtrArray) scripts = chart_to_scripts(figure, FORMAT_SCREEN);
    assert_non_null(strstr(scripts->pdata[0], "upper bound"));
}

static void any_text_gives_well_formed_svg(void **) {
    g_autofree char *directory = g_dir_make_tmp(nullptr, nullptr);
    const char *text = "<g a> </g> ]]> & \xFF\x01";
    g_autoptr(chart) figure = chart_new("text", text, text);
    chart_panel *panel = chart_add_panel(figure, text, (chart_axis){text}, (chart_axis){text});
    series_add_point(panel_get_series(panel, text, SERIES_JOINED, get_variant_style("simd")),
                     (chart_point){1, 2, .y_low = 1, .y_high = 3, .text = text});
    assert_true(chart_save(figure, directory));

    g_autofree char *path = g_build_filename(directory, "text.svg", nullptr);
    g_autofree char *svg = nullptr;
    assert_true(g_file_get_contents(path, &svg, nullptr, nullptr));
    static const GMarkupParser NO_HANDLERS;
    g_autoptr(GMarkupParseContext) xml =
        g_markup_parse_context_new(&NO_HANDLERS, 0, nullptr, nullptr);
    assert_true(g_markup_parse_context_parse(xml, svg, -1, nullptr));
    assert_true(g_markup_parse_context_end_parse(xml, nullptr));
    assert_string_equal(g_strchomp(strstr(svg, "</svg>")), "</svg>");

    g_autoptr(GDir) listing = g_dir_open(directory, 0, nullptr);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *file = g_build_filename(directory, name, nullptr);
        assert_int_equal(remove(file), 0);
    }
    assert_int_equal(remove(directory), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(style_is_independent_of_other_labels),
        cmocka_unit_test(labels_get_distinct_styles),
        cmocka_unit_test(series_of_a_chart_differ_without_colour),
        cmocka_unit_test(axis_covers_its_values_and_has_labels),
        cmocka_unit_test(bound_has_a_legend_and_empty_chart_has_no_script),
        cmocka_unit_test(any_text_gives_well_formed_svg),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
