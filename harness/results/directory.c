#include "harness/results/directory.h"

#include "harness/results/machine.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/json.h"
#include "harness/util/system.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const char *get_manifest_path(const char *directory) {
    return intern_printf("%s/%s", directory, MANIFEST_FILE);
}

/* Creating the manifest reserves the directory. False if it exists. */
static bool reserve_directory(const char *directory) {
    make_directory(directory);
    int file = open(get_manifest_path(directory), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 && errno != EEXIST) {
        fatal("cannot write in the directory %s: %s", directory, g_strerror(errno));
    }
    return file >= 0 && close(file) == 0;
}

const char *create_run_directory(const char *path, const char *label) {
    if (path) {
        if (!reserve_directory(path)) {
            fatal("%s already contains a run; name another directory", path);
        }
        return g_intern_string(path);
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *timestamp = g_date_time_format(now, "%Y%m%d-%H%M%S");
    path = intern_printf("results/%s-%s", timestamp, label);
    for (int attempt = 2; !reserve_directory(path); attempt++) {
        path = intern_printf("results/%s-%s-%d", timestamp, label, attempt);
    }
    return path;
}

bool directory_contains_run(const char *directory) {
    return g_file_test(get_manifest_path(directory), G_FILE_TEST_EXISTS);
}

const char *get_plot_directory(const char *run_directory) {
    g_autofree char *path = g_canonicalize_filename(run_directory, nullptr);
    g_autofree char *results = g_canonicalize_filename("results", nullptr);
    bool is_in_results = g_str_has_prefix(path, results) && path[strlen(results)] == '/';
    g_autofree char *plots = is_in_results
                                 ? g_build_filename("plots", path + strlen(results), nullptr)
                                 : g_build_filename(run_directory, "plots", nullptr);
    return g_intern_string(plots);
}

static json_t *read_command_line(void) {
    json_t *arguments = json_pack("[s]", "bloomlab");
    g_autofree char *text = nullptr;
    size_t length = 0;
    if (g_file_get_contents("/proc/self/cmdline", &text, &length, nullptr)) {
        for (size_t i = strlen(text) + 1; i < length; i += strlen(text + i) + 1) {
            json_array_append_new(arguments, json_new_text(text + i));
        }
    }
    return arguments;
}

json_t *manifest_new(const char *kind) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *started = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    machine host = machine_detect();
    return json_pack("{si ss so ss so}", "schema", RESULT_SCHEMA, "kind", kind, "command",
                     read_command_line(), "started", started, "machine", machine_to_json(&host));
}

void manifest_write(const char *directory, const json_t *manifest) {
    g_autofree char *json = json_dumps(manifest, JSON_INDENT(2));
    g_autofree char *text = g_strconcat(json, "\n", nullptr);
    write_file(get_manifest_path(directory), text);
}

json_t *manifest_read(const char *directory) {
    const char *path = get_manifest_path(directory);
    json_error_t error;
    json_t *manifest = json_load_file(path, 0, &error);
    if (!manifest) {
        fatal("%s is not a run: %s: %s", directory, MANIFEST_FILE, error.text);
    }
    json_int_t schema = json_integer_value(json_object_get(manifest, "schema"));
    if (schema < 1) {
        fatal("%s is not from bloomlab: it has no field 'schema'", path);
    }
    if (schema > RESULT_SCHEMA) {
        fatal("%s has schema %lld, which needs a later release of bloomlab", path, schema);
    }
    return manifest;
}
