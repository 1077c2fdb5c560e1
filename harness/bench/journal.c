#include "harness/bench/journal.h"

#include "harness/results/directory.h"
#include "harness/results/machine.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/json.h"
#include "harness/util/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

/* Names begin with the date, so the greatest is the latest. */
static const char *find_latest_unfinished_run(void) {
    const char *latest = nullptr;
    g_autoptr(GDir) listing = g_dir_open("results", 0, nullptr);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        const char *directory = intern_printf("results/%s", name);
        json_auto_t *manifest =
            json_load_file(intern_printf("%s/%s", directory, MANIFEST_FILE), 0, nullptr);
        if (json_is_false(json_object_get(manifest, "complete")) &&
            g_strcmp0(directory, latest) > 0) {
            latest = directory;
        }
    }
    if (!latest) {
        fatal("there is no unfinished run in results/; name the run's directory");
    }
    return latest;
}

static const char *resolve_directory(const journal *self) {
    if (!self->directory || self->shard_count == 0) {
        return self->directory || !self->resume ? self->directory : find_latest_unfinished_run();
    }
    if (directory_contains_run(self->directory)) {
        fatal("%s already contains a run; name another directory for the shards", self->directory);
    }
    return intern_printf("%s/%s%u-of-%u", self->directory, SHARD_PREFIX,
                         (unsigned)self->shard_index, (unsigned)self->shard_count);
}

/* The manifest's fields on the loaded plug-ins, which a later reader of the run may lack. */
static json_t *describe_plugins(void) {
    json_t *names = json_array();
    json_t *hashes = json_object();
    json_t *forgets = json_object();
    FOR_EACH_POINTER(const catalog_entry, entry, catalog_get_entries()) {
        if (entry->origin == ORIGIN_PLUGIN) {
            json_array_append_new(names, json_string(entry->variant->name));
            json_set_text(hashes, entry->variant->name, entry->sha256);
            json_set_flag(forgets, entry->variant->name, entry->variant->forgets);
        }
    }
    return json_pack("{so so so}", "plugins", names, "plugin_sha256", hashes, "plugin_forgets",
                     forgets);
}

static bool has_same_plugins(const json_t *manifest, const char *field) {
    json_auto_t *loaded = describe_plugins();
    return json_equal(json_object_get(loaded, field), json_object_get(manifest, field));
}

/* Key files may have moved, and are recognised by their contents. */
static json_t *copy_without_paths(const json_t *options) {
    json_t *copy = json_array();
    for (size_t i = 0; i < json_array_size(options); i++) {
        const char *name = json_string_value(json_array_get(json_array_get(options, i), 0));
        if (g_strcmp0(name, "keys") != 0 && g_strcmp0(name, "absent") != 0 &&
            g_strcmp0(name, "queries") != 0) {
            json_array_append(copy, json_array_get(options, i));
        }
    }
    return copy;
}

static void load_stored_request(journal *self, const json_t *manifest) {
    /* A run.json may come from anyone, so it never chooses which code is loaded. */
    if (!has_same_plugins(manifest, "plugins")) {
        g_autofree char *names = json_dumps(json_object_get(manifest, "plugins"), 0);
        fatal("the run had the plug-ins %s; give the same ones with --plugin",
              names ? names : "[]");
    }
    const json_t *options = json_object_get(manifest, "request");
    if (!json_is_array(options)) {
        fatal("the run's %s has no array 'request'", MANIFEST_FILE);
    }
    g_autoptr(request) current = self->requested;
    self->requested = request_new();
    for (size_t i = 0; i < json_array_size(options); i++) {
        const char *option = nullptr;
        const char *text = nullptr;
        if (json_unpack(json_array_get(options, i), "[ss]", &option, &text) != 0) {
            fatal("item %zu of the run's request is not an option and its text", i + 1);
        }
        request_set(self->requested, option, text);
    }
    json_auto_t *current_options = copy_without_paths(current->options);
    json_auto_t *stored_options = copy_without_paths(options);
    if (json_array_size(current_options) > 0 && !json_equal(current_options, stored_options)) {
        fatal("the run was made with other options; leave them out, and it uses its own");
    }
    if (current->keys_path) {
        request_set(self->requested, "keys", current->keys_path);
    }
    if (current->absent_path) {
        request_set(self->requested, "absent", current->absent_path);
    }
    if (current->queries_path) {
        request_set(self->requested, "queries", current->queries_path);
    }
}

