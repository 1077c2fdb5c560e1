/* Measures a list of claims on several threads, and records the findings. */
#include "harness/catalog/catalog.h"
#include "harness/reproduce/findings.h"
#include "harness/reproduce/measurement.h"
#include "harness/results/directory.h"
#include "harness/util/json.h"
#include "harness/util/progress.h"

typedef struct claim_run {
    reproduction mode;
    GAsyncQueue *finished; /* findings that the threads have completed */
} claim_run;

static void write_verdicts(const char *directory, const GPtrArray *findings) {
    g_autoptr(GString) text = g_string_new(nullptr);
    FOR_EACH_POINTER(const finding, found, findings) {
        append_finding_csv(text, found);
    }
    write_file(intern_printf("%s/verdicts.csv", directory), text->str);
}

static bool is_foreign(const char *spec) {
    const catalog_entry *entry = catalog_find(spec);
    return entry && (entry->origin & (ORIGIN_BASELINE | ORIGIN_PLUGIN));
}

/* A timing needs the machine to itself, and foreign code may share state between its filters. */
static bool must_run_alone(const claim *item) {
    return is_foreign(item->setup.variant) || is_foreign(item->reference.variant) ||
           item->published.relation == RELATION_ORDER;
}

static void examine_finding(void *element, void *context) {
    const claim_run *self = context;
    finding *found = element;
    *found = examine_claim(found->claim, self->mode);
    g_async_queue_push(self->finished, found);
}

/* Examines the findings that must run alone, or the others, and appends each to `done`. */
static void examine_findings(const GPtrArray *findings, reproduction mode, bool alone,
                             GPtrArray *done, const char *directory) {
    /* Each thread holds a table of up to some hundred megabytes. */
    constexpr guint max_threads = 8;
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    claim_run context = {.mode = mode, .finished = finished};
    GThreadPool *pool = g_thread_pool_new(examine_finding, &context,
                                          alone ? 1 : (int)MIN(g_get_num_processors(), max_threads),
                                          false, nullptr);
    guint pending = 0;
    FOR_EACH_POINTER(finding, found, findings) {
        pending +=
            must_run_alone(found->claim) == alone && g_thread_pool_push(pool, found, nullptr);
    }
    while (pending-- > 0) {
        finding *found = g_async_queue_pop(finished);
        g_ptr_array_add(done, found);
        write_verdicts(directory, done);
        progress_show("%u of %u claims done; the last was %s", done->len, findings->len,
                      found->claim->id);
    }
    g_thread_pool_free(pool, false, true);
}

GPtrArray *reproduce_claims(const GArray *claims, reproduction mode, const char *directory) {
    json_auto_t *manifest = manifest_new("reproduce");
    json_set_flag(manifest, "full", mode.full);
    json_set_text(manifest, "seed", format_text("%" G_GUINT64_FORMAT, mode.seed).text);
    json_set_flag(manifest, "complete", false);
    manifest_write(directory, manifest);

    GPtrArray *findings = NEW_OWNING_ARRAY(g_free);
    FOR_EACH(const claim, item, claims) {
        g_ptr_array_add(findings, NEW(finding, .claim = item));
    }
    g_autoptr(GPtrArray) done = g_ptr_array_new();
    examine_findings(findings, mode, false, done, directory);
    examine_findings(findings, mode, true, done, directory);
    write_verdicts(directory, findings);
    json_set_flag(manifest, "complete", true);
    manifest_write(directory, manifest);
    return findings;
}
