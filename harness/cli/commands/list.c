#include "harness/catalog/catalog.h"
#include "harness/cli/options.h"
#include "harness/util/format.h"
#include "harness/util/json.h"
#include "harness/util/table.h"

#include <stdlib.h>

extern const command list_command;

static const struct argp argp = {
    .doc = "Show the filters, what each can do, their parameters and this CPU's tiers.",
};

static json_t *capabilities_to_json(const bl_variant *variant) {
    bl_config config = catalog_make_config(variant->name, (bl_config){.capacity = 1000});
    bl_info info;
    if (bl_plan(&config, &info) != BL_OK) {
        return json_array();
    }
    const char *text = intern_printf(
        "%s%s%s%s%s%s", info.can_add ? "add" : "static", info.can_remove ? " remove" : "",
        info.can_merge ? " merge" : "", info.can_grow ? " grow" : "",
        info.can_share ? " concurrent" : "", info.forgets ? " forget" : "");
    g_auto(GStrv) names = g_strsplit(text, " ", -1);
    return json_new_text_array(names);
}

static json_t *param_to_json(const bl_param *param) {
    g_autoptr(GString) values = g_string_new(nullptr);
    for (const bl_choice *choice = param->choices; choice && choice->value != 0; choice++) {
        append_list_item(values, format_param_value(param, choice->value).text);
    }
    json_t *json = json_object();
    json_set_text(json, "name", param->name);
    json_set_text(json, "values",
                  param->choices ? values->str
                                 : format_text("%g to %g", param->min, param->max).text);
    json_set_text(json, "default",
                  param->fallback != 0 || param->optional
                      ? format_param_value(param, param->fallback).text
                      : nullptr);
    json_set_text(json, "summary", param->summary);
    return json;
}

static json_t *entry_to_json(const catalog_entry *entry) {
    static const char *const origin_names[] = {[ORIGIN_BUILTIN] = "built-in",
                                               [ORIGIN_EXACT] = "exact",
                                               [ORIGIN_BASELINE] = "peer",
                                               [ORIGIN_PLUGIN] = "plug-in"};
    const bl_variant *variant = entry->variant;
    json_t *params = json_array();
    for (size_t i = 0; i < count_params(variant); i++) {
        json_array_append_new(params, param_to_json(&variant->params[i]));
    }
    return json_pack("{ss ss so so so}", "name", variant->name, "origin",
                     origin_names[entry->origin], "summary", json_new_text(variant->summary), "can",
                     capabilities_to_json(variant), "parameters", params);
}

static void print_tables(const json_t *variants) {
    g_autoptr(text_table) variant_table = text_table_new("variant|origin|can|what it is");
    g_autoptr(text_table) param_table = text_table_new("parameter|values|default|what it sets");
    size_t i;
    size_t j;
    const json_t *variant;
    const json_t *item;
    json_array_foreach(variants, i, variant) {
        g_autoptr(GString) capabilities = g_string_new(nullptr);
        json_array_foreach(json_object_get(variant, "can"), j, item) {
            append_list_item(capabilities, json_string_value(item));
        }
        text_table_add_text(variant_table, json_get_text(variant, "name"));
        text_table_add_text(variant_table, json_get_text(variant, "origin"));
        text_table_add_text(variant_table, capabilities->str);
        text_table_add_text(variant_table, json_get_text(variant, "summary"));
        json_array_foreach(json_object_get(variant, "parameters"), j, item) {
            text_table_add_cell(param_table, "%s:%s", json_get_text(variant, "name"),
                                json_get_text(item, "name"));
            text_table_add_text(param_table, json_get_text(item, "values"));
            text_table_add_text(param_table, *json_get_text(item, "default")
                                                 ? json_get_text(item, "default")
                                                 : "planned");
            text_table_add_text(param_table, json_get_text(item, "summary"));
        }
    }
    text_table_print(variant_table, stdout);
    putchar('\n');
    text_table_print(param_table, stdout);
}

static int run_list(int argc, char **argv) {
    common_options common = parse_options(&list_command, argc, argv, nullptr);
    g_auto(GStrv) isas = list_available_isas(BL_ISA_AUTO);
    json_auto_t *variants = json_array();
    FOR_EACH_POINTER(const catalog_entry, entry, catalog_get_entries()) {
        json_array_append_new(variants, entry_to_json(entry));
    }
    if (common.json) {
        print_json(json_pack("{sO so ss}", "variants", variants, "tiers", json_new_text_array(isas),
                             "tier", bl_isa_name(common.isa)));
    } else {
        print_tables(variants);
        g_autofree char *isa_list = g_strjoinv(", ", isas);
        printf("\nTiers on this CPU: %s. In use: %s.\n", isa_list, bl_isa_name(common.isa));
    }
    return EXIT_SUCCESS;
}

const command list_command = {
    .name = "list",
    .summary = "Show the filters, their parameters and this CPU's tiers",
    .group = GROUP_MEASURE,
    .argp = &argp,
    .takes_json = true,
    .takes_plugins = true,
    .run = run_list,
};
