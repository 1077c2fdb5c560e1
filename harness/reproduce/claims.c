/* Parses a claims file. */
#include "harness/catalog/catalog.h"
#include "harness/reproduce/measurement.h"
#include "harness/results/csv.h"
#include "harness/util/fatal.h"
#include "harness/util/numbers.h"

static const unsigned char builtin_claims[] = {
#embed "harness/reproduce/claims.csv"
};

/* Replaces a decimal comma. Only one before three digits could also separate thousands. */
static const char *normalize_decimal_comma(const char *label, const char *text) {
    if (g_regex_match_simple("^[1-9]\\d{0,2},\\d{3}(?![\\d,.])", text, G_REGEX_RAW, 0)) {
        fatal("%s '%s' is ambiguous; write decimals with a point, and thousands without a comma",
              label, text);
    }
    g_autofree char *copy = g_strdup(text);
    bool has_decimal_comma = strchr(text, ',') == strrchr(text, ',') && !strchr(text, '.');
    return g_intern_string(has_decimal_comma ? g_strdelimit(copy, ",", '.') : copy);
}

static void apply_setting(setup *self, const char *name, const char *text, const char *label) {
    if (g_str_equal(name, "variant")) {
        self->variant = g_intern_string(text);
    } else if (g_str_equal(name, "keys")) {
        self->until_full = g_str_equal(text, "full");
        self->keys = self->until_full ? 0 : parse_count(label, text, 1, MAX_MEASURED_KEYS);
    } else if (g_str_equal(name, "capacity")) {
        self->capacity = parse_count(label, text, 1, MAX_MEASURED_KEYS);
    } else if (g_str_equal(name, "bits")) {
        self->bits = parse_count(label, text, 1, INT64_MAX);
    } else if (g_str_equal(name, "bytes")) {
        self->bits = 8 * parse_bytes(label, text);
    } else if (g_str_equal(name, "bits_per_key")) {
        self->bits_per_key = parse_positive(label, normalize_decimal_comma(label, text));
    } else if (g_str_equal(name, "bits_precision")) {
        self->bits_precision = parse_positive(label, normalize_decimal_comma(label, text));
    } else if (g_str_equal(name, "fpr")) {
        self->fpr = parse_fpr(label, normalize_decimal_comma(label, text));
    } else if (g_str_equal(name, "key_kind")) {
        self->key_kind = parse_key_kind(label, text);
    } else if (g_str_equal(name, "entry_bytes")) {
        self->entry_bytes = parse_positive(label, normalize_decimal_comma(label, text));
    } else if (g_str_equal(name, "hit_rate")) {
        self->hit_rate = parse_fraction(label, normalize_decimal_comma(label, text));
    } else {
        *(g_str_equal(name, "lookups") ? &self->lookups : &self->source_probes) =
            parse_count(label, text, 1, INT64_MAX);
    }
}

/* Applies settings such as "keys=10M bits_per_key=12". */
static void apply_settings(setup *self, const char *settings, const char *location) {
    static const char *const names[] = {
        "keys",     "capacity",    "bits",     "bytes",   "bits_per_key",  "bits_precision", "fpr",
        "key_kind", "entry_bytes", "hit_rate", "lookups", "source_probes", "variant"};
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    g_auto(GStrv) items = g_strsplit_set(settings, " ;", -1);
    for (char **item = items; *item; item++) {
        char *equals = strchr(*item, '=');
        if (!equals && **item) {
            fatal("%s: a setting is name=value, without spaces, not '%s'", location, *item);
        }
        if (!equals) {
            continue;
        }
        *equals = '\0';
        const char *name = names[parse_choice(intern_printf("%s: a setting's name", location),
                                              *item, CHOICES(names))];
        if (!add_unique_pointer(seen,
                                g_intern_string(g_str_equal(name, "bytes") ? "bits" : name))) {
            fatal("%s: the setting '%s' repeats an earlier one in '%s'", location, name, settings);
        }
        apply_setting(self, name, equals + 1, intern_printf("%s: %s", location, name));
    }
    if (self->until_full && (!self->bits || !self->capacity)) {
        fatal("%s: keys=full needs bits or bytes, and a capacity that the planner accepts",
              location);
    }
}

static const char *get_optional_field(const csv_row *row, const char *column) {
    const char *field = csv_get_field(row, column);
    g_autofree char *text = g_strdup(field ? field : "");
    return g_intern_string(g_strstrip(text));
}

static const char *get_required_field(const csv_row *row, const char *column) {
    if (!csv_get_field(row, column)) {
        fatal("%s: the header, which must be the first row, has no column '%s'",
              csv_get_location(row), column);
    }
    const char *text = get_optional_field(row, column);
    if (!*text) {
        fatal("%s: '%s' is empty", csv_get_location(row), column);
    }
    return text;
}

static int parse_choice_field(const csv_row *row, const char *column, choice_list choices,
                              int fallback) {
    const char *text = get_optional_field(row, column);
    return *text
               ? parse_choice(intern_printf("%s: %s", csv_get_location(row), column), text, choices)
               : fallback;
}

/* A misspelt column would otherwise be ignored, and its claims judged without it. */
static void validate_columns(const csv_row *row) {
    static const char *const names[] = {
        "id",    "variant",  "config",        "metric", "value",  "precision", "versus",
        "basis", "expected", "expected_full", "note",   "source", "credit",    "topic"};
    g_autoptr(GList) columns = csv_list_columns(row);
    for (const GList *column = columns; column; column = column->next) {
        if (*(const char *)column->data) {
            parse_choice("a column name of a claims file", column->data, CHOICES(names));
        }
    }
}

