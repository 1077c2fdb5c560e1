#include "harness/reproduce/findings.h"
#include "harness/reproduce/measurement.h"

#include "harness/results/csv.h"
#include "harness/results/machine.h"
#include "harness/util/json.h"

#include <math.h>

static const char *const relation_signs[] = {[RELATION_EQUAL] = "",
                                             [RELATION_WHOLE] = "",
                                             [RELATION_AT_MOST] = "<=",
                                             [RELATION_AT_LEAST] = ">=",
                                             [RELATION_ORDER] = ""};

static formatted format_figure(const claim *item, double value) {
    return *item->versus ? format_number(value) : item->metric->format(value);
}

static void add_configuration(text_table *table, const claim *item) {
    text_table_add_cell(table, "%s %s%s%s", item->setup.variant, item->config,
                        *item->versus ? " over " : "", item->versus);
}

static void add_figure(text_table *table, const claim *item) {
    text_table_add_cell(table, "%s%s", item->metric->name, *item->versus ? " ratio" : "");
    text_table_add_cell(table, "%s%s", relation_signs[item->published.relation],
                        format_figure(item, item->published.value).text);
}

static void add_measured(text_table *table, const finding *found) {
    const char *method = found->uses_table_fpr ? " (table FPR)" : "";
    estimate measured = found->measured;
    if (found->published.relation == RELATION_WHOLE && measured.low < measured.high) {
        text_table_add_cell(
            table, "%s%s%s%s", measured.low > 0 ? format_text(">=%.0f", measured.low).text : "",
            isfinite(measured.high) ? format_text(" <=%.0f", measured.high).text : "",
            measured.low > 0 || isfinite(measured.high) ? "" : "-", method);
        return;
    }
    /* No false positive among the probes gives only an upper bound. */
    bool is_bound = found->probes > 0 && found->false_positives == 0;
    double value = is_bound ? found->measured.high : found->measured.value;
    text_table_add_cell(table, "%s%s%s", is_bound ? "<" : "",
                        format_figure(found->claim, value).text, method);
}

static void add_tolerance(text_table *table, const finding *found) {
    double allowed = get_tolerance(found->published, found->measured) / found->published.value;
    bool is_equality = found->published.relation == RELATION_EQUAL && isfinite(allowed);
    text_table_add_cell(table, "%s", is_equality ? format_rate(allowed).text : "-");
}

static void add_counts(text_table *table, const finding *found) {
    if (found->filters == 0) {
        text_table_add_cell(table, "-");
        return;
    }
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, "%s \u00d7 %s keys", format_integer(found->filters).text,
                    format_count((double)found->keys).text);
    if (found->scale > 1) {
        g_string_append_printf(text, " (1/%.0f size)", found->scale);
    }
    if (found->probes > 0) {
        g_string_append_printf(text, ", %s probes", format_count((double)found->probes).text);
    }
    text_table_add_cell(table, "%s", text->str);
}

/* Interned, and empty for a claim that holds. */
static const char *get_explanation(const finding *found) {
    bool is_time = found->claim->metric->relation == RELATION_ORDER;
    const char *reason = found->skip_reason ? found->skip_reason : "";
    if (found->verdict == VERDICT_REPRODUCED || found->verdict == VERDICT_SAME_ORDER) {
        return "";
    }
    if (found->verdict == VERDICT_INPUT) {
        reason = "The figure follows from the claim's own settings, so it is no measurement.";
    } else if (found->verdict == VERDICT_INCONCLUSIVE) {
        reason = is_time
                     ? "The two times are too close, or the machine was too busy, to order them."
                     : "The measurement is too coarse for a verdict.";
    } else if (is_time && found->verdict == VERDICT_DIFFERS && !*found->claim->note) {
        reason = "The two come out in the other order with this CPU and this code.";
    }
    return intern_printf("%s%s%s", reason, *reason && *found->claim->note ? " " : "",
                         found->claim->note);
}

static const void *get_explanation_key(const void *found) {
    return get_explanation(found);
}

static const void *get_source_key(const void *found) {
    return ((const finding *)found)->claim->source;
}

static void write_explanations(html_page *page, const GPtrArray *findings) {
    g_autoptr(GPtrArray) groups = group_pointers(findings, get_explanation_key);
    FOR_EACH_POINTER(const GPtrArray, group, groups) {
        g_autoptr(GString) ids = g_string_new(nullptr);
        FOR_EACH_POINTER(const finding, found, group) {
            append_list_item(ids, found->claim->id);
        }
        if (*get_explanation(group->pdata[0])) {
            write_paragraph(page, "%s: %s", ids->str, get_explanation(group->pdata[0]));
            fputs(page ? "" : "\n", stdout);
        }
    }
}

