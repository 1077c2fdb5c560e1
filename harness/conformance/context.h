/* One setting of a filter on one ISA, and the assertions that the rules make about it. */
#pragma once

#include "harness/measure/calls.h"

#include <bloomlab/variant.h>

constexpr uint64_t FPR_RULE_KEYS = 10'000;

/* Enough for the longest batch under test, and for several of the kernels' chunks. */
constexpr size_t RULE_MEMBER_COUNT = 1400;
constexpr size_t RULE_KEY_COUNT = 2 * RULE_MEMBER_COUNT;

/* Distinct keys of each type, members first. They start with the edge cases: 0, 2^64 - 1, the
 * empty string, and each length up to 65. Strings lie at every alignment. */
typedef struct key_pool {
    uint64_t words[RULE_KEY_COUNT];
    bl_key strings[RULE_KEY_COUNT];
    uint8_t text[2 * RULE_KEY_COUNT];
} key_pool;

void key_pool_init(key_pool *pool, uint64_t seed);

typedef struct rule_context {
    bl_config config;
    bl_info info;
    bl_keys keys;    /* RULE_KEY_COUNT of one type */
    bl_keys members; /* the first of them */
    uint64_t digest; /* of all that the rules have recorded */
    char failure[256];
} rule_context;

/* The calls below that return a bool or a filter give false or a null pointer once they have set
 * `failure`, so a rule is a chain of &&. */

[[gnu::format(printf, 2, 3)]] bool fail_rule(rule_context *self, const char *format, ...);
bool expect_ok(rule_context *self, const char *action, bl_status status);

bl_filter *create_filter(rule_context *self);
bl_filter *build_filter(rule_context *self, bl_keys keys);

void free_scoped_filter(bl_filter **filter);
#define SCOPED_FILTER [[gnu::cleanup(free_scoped_filter)]] bl_filter *

/* The answer of a single call for key i. */
bool contains_one(const bl_filter *filter, bl_keys keys, size_t i);

/* Every key is found, by a batch call and by single calls. */
bool expect_found(rule_context *self, const bl_filter *filter, bl_keys keys);

/* A digest of the filter's answers to self->keys and, for a built-in, of its saved bytes. */
uint64_t compute_digest(const rule_context *self, const bl_filter *filter);

/* Adds the filter to self->digest, by which ISAs and CPUs are compared. Returns true. */
bool record_digest(rule_context *self, const bl_filter *filter);

/* An exact rule: one that holds for every key, with no statistics. */
typedef struct conformance_rule {
    const char *name;
    bool (*check)(rule_context *self); /* also true for a filter without the capability */
} conformance_rule;

/* Ends with a zeroed entry. */
extern const conformance_rule conformance_rules[];