/* The step of a number's last digit, in the units of `value`: 0.0001 for "1.26%". */
static double get_last_digit_step(const char *text, double value) {
    double digits = 0;
    for (; *text && strchr("0123456789._, ", *text); text++) {
        digits = g_ascii_isdigit(*text) ? (10 * digits) + g_ascii_digit_value(*text) : digits;
    }
    return digits > 0 ? value / digits : 0;
}

static double read_quantity(const csv_row *row, const char *column, const char *text) {
    const char *label = intern_printf("%s: %s", csv_get_location(row), column);
    return parse_quantity(label, normalize_decimal_comma(label, text));
}

static published_figure read_figure(const csv_row *row, const claim_metric *metric) {
    const char *text = get_required_field(row, "value");
    published_figure figure = {.relation = metric->relation};
    if (g_str_has_prefix(text, "<=") || g_str_has_prefix(text, ">=")) {
        figure.relation = *text == '<' ? RELATION_AT_MOST : RELATION_AT_LEAST;
        text += 2;
    }
    const char *slash = strchr(text, '/');
    figure.value =
        read_quantity(row, "value", intern_printf("%.*s", (int)strcspn(text, "/"), text));
    figure.value /= slash ? read_quantity(row, "value", slash + 1) : 1;
    const char *precision = get_optional_field(row, "precision");
    if (*precision && !g_str_equal(precision, "0")) {
        figure.rounding = read_quantity(row, "precision", precision) / 2;
    } else if (!*precision && !slash && figure.relation == RELATION_EQUAL) {
        figure.rounding = get_last_digit_step(text, figure.value) / 2;
    }
    return figure;
}

/* An empty source, credit or topic repeats the previous row's, so a table names its origin once. */
static void read_origin(const csv_row *row, const GArray *claims, claim *next) {
    const claim *previous = claims->len ? &g_array_index(claims, claim, claims->len - 1) : nullptr;
    next->source = previous ? get_optional_field(row, "source") : get_required_field(row, "source");
    next->credit = get_optional_field(row, "credit");
    next->topic = get_optional_field(row, "topic");
    if (previous && (!*next->source || next->source == previous->source)) {
        next->source = previous->source;
        next->credit = *next->credit ? next->credit : previous->credit;
        next->topic = *next->topic ? next->topic : previous->topic;
    }
}

static void read_claim(const csv_row *row, void *context) {
    static const char *const bases[] = {"formula", "measured", "setting"};
    GArray *claims = context;
    const char *location = g_intern_string(csv_get_location(row));
    claim next = {.id = get_required_field(row, "id"),
                  .config = get_optional_field(row, "config"),
                  .versus = get_optional_field(row, "versus"),
                  .setup.variant = get_required_field(row, "variant"),
                  .metric = parse_claim_metric(get_required_field(row, "metric"), location),
                  .expected =
                      parse_choice_field(row, "expected", CHOICES(verdict_names), VERDICT_END),
                  .note = get_optional_field(row, "note")};
    validate_columns(row);
    FOR_EACH(const claim, earlier, claims) {
        if (earlier->id == next.id) {
            fatal("%s: the id '%s' is used twice", location, next.id);
        }
    }
    read_origin(row, claims, &next);
    apply_settings(&next.setup, next.config, location);
    next.reference = next.setup;
    apply_settings(&next.reference, next.versus, location);
    if (find_missing_setting(&next)) {
        fatal("%s: the metric %s needs %s", location, next.metric->name,
              find_missing_setting(&next));
    }
    next.published = read_figure(row, next.metric);
    int basis = parse_choice_field(row, "basis", CHOICES(bases), -1);
    next.basis = basis < 0 ? "" : bases[basis];
    next.expected_full =
        parse_choice_field(row, "expected_full", CHOICES(verdict_names), next.expected);
    g_array_append_val(claims, next);
}

GArray *claims_read(const char *path) {
    GArray *claims = NEW_ARRAY(claim);
    size_t length = sizeof builtin_claims;
    g_autofree char *text = path ? read_file(path, &length) : nullptr;
    csv_read_text(path ? path : "the built-in claims", path ? text : (const char *)builtin_claims,
                  length, read_claim, claims);
    /* A built-in claim is not about a plug-in that has taken its variant's name. */
    for (guint i = claims->len; !path && i-- > 0;) {
        const catalog_entry *entry = catalog_find(g_array_index(claims, claim, i).setup.variant);
        if (entry && entry->origin == ORIGIN_PLUGIN) {
            g_array_remove_index(claims, i);
        }
    }
    if (claims->len == 0) {
        fatal("%s has no claims", path);
    }
    return claims;
}

void claims_select(GArray *claims, char *const ids[], size_t count) {
    g_autofree bool *is_used = g_new0(bool, count);
    guint kept = 0;
    FOR_EACH(const claim, item, claims) {
        bool is_selected = count == 0;
        for (size_t i = 0; i < count; i++) {
            if (g_str_has_prefix(item->id, ids[i]) && strchr("-", item->id[strlen(ids[i])])) {
                is_selected = is_used[i] = true;
            }
        }
        if (is_selected) {
            g_array_index(claims, claim, kept++) = *item;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_used[i]) {
            fatal("no claim has the id '%s'; see bloomlab reproduce --list", ids[i]);
        }
    }
    g_array_set_size(claims, kept);
}
