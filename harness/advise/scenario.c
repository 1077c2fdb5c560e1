#include "harness/advise/scenario.h"
#include "harness/util/numbers.h"

#include <math.h>

constexpr double MICROSECOND = 1e3;
constexpr double MILLISECOND = 1e6;

static const advice_preset advice_presets[] = {
    {
        .name = "lsm",
        .situation = "A storage engine such as Cassandra, Bigtable, HBase or RocksDB keeps a "
                     "filter for each immutable table. A read tries about 20 tables to find its "
                     "key in one, and each try that passes the filter reads a block from an SSD.",
        .false_positive = "costs one needless block read",
        .authority = "the table itself",
        .needs = {.keys = 1'000'000,
                  .filters = 20,
                  .hit_rate = 0.05,
                  .saved_ns = 100 * MICROSECOND,
                  .lookups_per_add = 20,
                  .bits_per_key = 10,
                  .max_fpr = 1,
                  .batch = 1,
                  .key_kind = KEYS_WORDS,
                  .is_static = true},
    },
    {
        .name = "join",
        .situation = "A query engine builds a filter from the small side of a hash join, and runs "
                     "the large side through it in vectors. A row that passes probes a hash table "
                     "that does not fit in cache.",
        .false_positive = "costs one needless probe of the hash table",
        .authority = "the join's comparison of keys",
        .needs = {SCENARIO_NO_LIMITS, .keys = 1'000'000, .hit_rate = 0.1, .saved_ns = 30,
                  .lookups_per_add = 10, .batch = 1024, .key_kind = KEYS_RANDOM, .is_static = true},
    },
    {
        .name = "crawler",
        .situation = "A crawler asks whether it has met each link of a page before. Most links "
                     "are known, the set never stops growing, and a link that passes the filter "
                     "is looked up in a store on disk.",
        .false_positive = "costs one needless lookup; with no store behind the filter, it is a "
                          "page that is never fetched",
        .authority = "the store of known URLs",
        .needs = {.memory = NO_MEMORY_LIMIT,
                  .max_fpr = 0.001,
                  .keys = 10'000'000,
                  .hit_rate = 0.8,
                  .saved_ns = 200 * MICROSECOND,
                  .lookups_per_add = 5,
                  .batch = 64,
                  .key_kind = KEYS_URLS,
                  .grows = true},
    },
    {
        .name = "events",
        .situation = "A consumer drops events that were delivered twice. Each ID is looked up "
                     "once, added, and removed or forgotten as it ages. An ID that passes the "
                     "filter is checked in an exact store across the network.",
        .false_positive = "costs one needless check; dropping an event on the filter's word "
                          "alone would lose it",
        .authority = "the exact store",
        .needs = {SCENARIO_NO_LIMITS, .keys = 10'000'000, .hit_rate = 0.01,
                  .saved_ns = 500 * MICROSECOND, .lookups_per_add = 1, .batch = 256,
                  .key_kind = KEYS_RANDOM, .removes = true, .forgets = true},
    },
    {
        .name = "cdn",
        .situation = "An edge server caches an object only on its second request, which spares "
                     "the disk the many objects that nobody asks for again. The filter holds the "
                     "URLs of one period, and is then replaced or forgets them. A URL that passes "
                     "is written to disk.",
        .false_positive = "caches one object on its first request",
        .authority = "the cache's own index",
        .needs = {SCENARIO_NO_LIMITS, .keys = 5'000'000, .hit_rate = 0.25,
                  .saved_ns = 1 * MILLISECOND, .lookups_per_add = 1.33, .batch = 1,
                  .key_kind = KEYS_URLS, .forgets = true},
    },
    {
        .name = "blocklist",
        .situation = "A client holds a summary of a list of harmful URLs, as in Safe Browsing, "
                     "and downloads a new one when the list changes. Few visits are to a listed "
                     "URL. One that passes the filter waits for the server's verdict.",
        .false_positive = "delays a harmless page, and tells the server something about it",
        .authority = "the server's list (and a URL that it lacks is unlisted, not safe)",
        .needs = {.keys = 2'000'000,
                  .hit_rate = 0.0001,
                  .saved_ns = 50 * MILLISECOND,
                  .lookups_per_add = 1,
                  .bits_per_key = 20,
                  .max_fpr = 1,
                  .batch = 1,
                  .key_kind = KEYS_URLS,
                  .is_static = true},
    },
    {
        .name = "usernames",
        .situation = "A sign-up form says whether a name is free as it is typed. New names are "
                     "added as people register, and a name that passes the filter is looked up "
                     "in the database.",
        .false_positive = "costs one needless query",
        .authority = "the database's unique constraint (two people can race for a free name)",
        .needs = {SCENARIO_NO_LIMITS, .keys = 10'000'000, .hit_rate = 0.3,
                  .saved_ns = 1 * MILLISECOND, .lookups_per_add = 10, .batch = 1,
                  .key_kind = KEYS_WORDS},
    },
    {
        .name = "sync",
        .situation = "A node sends a peer a summary of the content hashes that it holds, so that "
                     "the peer asks only for what is likely to be there. Bytes are the cost: at "
                     "100 Mbit/s each takes 80 ns, and a request with its reply is 200 of them.",
        .false_positive = "wastes one request",
        .authority = "the node's reply",
        .needs = {SCENARIO_NO_LIMITS, .keys = 1'000'000, .hit_rate = 0.02, .saved_ns = 200 * 80,
                  .byte_ns = 80, .lookups_per_add = 1, .batch = 1024, .key_kind = KEYS_HASHES,
                  .is_static = true},
    },
};

const advice_preset *parse_advice_preset(const char *name) {
    return &advice_presets[parse_choice("--preset", name, CHOICES(advice_presets))];
}

scenario scenario_resize(scenario needs, uint64_t keys) {
    needs.keys = keys;
    needs.filters = needs.filters > 0 ? needs.filters : 1;
    if (needs.bits_per_key > 0) {
        needs.memory = (uint64_t)ceil(needs.bits_per_key * (double)keys / 8);
    }
    return needs;
}

static const key_type key_types[] = {
    {.name = "u64", .meaning = "64-bit integers", .kind = KEYS_RANDOM},
    {.name = "hash", .meaning = "precomputed 64-bit hashes", .kind = KEYS_HASHES},
    {.name = "string", .meaning = "strings of about 10 bytes", .kind = KEYS_WORDS},
    {.name = "url", .meaning = "strings of 30 to 100 bytes", .kind = KEYS_URLS},
};

const key_type *parse_key_type(const char *name) {
    return &key_types[parse_choice("--key-type", name, CHOICES(key_types))];
}

const key_type *get_key_type(key_kind kind) {
    const key_type *type = key_types;
    while (type->kind != kind) {
        type++;
    }
    return type;
}
