/* The user's workload: what a filter must do, and what the alternatives cost. */
#pragma once

#include "harness/workload/key_file.h"

constexpr uint64_t NO_MEMORY_LIMIT = UINT64_MAX;
constexpr uint64_t MAX_ADVISED_FILTERS = 256;
constexpr uint64_t MAX_ADVISED_KEYS = 1'000'000'000'000;

typedef struct scenario {
    uint64_t keys;
    uint64_t filters; /* that a key is looked up in; keys, memory and costs are those of one */
    double hit_rate;
    double saved_ns; /* the lookup that a filter saves by answering "absent" */
    double byte_ns;  /* paid once for each byte of the table, as when it is sent to a peer */
    double lookups_per_add;
    uint64_t memory;     /* bytes */
    double bits_per_key; /* if not 0, the limit on memory follows the keys at this rate */
    double max_fpr;
    uint64_t batch; /* keys per call; 1 means the single calls */
    key_kind key_kind;
    const char *sample_path; /* for KEYS_FILE */
    key_format sample_format;
    bool whole_set; /* that file is the whole set, not a sample */
    bool is_static;
    bool grows;
    bool removes;
    bool forgets; /* only the last `keys` adds must be found, and any removal is of older ones */
} scenario;

#define SCENARIO_NO_LIMITS .memory = NO_MEMORY_LIMIT, .max_fpr = 1

/* The same workload with this many keys. */
scenario scenario_resize(scenario needs, uint64_t keys);

typedef struct advice_preset {
    const char *name;
    const char *situation;
    const char *false_positive; /* what one does there */
    const char *authority;      /* the source of truth behind the filter */
    scenario needs;
} advice_preset;

/* An unknown name is fatal. */
const advice_preset *parse_advice_preset(const char *name);

typedef struct key_type {
    const char *name; /* as in --key-type */
    const char *meaning;
    key_kind kind;
} key_type;

/* An unknown name is fatal. */
const key_type *parse_key_type(const char *name);
/* For the kind of a key type. */
const key_type *get_key_type(key_kind kind);
