#include "harness/plan/plan.h"

#include "harness/catalog/catalog.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/json.h"
#include "harness/util/table.h"

#include <math.h>

/* Lower is better: the bits per key or, where the size is given, the FPR. */
static double get_plan_cost(const bl_info *info, bl_config size) {
    if (size.fpr == 0) {
        return get_planned_fpr(info);
    }
    return (size.capacity ? (double)info->bytes : 1) / (double)info->shape.capacity;
}

static bl_info find_smallest_layout(const plan *row, bl_config size) {
    constexpr double min_saving = 0.01;
    bl_info best = {};
    double max_cost = (1 - min_saving) * get_plan_cost(&row->info, size);
    g_autoptr(GPtrArray) layouts = list_layouts(row->requested_spec);
    FOR_EACH_POINTER(const char, layout, layouts) {
        bl_config config = catalog_make_config(layout, size);
        bl_info info;
        if (bl_plan(&config, &info) == BL_OK && get_plan_cost(&info, size) < max_cost) {
            best = info;
            max_cost = get_plan_cost(&info, size);
        }
    }
    return best;
}

GArray *plan_variants(bl_config size, GPtrArray *specs, bool may_forget) {
    may_forget |= specs->len > 0;
    catalog_complete_specs(specs, ORIGIN_BUILTIN | ORIGIN_PLUGIN);
    GArray *plans = NEW_ARRAY(plan);
    bool any_planned = false;
    FOR_EACH_POINTER(const char, spec, specs) {
        bl_config config = catalog_make_config(spec, size);
        if (catalog_find(spec)->variant->forgets && !may_forget) {
            continue;
        }
        plan next = {.requested_spec = spec};
        next.rejection =
            bl_plan(&config, &next.info) == BL_OK ? nullptr : g_intern_string(bl_last_error());
        config = apply_initial_capacity(config);
        if (next.rejection || !is_growing_filter(next.info.variant) || config.custom ||
            bl_plan_grown(&config, next.info.shape.capacity, &next.grown) != BL_OK) {
            next.grown.variant = nullptr;
        }
        if (!next.rejection && next.info.variant->model) {
            next.smallest = find_smallest_layout(&next, size);
        }
        any_planned |= !next.rejection;
        g_array_append_val(plans, next);
    }
    if (!any_planned) {
        fatal("%s", g_array_index(plans, plan, 0).rejection);
    }
    return plans;
}

static double compute_bits_per_key(const bl_info *info, uint64_t keys) {
    return info->bytes > 0 ? 8 * (double)info->bytes / (double)keys : NAN;
}

double compute_overhead(const bl_info *info, uint64_t keys) {
    double fpr = get_planned_fpr(info);
    return fpr > 0 && fpr < 1 ? (compute_bits_per_key(info, keys) / -log2(fpr)) - 1 : NAN;
}

static GStrv list_capabilities(const bl_info *info) {
    g_autofree char *names =
        g_strconcat(info->can_add ? " add" : "", info->can_remove ? " remove" : "",
                    info->can_grow ? " grow" : "", info->can_merge ? " merge" : "",
                    info->can_share ? " share" : "", info->forgets ? " forget" : "", nullptr);
    return g_strsplit(g_strchug(names), " ", -1);
}

static void print_question(bl_config size) {
    formatted keys = format_count((double)size.capacity);
    formatted memory = size.bits % 8 ? format_text("%s bits", format_integer(size.bits).text)
                                     : format_bytes((double)size.bits / 8);
    if (size.capacity == 0) {
        printf("The keys that fit in %s at a false-positive rate (FPR) of %s:\n\n", memory.text,
               format_rate(size.fpr).text);
    } else if (size.fpr > 0) {
        printf("The memory for %s keys at a false-positive rate (FPR) of %s:\n\n", keys.text,
               format_rate(size.fpr).text);
    } else {
        printf("The false-positive rate (FPR) of %s keys in %s%s:\n\n", keys.text,
               size.bits ? memory.text : format_number(size.bits_per_key).text,
               size.bits ? "" : " bits each");
    }
}

