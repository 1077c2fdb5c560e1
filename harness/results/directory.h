/* The directories of a run, and its manifest, run.json. Failures are fatal. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Raised when the meaning of a stored field changes. Adding a field does not raise it. */
constexpr int RESULT_SCHEMA = 1;

constexpr char MANIFEST_FILE[] = "run.json";
constexpr char SHARD_PREFIX[] = "shard-"; /* of the directories into which a sweep is split */

/* Creates results/<date>-<time>-<label> or, if it is not null, `path`, and returns its interned
 * name. It never takes a directory that contains a run, even in a race. */
const char *create_run_directory(const char *path, const char *label);

bool directory_contains_run(const char *directory);

/* Interned. results/NAME has plots/NAME; any other DIRECTORY has DIRECTORY/plots. */
const char *get_plot_directory(const char *run_directory);

/* The fields that every manifest has: schema, kind ("bench", ...), command, started and machine. */
json_t *manifest_new(const char *kind);

/* Writing is atomic; reading refuses a later schema. */
void manifest_write(const char *directory, const json_t *manifest);
json_t *manifest_read(const char *directory);
