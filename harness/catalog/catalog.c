#include "harness/catalog/catalog.h"

#include "harness/catalog/baselines/baselines.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/numbers.h"
#include "harness/util/system.h"

#include <dlfcn.h>
#include <math.h>

static GPtrArray *entries;

static void add_entry(const bl_variant *variant, variant_origin origin) {
    g_ptr_array_add(entries, NEW(catalog_entry, .variant = variant, .origin = origin));
}

const GPtrArray *catalog_get_entries(void) {
    if (!entries) {
        entries = g_ptr_array_new();
        for (size_t i = 0; bl_builtin_variant(i); i++) {
            add_entry(bl_builtin_variant(i), ORIGIN_BUILTIN);
        }
        add_entry(&exact_variant, ORIGIN_EXACT);
        for (size_t i = 0; get_baseline_variant(i); i++) {
            add_entry(get_baseline_variant(i), ORIGIN_BASELINE);
        }
    }
    return entries;
}

const catalog_entry *catalog_find(const char *spec) {
    FOR_EACH_POINTER(const catalog_entry, entry, catalog_get_entries()) {
        if (spec_has_name(spec, entry->variant->name)) {
            return entry;
        }
    }
    return nullptr;
}

bl_config catalog_make_config(const char *spec, bl_config config) {
    const catalog_entry *entry = catalog_find(spec);
    if (!entry) {
        g_autoptr(GString) names = g_string_new(nullptr);
        FOR_EACH_POINTER(const catalog_entry, known, entries) {
            append_list_item(names, known->variant->name);
        }
        fatal("there is no variant '%s'; choose from %s", spec_get_name(spec).text, names->str);
    }
    config.variant = spec;
    config.custom = entry->origin == ORIGIN_BUILTIN ? nullptr : entry->variant;
    return config;
}

void catalog_validate_spec(const char *spec) {
    bl_config config = catalog_make_config(spec, (bl_config){.capacity = 1000});
    if (bl_plan(&config, &(bl_info){}) == BL_INVALID) {
        require_ok(BL_INVALID);
    }
}

void catalog_complete_specs(GPtrArray *specs, variant_origin origins) {
    FOR_EACH_POINTER(const char, spec, specs) {
        catalog_validate_spec(spec);
    }
    bool use_defaults = specs->len == 0;
    FOR_EACH_POINTER(const catalog_entry, entry, catalog_get_entries()) {
        if (use_defaults && (entry->origin & origins)) {
            g_ptr_array_add(specs, (void *)entry->variant->name);
        }
    }
}