static void add_row(text_table *table, const char *name, const bl_info *info, uint64_t keys,
                    bool shows_keys) {
    text_table_add_text(table, name);
    if (shows_keys) {
        text_table_add_text(table, format_integer(keys).text);
    }
    text_table_add_text(table, format_bytes(info->bytes > 0 ? (double)info->bytes : NAN).text);
    text_table_add_text(table, format_number(compute_bits_per_key(info, keys)).text);
    text_table_add_text(table, format_rate(get_planned_fpr(info)).text);
    text_table_add_text(table, format_rate(round(100 * compute_overhead(info, keys)) / 100).text);
    text_table_add_cell(table, info->lines_present > 0 ? "%.2g / %.2g" : "-", info->lines_absent,
                        info->lines_present);
    double fpr_at_twice = bl_model_fpr(info, 2 * keys);
    text_table_add_text(table, isnan(fpr_at_twice) && !isnan(info->model_fpr)
                                   ? "full"
                                   : format_rate(fpr_at_twice).text);
    g_auto(GStrv) capabilities = list_capabilities(info);
    g_autofree char *text = g_strjoinv(" ", capabilities);
    text_table_add_text(table, *text ? text : "(static)");
}

void print_plans(const GArray *plans, bl_config size) {
    print_question(size);
    bool shows_keys = size.capacity == 0;
    g_autoptr(text_table) table = text_table_new(
        intern_printf("variant|%s>memory|>bits/key|>FPR|>overhead|>lines|>FPR at 2n|can",
                      shows_keys ? ">keys|" : ""));
    FOR_EACH(const plan, row, plans) {
        if (!row->rejection) {
            add_row(table, row->info.spec, &row->info, row->info.shape.capacity, shows_keys);
        }
        if (row->smallest.variant) {
            add_row(table, intern_printf("  %s", row->smallest.spec), &row->smallest,
                    row->smallest.shape.capacity, shows_keys);
        }
        if (row->grown.variant) {
            add_row(
                table,
                format_text("  grown from %s keys", format_integer(row->grown.shape.capacity).text)
                    .text,
                &row->grown, row->info.shape.capacity, shows_keys);
        }
    }
    text_table_print(table, stdout);
    FOR_EACH(const plan, row, plans) {
        if (row->rejection) {
            print_paragraph(0, "No %s: %s", row->requested_spec, row->rejection);
        }
    }
    puts("\nAn indented spec is the variant's most compact layout.\n"
         "overhead   bits beyond the least that any filter of that FPR needs\n"
         "lines      cache lines that a lookup reads, for an absent / a present key\n"
         "FPR at 2n  with twice the keys; \"full\" if it cannot take them\n"
         "share      has calls that add from several threads at once");
}

static json_t *info_to_json(const bl_info *info, uint64_t keys) {
    json_t *json = json_pack("{ss sI}", "variant", info->spec, "keys", (json_int_t)keys);
    json_object_set_new(json, "bytes",
                        info->bytes ? json_integer((json_int_t)info->bytes) : json_null());
    json_set_number(json, "bits_per_key", compute_bits_per_key(info, keys));
    json_set_number(json, "model_fpr", get_planned_fpr(info));
    json_set_number(json, "overhead", compute_overhead(info, keys));
    json_set_number(json, "lines_absent", info->lines_present > 0 ? info->lines_absent : NAN);
    json_set_number(json, "lines_present", info->lines_present > 0 ? info->lines_present : NAN);
    json_set_number(json, "fpr_at_twice_the_keys", bl_model_fpr(info, 2 * keys));
    g_auto(GStrv) capabilities = list_capabilities(info);
    json_object_set_new(json, "can", json_new_text_array(capabilities));
    return json;
}

json_t *plans_to_json(const GArray *plans) {
    json_t *planned = json_array();
    json_t *rejected = json_array();
    FOR_EACH(const plan, row, plans) {
        if (row->rejection) {
            json_array_append_new(rejected, json_pack("{so so}", "variant",
                                                      json_new_text(row->requested_spec), "reason",
                                                      json_new_text(row->rejection)));
            continue;
        }
        json_t *json = info_to_json(&row->info, row->info.shape.capacity);
        if (row->smallest.variant) {
            json_object_set_new(json, "smallest",
                                info_to_json(&row->smallest, row->smallest.shape.capacity));
        }
        if (row->grown.variant) {
            json_object_set_new(json, "grown", info_to_json(&row->grown, row->info.shape.capacity));
            json_set_count(json_object_get(json, "grown"), "initial_capacity",
                           row->grown.shape.capacity);
        }
        json_array_append_new(planned, json);
    }
    return json_pack("{so so}", "plans", planned, "refused", rejected);
}