/* `detailed` has the configuration and the basis in place of the tolerance. */
static text_table *make_findings_table(const GPtrArray *findings, bool detailed) {
    text_table *table = text_table_new(
        detailed ? "id|configuration|basis|metric|>published|>model|>measured|verdict"
                 : "id|metric|>published|>model|>measured|>rel. tolerance|verdict");
    FOR_EACH_POINTER(const finding, found, findings) {
        text_table_add_text(table, found->claim->id);
        if (detailed) {
            add_configuration(table, found->claim);
            text_table_add_text(table, found->claim->basis);
        }
        add_figure(table, found->claim);
        text_table_add_text(table, format_figure(found->claim, found->model).text);
        add_measured(table, found);
        if (!detailed) {
            add_tolerance(table, found);
        }
        text_table_add_cell(table, "%s%s", verdict_names[found->verdict],
                            found->is_unexpected ? " (NOT AS RECORDED)" : "");
    }
    return table;
}

static void add_summary_row(text_table *table, const char *name, const GPtrArray *findings) {
    unsigned counts[VERDICT_END] = {};
    unsigned formula_count = 0;
    unsigned measurement_count = 0;
    unsigned second_hand_count = 0;
    FOR_EACH_POINTER(const finding, found, findings) {
        counts[found->verdict]++;
        formula_count += g_str_equal(found->claim->basis, "formula");
        measurement_count += g_str_equal(found->claim->basis, "measured");
        second_hand_count += strstr(found->claim->credit, "second-hand") != nullptr;
    }
    text_table_add_text(table, name);
    text_table_add_cell(table, "%u", findings->len);
    text_table_add_cell(table, "%u", formula_count);
    text_table_add_cell(table, "%u", measurement_count);
    text_table_add_cell(table, "%u", second_hand_count);
    for (verdict kind = 0; kind < VERDICT_END; kind++) {
        text_table_add_cell(table, "%u", counts[kind]);
    }
}

static void write_summary(html_page *page, const GPtrArray *findings) {
    g_autoptr(text_table) table =
        text_table_new("source|>claims|>formulas|>measurements|>second-hand|>reproduced|>differs|>"
                       "same-order|>inconclusive|>input|>not-run");
    g_autoptr(GPtrArray) sources = group_pointers(findings, get_source_key);
    FOR_EACH_POINTER(const GPtrArray, group, sources) {
        add_summary_row(table, get_source_key(group->pdata[0]), group);
    }
    if (sources->len > 1) {
        add_summary_row(table, "All", findings);
    }
    write_table(page, "", table);
}

static json_t *claim_to_json(const claim *item) {
    return json_pack("{ss ss ss ss ss ss ss ss ss ss so}", "id", item->id, "source", item->source,
                     "credit", item->credit, "topic", item->topic, "basis", item->basis, "variant",
                     item->setup.variant, "config", item->config, "versus", item->versus, "metric",
                     item->metric->name, "relation", relation_signs[item->published.relation],
                     "published", json_new_number(item->published.value));
}

static json_t *finding_to_json(const finding *found) {
    json_t *json = claim_to_json(found->claim);
    json_set_number(json, "rounding", found->published.rounding);
    json_set_number(json, "source_error", found->published.sampling_error);
    json_set_number(json, "model", found->model);
    json_set_number(json, "measured", found->measured.value);
    json_set_number(json, "low", found->measured.low);
    json_set_number(json, "high", found->measured.high);
    json_set_count(json, "filters", found->filters);
    json_set_count(json, "keys", found->keys);
    json_set_number(json, "scale", found->scale);
    json_set_count(json, "probes", found->probes);
    json_set_count(json, "false_positives", found->false_positives);
    json_set_text(json, "verdict", verdict_names[found->verdict]);
    json_set_flag(json, "as_recorded", !found->is_unexpected);
    json_set_text(json, "why", get_explanation(found));
    json_set_flag(json, "table_fpr", found->uses_table_fpr);
    return json;
}

void append_finding_csv(GString *out, const finding *found) {
    json_auto_t *json = finding_to_json(found);
    const char *name;
    json_t *value;
    if (out->len == 0) {
        json_object_foreach(json, name, value) {
            g_string_append_printf(out, "%s,", name);
        }
        out->str[out->len - 1] = '\n';
    }
    json_object_foreach(json, name, value) {
        if (json_is_string(value)) {
            csv_append_text(out, json_string_value(value));
        } else if (json_is_boolean(value)) {
            g_string_append(out, json_is_true(value) ? "true" : "false");
        } else if (json_is_number(value)) {
            g_string_append_printf(out, "%.12g", json_number_value(value));
        }
        g_string_append_c(out, ',');
    }
    out->str[out->len - 1] = '\n';
}