/* A quiet parameter's other choices are there for study, unless they are offered on request. */
static bool is_searched_layout(const bl_variant *variant, const char *spec, const char *layout) {
    for (size_t i = 0; i < count_params(variant); i++) {
        const bl_param *param = &variant->params[i];
        for (const bl_choice *choice = param->choices; choice && choice->value != 0; choice++) {
            if (param->quiet && !choice->on_request && choice->value != param->fallback &&
                choice->value == spec_get_value(layout, param) &&
                isnan(spec_get_value(spec, param))) {
                return false;
            }
        }
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): at most BL_MAX_PARAMS deep
static void add_range_layouts(GPtrArray *layouts, const bl_variant *variant, const char *layout) {
    constexpr double max_span = 8;
    for (size_t i = 0; i < count_params(variant); i++) {
        const bl_param *param = &variant->params[i];
        double span = param->max - param->min;
        if ((param->optional || param->may_switch) && !param->fractional && span <= max_span &&
            spec_has_open_range(layout, param)) {
            for (int step = 0; step <= (int)span; step++) {
                add_range_layouts(layouts, variant,
                                  spec_append_param(layout, param->name, param->min + step).text);
            }
            return;
        }
    }
    bl_config config = catalog_make_config(layout, (bl_config){.capacity = 1000, .fpr = 0.5});
    if (bl_plan(&config, &(bl_info){}) != BL_INVALID) {
        g_ptr_array_add(layouts, (void *)g_intern_string(layout));
    }
}

GPtrArray *list_layouts(const char *spec) {
    const bl_variant *variant = catalog_find(spec)->variant;
    GPtrArray *layouts = g_ptr_array_new();
    spec_text layout;
    for (size_t i = 0; spec_get_layout(variant, spec, i, true, &layout); i++) {
        if (is_searched_layout(variant, spec, layout.text)) {
            add_range_layouts(layouts, variant, layout.text);
        }
    }
    return layouts;
}

/* Release 0.1 left these names to plug-ins. */
static bool is_replaceable(const catalog_entry *entry) {
    static const char *const names[] = {"quotient", "ribbon", "window", nullptr};
    return entry->origin == ORIGIN_BUILTIN && g_strv_contains(names, entry->variant->name);
}

static void require_field(const char *path, const char *field, bool is_set) {
    if (!is_set) {
        fatal("plug-in %s lacks %s in its descriptor", path, field);
    }
}

static void validate_descriptor(const char *path, const bl_variant *variant) {
    if (variant->abi_version != BL_ABI_VERSION) {
        fatal("plug-in %s has ABI version %u, but this bloomlab has %d; set .abi_version = "
              "BL_ABI_VERSION and rebuild it with this release's headers",
              path, variant->abi_version, BL_ABI_VERSION);
    }
    require_field(path, "name", variant->name);
    require_field(path, "create", variant->create);
    require_field(path, "free", variant->free);
    require_field(path, "bytes", variant->bytes);
    require_field(path, "ops.contains", variant->ops.contains);
    require_field(path, "ops.add or ops.build", variant->ops.add || variant->ops.build);
    if (!g_regex_match_simple("\\A[a-z0-9][a-z0-9_-]{0,31}\\z", variant->name, G_REGEX_RAW, 0)) {
        fatal("plug-in %s: a name is 1 to 32 lower-case letters, digits, '-' and '_', not '%s'",
              path, variant->name);
    }
}

void catalog_load_plugin(const char *path) {
    /* Given a bare file name, dlopen would search the system's directories, not the current one. */
    g_autofree char *absolute_path = g_canonicalize_filename(path, nullptr);
    void *library = dlopen(absolute_path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        fatal("cannot load the plug-in %s", dlerror());
    }
    const bl_variant *variant = dlsym(library, "bloomlab_plugin");
    if (!variant) {
        fatal("plug-in %s exports no symbol 'bloomlab_plugin'; see bloomlab/variant.h", path);
    }
    validate_descriptor(path, variant);
    const catalog_entry *existing = catalog_find(variant->name);
    if (existing && existing->variant == variant) {
        return;
    }
    if (existing && is_replaceable(existing)) {
        g_ptr_array_remove(entries, (void *)existing);
        g_clear_pointer((catalog_entry **)&existing, g_free);
    }
    /* "none" is advise's name for using no filter. */
    if (existing || strcmp(variant->name, "none") == 0) {
        fatal("plug-in %s: the name '%s' is taken by %s", path, variant->name,
              existing && existing->path ? existing->path : "bloomlab");
    }
    size_t length = 0;
    g_autofree char *contents = read_file(absolute_path, &length);
    char *sha256 = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)contents, length);
    g_ptr_array_add(entries, NEW(catalog_entry, .variant = variant, .origin = ORIGIN_PLUGIN,
                                 .path = g_strdup(path), .sha256 = sha256));
}

bool is_growing_filter(const bl_variant *variant) {
    return variant->grows && variant != &exact_variant;
}

bl_config apply_initial_capacity(bl_config config) {
    constexpr uint64_t max_initial_capacity = 1000;
    bl_info info;
    if (!is_growing_filter(catalog_find(config.variant)->variant) ||
        bl_plan(&config, &info) != BL_OK) {
        return config;
    }
    /* Without a model, a filter that was sized by bits has no target. */
    config.fpr = info.shape.fpr;
    config.bits_per_key =
        config.fpr > 0 ? 0 : (double)info.shape.bits / (double)info.shape.capacity;
    config.bits = 0;
    config.capacity = CLAMP(info.shape.capacity / 10, 1, max_initial_capacity);
    return config;
}

GStrv list_available_isas(bl_isa only) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (bl_isa isa = BL_ISA_SCALAR; isa < BL_ISA_END; isa++) {
        if (bl_isa_available(isa) && (only == BL_ISA_AUTO || only == isa)) {
            g_strv_builder_add(names, bl_isa_name(isa));
        }
    }
    return g_strv_builder_end(names);
}

bl_isa parse_isa(const char *option, const char *text) {
    const char *names[BL_ISA_END];
    for (bl_isa isa = BL_ISA_AUTO; isa < BL_ISA_END; isa++) {
        names[isa] = bl_isa_name(isa);
    }
    bl_isa isa = parse_choice(option, text, CHOICES(names));
    require_ok(isa == BL_ISA_AUTO ? BL_OK : bl_isa_resolve(isa, &isa));
    return isa;
}
