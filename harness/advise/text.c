/* The advice as text. */
#include "harness/advise/output.h"
#include "harness/results/machine.h"
#include "harness/util/table.h"

#include <math.h>

static void print_effect(const advice *self) {
    const candidate *winner = CANDIDATE(self->ranking, 0);
    if (!winner->entry) {
        return;
    }
    formatted saved = format_rate(candidate_get_saved_fraction(winner, &self->needs));
    if (winner->fpr == 0) {
        print_paragraph(0, "It saves %s of the lookups, and no positive is false.", saved.text);
    } else {
        print_paragraph(
            0, "It saves %s of the lookups. Of those that it lets through, %s are false positives.",
            saved.text, format_rate(candidate_get_false_fraction(winner, &self->needs)).text);
    }
    if (winner->can_grow && winner->fpr > 0) {
        print_paragraph(0,
                        "Its figures are for a filter that has grown to %s keys; a larger capacity "
                        "makes it faster. As it grows further, its FPR stays under %s.",
                        format_count((double)winner->keys).text,
                        format_rate(winner->target_bound).text);
    }
    if (winner->forgets) {
        print_paragraph(0, "It finds the keys of the last %s adds, and forgets older ones.",
                        format_count((double)winner->keys).text);
    }
    if (self->needs.filters > 1) {
        print_paragraph(
            0, "Costs are for one filter. A key's lookup in all %s costs %s, and they take %s.%s",
            format_integer(self->needs.filters).text,
            format_ns((double)self->needs.filters * candidate_get_cost(winner, &self->needs).total)
                .text,
            format_bytes((double)self->needs.filters * winner->bytes).text,
            self->needs.batch == 1 && self->needs.key_kind != KEYS_HASHES
                ? " Call bl_contains_in_filters."
                : "");
    }
    if (winner->can_add && winner->fpr > 0 && winner->entry->variant->holds) {
        print_paragraph(
            0, "It may refuse keys past %s, and a key that is added again takes room again.",
            format_count((double)winner->keys).text);
    }
    double memory = (double)machine_detect().memory_bytes;
    if (memory > 0 && winner->bytes > memory) {
        print_paragraph(0, "That is more memory than this machine's %s; set a limit with --memory.",
                        format_bytes(memory).text);
    }
}

static void print_recipe(const advice *self) {
    const candidate *filter = get_recipe_candidate(self);
    if (!filter) {
        return;
    }
    if (filter != CANDIDATE(self->ranking, 0)) {
        puts(
            "\nThe library has no hash set, so bring your own. The best filter is made like this.");
    }
    const char *config = format_c_config(filter);
    const char *call = format_c_call(filter, &self->needs);
    const char *command = format_build_command(filter, &self->needs);
    printf("\nIn C%s:\n  %s\n  bl_filter *filter;\n  %s\n",
           command ? "" : ", with <bloomlab/variant.h> and the plug-in's source", config, call);
    if (command) {
        bool strings = key_kinds[self->needs.key_kind].type == BL_KEY_BYTES;
        printf("In a shell, from a file with one key on each line%s%s:\n  %s\n",
               filter->can_remove ? ", none repeated" : "",
               strings ? "" : " (as text: ask with bl_contains)", command);
    }
}

static void add_row(text_table *table, const advice *self, const candidate *row) {
    const candidate *winner = CANDIDATE(self->ranking, 0);
    cost parts = candidate_get_cost(row, &self->needs);
    double ratio = parts.total / candidate_get_cost(winner, &self->needs).total;
    text_table_add_cell(table, "  %s%s%s", row->spec,
                        row->entry && is_growing_filter(row->entry->variant) ? ", grown" : "",
                        row->timed_keys < row->keys ? " *" : "");
    text_table_add_cell(table, "%s", format_bytes(row->entry ? row->bytes : NAN).text);
    text_table_add_cell(table, "%s", format_rate(row->entry ? row->fpr : NAN).text);
    text_table_add_cell(table, "%s", format_ns(row->entry ? parts.filter : NAN).text);
    text_table_add_cell(table, "%s",
                        format_ns(row->entry ? parts.build + parts.sending : NAN).text);
    text_table_add_cell(table, "%s", format_ns(parts.hits + parts.false_positives).text);
    text_table_add_cell(table, "%s", format_ns(parts.total).text);
    if (row == winner || advice_is_tie(self, row)) {
        text_table_add_cell(table, "%s", row == winner ? "best" : "tie");
    } else if (ratio < 2) {
        text_table_add_cell(table, "+%.0f%%", (ratio - 1) * 100);
    } else {
        text_table_add_cell(table, "%sx", format_number(ratio).text);
    }
}