void print_claims(const GArray *claims, bool json) {
    json_auto_t *rows = json_array();
    g_autoptr(text_table) table = text_table_new("id|metric|>published|configuration");
    g_autoptr(text_table) sources = text_table_new("ids|source");
    g_autoptr(GPtrArray) listed_sources = g_ptr_array_new();
    FOR_EACH(const claim, item, claims) {
        json_array_append_new(rows, claim_to_json(item));
        text_table_add_text(table, item->id);
        add_figure(table, item);
        add_configuration(table, item);
        const char *prefix = intern_printf("%.*s", (int)strcspn(item->id, "-"), item->id);
        if (add_unique_pointer(listed_sources, intern_printf("%s %s", prefix, item->source))) {
            text_table_add_text(sources, prefix);
            text_table_add_text(sources, item->source);
        }
    }
    if (json) {
        print_json(json_pack("{sO}", "claims", rows));
    } else {
        write_table(nullptr, "", table);
        text_table_print(sources, stdout);
    }
}

void print_findings(const GPtrArray *findings, bool every_row, bool json) {
    json_auto_t *rows = json_array();
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    FOR_EACH_POINTER(finding, found, findings) {
        json_array_append_new(rows, finding_to_json(found));
        if (every_row || found->verdict == VERDICT_DIFFERS || found->is_unexpected) {
            g_ptr_array_add(listed, found);
        }
    }
    if (json) {
        print_json(json_pack("{sO}", "claims", rows));
        return;
    }
    g_autoptr(text_table) table = make_findings_table(listed, false);
    write_table(nullptr, "", table);
    write_explanations(nullptr, listed);
    write_summary(nullptr, findings);
}

static void write_source(html_page *page, const GPtrArray *findings, bool may_collapse) {
    write_heading(page, get_source_key(findings->pdata[0]));
    g_autoptr(text_table) effort = text_table_new("id|>relative tolerance|measured on");
    const claim *previous = nullptr;
    FOR_EACH_POINTER(const finding, found, findings) {
        const claim *item = found->claim;
        bool has_same_credit = previous && item->credit == previous->credit;
        if ((!has_same_credit || item->topic != previous->topic) &&
            (*item->topic || *item->credit)) {
            write_paragraph(page, "From row %s on: %s %s", item->id, item->topic,
                            has_same_credit ? "" : item->credit);
        }
        previous = item;
        text_table_add_text(effort, item->id);
        add_tolerance(effort, found);
        add_counts(effort, found);
    }
    g_autoptr(text_table) table = make_findings_table(findings, true);
    if (may_collapse && findings->len > 60) {
        write_collapsed_table(page, format_text("All %u figures", findings->len).text, table);
    } else {
        write_table(page, "", table);
    }
    write_collapsed_table(page, "Tolerances, filters and probes", effort);
    write_explanations(page, findings);
}

const char *write_claims_report(const GPtrArray *findings, reproduction mode,
                                const char *directory) {
    machine host = machine_detect();
    const char *conditions =
        intern_printf("bloomlab %s, %s run, seed %" G_GUINT64_FORMAT ", on %s (%s)", host.version,
                      mode.full ? "full" : "default", mode.seed, host.cpu, host.isa);
    html_page *page = page_new(directory, "Published figures, measured again", conditions);
    FOR_EACH_POINTER(const finding, found, findings) {
        if (found->is_unexpected) {
            write_warning(page, "%s: '%s' is not the verdict recorded for it.", found->claim->id,
                          verdict_names[found->verdict]);
        }
    }
    write_heading(page, "Verdicts");
    write_summary(page, findings);
    write_paragraph(
        page,
        "A figure differs if it is further from the measurement than the tolerance: the source's "
        "rounding, plus the sampling errors of both sides at %.1f standard deviations, which "
        "allows for a thousand comparisons. It is reproduced if it is within the tolerance and the "
        "measurement is precise to %.0f%%, and otherwise inconclusive. Of times, only the order of "
        "two filters is judged, as same-order. An input is a figure that the claim's own settings "
        "fix.",
        CLAIM_SIGMAS, 100 * MAX_HALF_WIDTH);
    write_paragraph(page, "The basis tells how the source got its figure: from a formula, by "
                          "measuring, or as a setting of its own experiment. Every value in the "
                          "measured column comes from real filters, whatever the basis. One marked "
                          "'table FPR' rests on FPRs too low to probe, which were computed from "
                          "the bits of many filled tables.");
    write_claim_figures(page, findings, conditions);
    g_autoptr(GPtrArray) sources = group_pointers(findings, get_source_key);
    FOR_EACH_POINTER(const GPtrArray, group, sources) {
        write_source(page, group, sources->len > 1);
    }
    return page_finish(page, "report.html");
}
