/* The key generator. A source is an indexed sequence of distinct keys that are generated on demand,
 * so disjoint ranges share no key and a billion keys need no memory. */
#pragma once

#include "harness/util/random.h"
#include "harness/workload/workload.h"

#include <bloomlab.h>
#include <glib.h>

typedef enum key_kind : int {
    KEYS_RANDOM,     /* 64-bit integers */
    KEYS_SEQUENTIAL, /* 0, 1, 2, ... */
    KEYS_MULTIPLES,  /* 0, 1000, 2000, ... */
    KEYS_HASHES,     /* random, passed as precomputed hashes */
    KEYS_DECIMAL,    /* "0", "1", "2", ... */
    KEYS_WORDS,      /* random strings of 6 to 14 bytes */
    KEYS_URLS,       /* 30 to 100 bytes */
    KEYS_PREFIXED,   /* URLs that differ only in a number after one long prefix */
    KEYS_DIGESTS,    /* 32 random bytes */
    KEYS_FILE,       /* stored in key_source.lines */
    KEY_KIND_COUNT,
} key_kind;

typedef struct key_kind_info {
    const char *name;  /* in options and files */
    const char *title; /* in tables and plots */
    bl_key_type type;
} key_kind_info;

extern const key_kind_info key_kinds[KEY_KIND_COUNT];

/* Any kind but KEYS_FILE. An unknown name is fatal. */
key_kind parse_key_kind(const char *option, const char *text);

/* A generated source has this many keys, of which a filter may hold up to MAX_MEASURED_KEYS. */
constexpr uint64_t GENERATED_KEYS = UINT64_C(1) << 36;
constexpr uint64_t MAX_MEASURED_KEYS = 10'000'000'000;

/* Copied by value. */
typedef struct key_source {
    key_kind kind;
    uint64_t seed;
    uint64_t count;
    uint64_t max_members; /* keys that a filter may hold */
    bl_key *lines;        /* KEYS_FILE: the members, then the absent keys; see key_file.h */
    /* The queries to replay, if any, follow in `lines` from index `count`. */
    uint64_t query_count;
    uint8_t *query_is_member;
} key_source;

key_source make_key_source(key_kind kind, uint64_t seed);

typedef struct key_range {
    uint64_t first, count;
} key_range;

/* The keys that are certainly absent from filters that hold only indexes below `end`. */
key_range get_absent_range(const key_source *source, uint64_t end);

/* Storage for keys, which grows as needed. Start from {}. Each use invalidates the earlier keys. */
typedef struct key_buffer {
    void *items;
    char *text;
    size_t item_bytes, text_bytes;
} key_buffer;

void key_buffer_clear(key_buffer *buffer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(key_buffer, key_buffer_clear)

/* Strings are contiguous in the buffer. */
bl_keys generate_key_range(key_buffer *buffer, const key_source *source, key_range range);
bl_keys generate_indexed_keys(key_buffer *buffer, const key_source *source, const uint64_t *indexes,
                              size_t count);

/* Draws members at work.hit_rate and otherwise absent keys. Uniform lookups cover the table, and a
 * branch predictor cannot learn them. With work.zipf, the first keys of each range are the most
 * popular, and there are no more absent keys than members. */
void draw_lookup_indexes(key_range members, key_range absent, workload work, uint64_t seed,
                         uint64_t *indexes, size_t count);
