/* The commands on filter files. Errors are fatal, and a file is saved only if all else succeeded.
 */
#pragma once

#include "harness/filter_commands/filter_file.h"

/* If config.capacity is 0, the filter is sized for the distinct keys or, if the variant stores
 * duplicates, for all lines. */
void build_filter_file(const char *path, key_input keys, bl_config config);
/* `target_fpr` is required for a format that stores none, and must be 0 for the others. */
void add_to_filter_file(const char *path, key_input keys, double target_fpr);
void merge_filter_files(const char *path, const GPtrArray *input_paths, double target_fpr);
void remove_from_filter_file(const char *path, key_input keys);

typedef struct query_options {
    bool invert;               /* match the keys that are absent */
    bool count_only;           /* print no lines */
    const file_format *format; /* the only format to accept, or NULL */
} query_options;

/* Prints the lines that match, and returns their number. */
uint64_t query_filter_file(const char *path, key_input keys, query_options options);

typedef struct dedup_options {
    double fpr;
    uint64_t capacity; /* of a new filter, before it first grows; 0 for the default */
    uint64_t window;   /* the number of lines to remember, or 0 for all */
    uint64_t seed;
    bool has_seed;             /* otherwise a state keeps its own */
    bool invert;               /* print the repeats */
    const char *state_path;    /* a filter file to resume from and to save, or NULL */
    double checkpoint_seconds; /* from one save to the next; may be infinite */
} dedup_options;

/* Prints the first line with each key. The state is saved only when every line was delivered. */
void dedup_lines(key_input keys, dedup_options options);
