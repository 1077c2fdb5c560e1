/* Key sources that are based on a user's file with one key on each line. */
#pragma once

#include "harness/input/lines.h"
#include "harness/workload/keys.h"

typedef struct line_counts {
    uint64_t lines, repeats;
    uint64_t members; /* in a file of absent keys: those that are in the key file too */
} line_counts;

typedef struct key_file {
    key_source source;
    GStringChunk *text; /* behind source.lines */
    line_counts counts, absent_counts;
    char *sha256; /* of the distinct keys, to recognise them when a run is repeated */
} key_file;

/* Counts repeats once and shuffles by the seed. Without `absent_path`, half of the keys are held
 * out as the absent ones. An unreadable file, or one with too few keys, is fatal. */
key_file *key_file_read(const char *path, const char *absent_path, key_format format,
                        uint64_t seed);

/* The same with a file of queries in place of the absent keys. Its lines are also kept in order,
 * with their repeats, and may all be members. */
key_file *key_file_read_with_queries(const char *path, const char *queries_path, key_format format,
                                     uint64_t seed);

/* Random keys with the lengths of the file's keys. Hashing time depends only on length, so a short
 * sample serves for timing a large set. A `*key_count` of 0 becomes the file's distinct keys. */
key_file *key_file_imitate(const char *path, key_format format, uint64_t *key_count, uint64_t seed);

void key_file_free(key_file *self);
