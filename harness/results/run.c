#include "harness/results/run.h"

#include "harness/results/directory.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/json.h"
#include "harness/util/spec.h"
#include "harness/util/system.h"

/* Collects rows into cases. */
typedef struct case_reader {
    GPtrArray *cases;
    GHashTable *by_config; /* a multimap to the config's case on each machine */
    unsigned machine;      /* of the current directory, as are the next two */
    const json_t *manifest;
    const json_t *rebuilt_plugins; /* name -> SHA-256, where an earlier directory has another */
} case_reader;

static benchmark_case *find_or_add_case(case_reader *self, const case_config *config) {
    const GPtrArray *matches = g_hash_table_lookup(self->by_config, config);
    for (size_t i = 0; matches && i < matches->len; i++) {
        benchmark_case *match = matches->pdata[i];
        /* Counts are the same on every machine; times are not. */
        if (!case_is_timed(match) || match->machine == self->machine) {
            return match;
        }
    }
    benchmark_case *added = case_new(*config);
    added->machine = self->machine;
    g_ptr_array_add(self->cases, added);
    g_ptr_array_add(get_multimap_values(self->by_config, &added->config), added);
    return added;
}

static const char *add_build_suffix(const case_reader *self, const char *label) {
    const char *sha256 = json_get_text(self->rebuilt_plugins, spec_get_name(label).text);
    return *sha256 ? intern_printf("%s (build %.8s)", label, sha256) : label;
}

static void read_row(const csv_row *row, void *context) {
    case_config config;
    sample counts;
    parse_csv_row(row, &config, &counts);
    config.label = add_build_suffix(context, config.label);
    config.paired_with = add_build_suffix(context, config.paired_with);
    benchmark_case *item = find_or_add_case(context, &config);
    /* An accuracy sample with a known seed has the same filter and probes, and adds nothing. */
    for (size_t i = 0; !case_is_timed(item) && i < item->samples->len; i++) {
        const sample *known = case_get_sample(item, i);
        if (known->seed == counts.seed && counts.false_negatives <= known->false_negatives) {
            return;
        }
    }
    g_array_append_val(item->samples, counts);
}

/* `size_field` names the manifest's record of the bytes that were written. */
static void read_rows(run *self, case_reader *reader, const char *path, const char *size_field) {
    size_t length = 0;
    g_autofree char *text = read_file(path, &length);
    uint64_t expected = json_get_count(json_object_get(reader->manifest, "progress"), size_field);
    if (length < expected) {
        add_unique_pointer(self->warnings,
                           intern_printf("%s is truncated (expected %s bytes, found %s).", path,
                                         format_integer(expected).text,
                                         format_integer(length).text));
    }
    bool complete =
        length >= expected && json_is_true(json_object_get(reader->manifest, "complete"));
    self->complete &= complete;
    /* The last line may be partial. */
    while (!complete && length > 0 && text[length - 1] != '\n') {
        length--;
    }
    csv_read_text(path, text, length, read_row, reader);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Appends the interned path of the directory, or of each shard inside it. */
static void find_run_directories(const char *directory, GPtrArray *paths) {
    g_autoptr(GError) error = nullptr;
    g_autoptr(GDir) listing = g_dir_open(directory, 0, &error);
    if (!listing) {
        fatal("%s", error->message);
    }
    g_autofree char *root = g_canonicalize_filename(directory, nullptr);
    if (directory_contains_run(root)) {
        add_unique_pointer(paths, g_intern_string(root));
        return;
    }
    g_autoptr(GPtrArray) shards = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(listing));) {
        const char *path = intern_printf("%s/%s", root, name);
        if (g_str_has_prefix(name, SHARD_PREFIX) && directory_contains_run(path)) {
            g_ptr_array_add(shards, (void *)path);
        }
    }
    if (shards->len == 0) {
        fatal("%s is not a run: it has no %s, and no shards", directory, MANIFEST_FILE);
    }
    g_ptr_array_sort(shards, compare_paths);
    FOR_EACH_POINTER(const char, path, shards) {
        add_unique_pointer(paths, path);
    }
}