static void print_ranking(const advice *self) {
    machine here = machine_detect();
    printf("\nThe best of each variant, with the cost of an average lookup (%s, %s):\n", here.cpu,
           here.isa);
    const char *headings =
        intern_printf("  variant|>memory|>FPR|>filter|>+ %s|>+ passed on|>= cost|",
                      self->needs.byte_ns > 0 ? "build, send" : "build");
    g_autoptr(text_table) table = text_table_new(headings);
    uint64_t min_keys = UINT64_MAX;
    uint64_t max_keys = 0;
    FOR_EACH(const candidate, item, self->ranking) {
        add_row(table, self, item);
        if (item->timed_keys < item->keys) {
            min_keys = MIN(min_keys, item->timed_keys);
            max_keys = MAX(max_keys, item->timed_keys);
        }
    }
    text_table_print(table, stdout);
    if (max_keys > 0) {
        print_paragraph(2, "* Times extrapolated to %s keys from a filter of %s%s%s.",
                        format_count((double)self->needs.keys).text,
                        format_count((double)min_keys).text, max_keys > min_keys ? " to " : "",
                        max_keys > min_keys ? format_count((double)max_keys).text : "");
    }
}

/* Variants with the same reason share a line. */
static void print_exclusions(const advice *self) {
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    FOR_EACH(const exclusion, item, self->exclusions) {
        add_unique_pointer(reasons, g_intern_string(describe_exclusion(self, item)));
    }
    fputs(reasons->len > 0 ? "\nRuled out:\n" : "", stdout);
    FOR_EACH_POINTER(const char, reason, reasons) {
        g_autoptr(GString) names = g_string_new(nullptr);
        FOR_EACH(const exclusion, item, self->exclusions) {
            if (g_str_equal(describe_exclusion(self, item), reason)) {
                append_list_item(names, item->name);
            }
        }
        print_paragraph(2, "%s: %s", names->str, reason);
    }
}

static void print_assumption(const char *option, const char *value, const char *meaning) {
    g_autofree char *printable = format_printable(intern_printf("%s %s", option, value));
    printf("  %-24s %s\n", printable, meaning);
}

static void print_assumptions(const scenario *needs) {
    print_assumption("-n", format_count((double)needs->keys).text, "keys in the set");
    if (needs->filters > 1) {
        print_assumption("--filters", format_integer(needs->filters).text,
                         "such sets are asked for each key");
    }
    print_assumption("--hit-rate", format_rate(needs->hit_rate).text,
                     "of lookups are for keys in the set");
    print_assumption("--lookup-cost", format_as_argument(format_ns(needs->saved_ns)).text,
                     "for each lookup that the filter passes on");
    print_assumption("--lookups-per-add",
                     format_as_argument(format_number(needs->lookups_per_add)).text,
                     "lookups share the cost of adding one key");
    if (needs->byte_ns > 0) {
        print_assumption("--byte-cost", format_as_argument(format_ns(needs->byte_ns)).text,
                         "to send each byte");
    }
    if (needs->bits_per_key > 0) {
        print_assumption("--bits-per-key",
                         format_as_argument(format_number(needs->bits_per_key)).text, "at most");
    } else if (needs->memory != NO_MEMORY_LIMIT) {
        print_assumption("--memory", format_as_argument(format_bytes((double)needs->memory)).text,
                         "at most");
    }
    if (needs->max_fpr < 1) {
        print_assumption("--max-fpr", format_rate(needs->max_fpr).text, "at most");
    }
    print_assumption("--batch", format_as_argument(format_integer(needs->batch)).text,
                     needs->batch == 1 ? "key in each call" : "keys in each call");
    if (needs->key_kind == KEYS_FILE) {
        print_assumption("--keys", needs->sample_path, "gives the keys' lengths");
    } else {
        print_assumption("--key-type", get_key_type(needs->key_kind)->name,
                         get_key_type(needs->key_kind)->meaning);
    }
    if (needs->is_static) {
        print_assumption("--static", "", "all keys are known beforehand");
    }
    if (needs->grows) {
        print_assumption("--grows", "", "the set may outgrow -n");
    }
    if (needs->removes) {
        print_assumption("--removes", "", "each key is removed in the end");
    }
    if (needs->forgets) {
        print_assumption("--forgets", "", "only the last -n adds must be found");
    }
    if (!needs->is_static && !needs->grows && !needs->removes) {
        print_assumption("--dynamic", "", "keys are added over time, up to -n");
    }
}

static void print_remedies(const advice *self) {
    g_autoptr(GPtrArray) remedies = list_remedies(self);
    if (remedies->len > 0) {
        puts(remedies->len > 1 ? "Any one of these changes is enough:" : "This change is enough:");
    }
    FOR_EACH_POINTER(const char, remedy, remedies) {
        print_paragraph(2, "%s", remedy);
    }
}

void advice_print(const advice *self, const advice_preset *preset) {
    const char *answer = describe_answer(self);
    print_paragraph(0, "%s", answer);
    if (self->ranking->len == 0) {
        print_remedies(self);
    } else {
        const char *reason = describe_reason(self);
        putchar('\n');
        print_paragraph(0, "%s", reason);
        print_effect(self);
        print_recipe(self);
        print_ranking(self);
    }
    print_exclusions(self);
    putchar('\n');
    if (preset) {
        printf("The %s preset:\n", preset->name);
        print_paragraph(2, "%s", preset->situation);
        print_paragraph(2, "A false positive %s.", preset->false_positive);
        print_paragraph(2, "What must stay authoritative: %s.", preset->authority);
        putchar('\n');
    }
    puts("Assumed (give an option to change it):");
    print_assumptions(&self->needs);
}