/* The manifest of the run to resume or repeat, or null. */
static json_t *read_earlier_manifest(journal *self) {
    if (self->directory && directory_contains_run(self->directory)) {
        if (!self->resume) {
            fatal("%s already contains a run; name another directory, or add --resume",
                  self->directory);
        }
        self->manifest = manifest_read(self->directory);
        self->shard_index = json_get_count(json_object_get(self->manifest, "shard"), "index");
        self->shard_count = json_get_count(json_object_get(self->manifest, "shard"), "count");
        self->groups_done =
            json_get_count(json_object_get(self->manifest, "progress"), "groups_done");
        return json_incref(self->manifest);
    }
    if (self->repeat_path) {
        g_autofree char *parent = g_path_get_dirname(self->repeat_path);
        return manifest_read(
            g_file_test(self->repeat_path, G_FILE_TEST_IS_REGULAR) ? parent : self->repeat_path);
    }
    /* A job script may always pass --resume, but without options there is nothing to start. */
    if (self->resume && json_array_size(self->requested->options) == 0) {
        fatal("%s contains no run to resume", self->directory);
    }
    return nullptr;
}

void journal_prepare(journal *self) {
    self->directory = resolve_directory(self);
    json_auto_t *earlier = read_earlier_manifest(self);
    if (earlier) {
        load_stored_request(self, earlier);
    }
    self->plan = sweep_plan(self->requested);
    const char *sha256 = json_get_text(json_object_get(earlier, "key_file"), "sha256");
    if (earlier && !g_str_equal(sha256, self->plan->file ? self->plan->file->sha256 : "")) {
        fatal("the keys are not those that the run was made with (SHA-256 %.12s)", sha256);
    }
    for (guint i = self->plan->groups->len; self->shard_count && i-- > 0;) {
        if (i % self->shard_count != self->shard_index - 1) {
            g_ptr_array_remove_index(self->plan->groups, i);
        }
    }
}

static json_t *key_file_to_json(const key_file *file) {
    json_t *json = json_pack("{ss}", "sha256", file->sha256);
    json_set_count(json, "lines", file->counts.lines);
    json_set_count(json, "repeats", file->counts.repeats);
    json_set_count(json, "members", file->source.max_members);
    json_set_count(json, "absent", file->source.count - file->source.max_members);
    json_set_count(json, "absent_lines", file->absent_counts.lines);
    json_set_count(json, "absent_repeats", file->absent_counts.repeats);
    json_set_count(json, "absent_members", file->absent_counts.members);
    return json;
}

/* The file is locked against a second writer. */
static int open_rows_file(const journal *self, const char *name, int flags) {
    const char *path = intern_printf("%s/%s", self->directory, name);
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0666);
    if (file < 0) {
        fatal("cannot write %s: %s", path, g_strerror(errno));
    }
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        fatal("another bloomlab is still writing %s", self->directory);
    }
    return file;
}

/* Appends and syncs the rows, then records the file's size and the progress in the manifest. */
static void save_rows(journal *self, int file, const GString *rows, const char *size_field) {
    ssize_t written = 0;
    for (size_t done = 0; written >= 0 && done < rows->len; done += (size_t)written) {
        written = write(file, rows->str + done, rows->len - done);
    }
    if (written < 0 || fdatasync(file) != 0) {
        fatal("cannot write in %s: %s", self->directory, g_strerror(errno));
    }
    json_t *progress = json_object_get(self->manifest, "progress");
    json_set_count(progress, size_field, (uint64_t)lseek(file, 0, SEEK_END));
    json_set_count(progress, "groups_done", self->groups_done);
    json_set_flag(self->manifest, "complete", self->groups_done == self->plan->groups->len);
    manifest_write(self->directory, self->manifest);
}

/* Returns the open samples file, as does resume_run. */
static int start_run(journal *self) {
    const sweep *plan = self->plan;
    self->directory = create_run_directory(self->directory, plan->preset_name);
    self->manifest = manifest_new("bench");
    /* The seed is text, as JSON readers seldom keep all 64 bits of a number. */
    json_object_update_new(self->manifest,
                           json_pack("{ss so sO so s{si}}", "preset", plan->preset_name, "seed",
                                     json_sprintf("%" G_GUINT64_FORMAT, self->requested->seed),
                                     "request", self->requested->options, "key_file",
                                     plan->file ? key_file_to_json(plan->file) : json_null(),
                                     "progress", "groups", (int)plan->groups->len));
    json_object_update_new(self->manifest, describe_plugins());
    if (self->shard_count) {
        json_object_set_new(
            self->manifest, "shard",
            json_pack("{si si}", "index", (int)self->shard_index, "count", (int)self->shard_count));
    }
    int samples = open_rows_file(self, SAMPLES_FILE, O_CREAT | O_EXCL);
    int models = open_rows_file(self, MODELS_FILE, O_CREAT | O_EXCL);
    g_autoptr(GString) rows = g_string_new(nullptr);
    append_csv_header(rows);
    save_rows(self, samples, rows, "samples_bytes");
    append_csv_rows(rows, plan->curves);
    save_rows(self, models, rows, "models_bytes");
    close(models);
    return samples;
}