static unsigned find_or_add_machine(GArray *machines, const json_t *manifest) {
    machine host = machine_from_json(json_object_get(manifest, "machine"));
    for (unsigned i = 0; i < machines->len; i++) {
        if (machine_equal(&g_array_index(machines, machine, i), &host)) {
            return i;
        }
    }
    return g_array_append_val(machines, host)->len - 1;
}

/* Returns the manifest's plug-ins whose hash is not the one in `first_builds`, and adds new ones.
 */
static json_t *find_rebuilt_plugins(run *self, json_t *first_builds, const json_t *manifest) {
    json_t *builds = json_object_get(manifest, "plugin_sha256");
    json_t *rebuilt = json_object();
    json_object_update_missing(first_builds, builds);
    const char *name;
    json_t *sha256;
    json_object_foreach(builds, name, sha256) {
        if (!json_equal(sha256, json_object_get(first_builds, name))) {
            json_object_set(rebuilt, name, sha256);
            add_unique_pointer(self->warnings,
                               intern_printf("The plug-in %s was rebuilt between these runs. "
                                             "Each build is shown as a filter of its own.",
                                             name));
        }
    }
    return rebuilt;
}

static void read_directories(run *self, const GPtrArray *paths) {
    g_autoptr(GHashTable) case_index = multimap_new(case_config_hash, case_config_equal);
    g_autoptr(GHashTable) curve_index = multimap_new(case_config_hash, case_config_equal);
    g_autoptr(GPtrArray) shard_indexes = g_ptr_array_new();
    json_auto_t *first_builds = json_object();
    FOR_EACH_POINTER(const char, path, paths) {
        json_auto_t *manifest = manifest_read(path);
        if (!g_str_equal(json_get_text(manifest, "kind"), "bench")) {
            fatal("%s has kind '%s', and is not a run of `bloomlab bench`", path,
                  json_get_text(manifest, "kind"));
        }
        self->manifest = self->manifest ? self->manifest : json_incref(manifest);
        json_auto_t *rebuilt = find_rebuilt_plugins(self, first_builds, manifest);
        case_reader reader = {.cases = self->curves,
                              .by_config = curve_index,
                              .manifest = manifest,
                              .rebuilt_plugins = rebuilt};
        read_rows(self, &reader, intern_printf("%s/%s", path, MODELS_FILE), "models_bytes");
        reader.cases = self->cases;
        reader.by_config = case_index;
        reader.machine = find_or_add_machine(self->machines, manifest);
        read_rows(self, &reader, intern_printf("%s/%s", path, SAMPLES_FILE), "samples_bytes");
        uint64_t shard_index = json_get_count(json_object_get(manifest, "shard"), "index");
        add_unique_pointer(shard_indexes, GSIZE_TO_POINTER(shard_index));
    }
    self->complete &=
        shard_indexes->len >= json_get_count(json_object_get(self->manifest, "shard"), "count");
}

run *run_read(const char *const directories[], size_t count) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        find_run_directories(directories[i], paths);
    }
    g_autofree char *first = g_canonicalize_filename(directories[0], nullptr);
    run *self = NEW(run, .name = g_path_get_basename(first), .complete = true,
                    .warnings = g_ptr_array_new(), .machines = NEW_ARRAY(machine),
                    .cases = NEW_OWNING_ARRAY(case_free), .curves = NEW_OWNING_ARRAY(case_free),
                    .failed_labels = g_ptr_array_new());
    read_directories(self, paths);
    FOR_EACH_POINTER(const benchmark_case, item, self->cases) {
        if (sum_samples(item->samples).false_negatives > 0) {
            add_unique_pointer(self->failed_labels, item->config.label);
        }
    }
    return self;
}

void run_free(run *self) {
    g_free(self->name);
    json_decref(self->manifest);
    g_ptr_array_unref(self->warnings);
    g_array_unref(self->machines);
    g_ptr_array_unref(self->cases);
    g_ptr_array_unref(self->curves);
    g_ptr_array_unref(self->failed_labels);
    g_free(self);
}