/* Drops any rows of a group that was not finished. */
static int resume_run(journal *self) {
    int samples = open_rows_file(self, SAMPLES_FILE, 0);
    /* Another writer may have advanced before the lock was taken. */
    json_decref(self->manifest);
    json_decref(read_earlier_manifest(self));
    const json_t *progress = json_object_get(self->manifest, "progress");
    machine stored = machine_from_json(json_object_get(self->manifest, "machine"));
    machine current = machine_detect();
    if (!machine_equal(&stored, &current) ||
        json_get_count(progress, "groups") != self->plan->groups->len) {
        fatal("cannot resume %s: it was started on another machine or build; --repeat starts it "
              "again",
              self->directory);
    }
    if (!has_same_plugins(self->manifest, "plugin_sha256")) {
        fatal("cannot resume %s: a plug-in was rebuilt since (its SHA-256 differs); --repeat "
              "starts it again",
              self->directory);
    }
    if (stored.isa != current.isa) {
        fatal("cannot resume %s: it was started with another ISA; add --isa %s", self->directory,
              stored.isa);
    }
    uint64_t expected = json_get_count(progress, "samples_bytes");
    uint64_t found = (uint64_t)lseek(samples, 0, SEEK_END);
    if (found < expected) {
        fatal("cannot resume %s: %s is truncated (expected %s bytes, found %s)", self->directory,
              SAMPLES_FILE, format_integer(expected).text, format_integer(found).text);
    }
    if (ftruncate(samples, (off_t)expected) != 0) {
        fatal("cannot write in %s: %s", self->directory, g_strerror(errno));
    }
    return samples;
}

/* Signals are blocked until the group is saved. */
static void save_group(journal *self, int samples, const GArray *group) {
    g_autoptr(GString) rows = g_string_new(nullptr);
    FOR_EACH(const sweep_member, member, group) {
        append_csv_rows(rows, member->cases);
    }
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &previous);
    self->groups_done++;
    save_rows(self, samples, rows, "samples_bytes");
    sigprocmask(SIG_SETMASK, &previous, nullptr);
}

static const char *interrupt_message;

static void handle_interrupt(int number) {
    [[maybe_unused]] ssize_t written =
        write(STDERR_FILENO, interrupt_message, strlen(interrupt_message));
    signal(number, SIG_DFL);
    raise(number);
}

static void set_interrupt_handler(void (*handler)(int)) {
    const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (signal(numbers[i], handler) == SIG_IGN) {
            signal(numbers[i], SIG_IGN);
        }
    }
}

void journal_run(journal *self) {
    if (json_is_true(json_object_get(self->manifest, "complete"))) {
        return;
    }
    int samples = self->manifest ? resume_run(self) : start_run(self);
    g_autofree char *quoted = g_shell_quote(self->directory);
    interrupt_message = intern_printf("\nStopped. The finished rows are kept.\n"
                                      "  To continue:  bloomlab bench --resume %s\n"
                                      "  To see them:  bloomlab plot %s\n",
                                      quoted, quoted);
    set_interrupt_handler(handle_interrupt);
    const GPtrArray *groups = self->plan->groups;
    double total_seconds = 0;
    FOR_EACH_POINTER(const GArray, group, groups) {
        total_seconds += estimate_group_seconds(self->plan, group);
    }
    double end_fraction = 0;
    for (size_t i = 0; i < groups->len; i++) {
        double start_fraction = end_fraction;
        end_fraction += estimate_group_seconds(self->plan, groups->pdata[i]) / total_seconds;
        if (i >= self->groups_done) {
            measure_group(self->plan, groups->pdata[i], start_fraction, end_fraction);
            save_group(self, samples, groups->pdata[i]);
        }
    }
    set_interrupt_handler(SIG_DFL);
    progress_clear();
    close(samples);
}

void journal_clear(journal *self) {
    request_free(self->requested);
    sweep_free(self->plan);
    json_decref(self->manifest);
}
