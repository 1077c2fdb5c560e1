/* What the library's tests share. */
#pragma once

#include "harness/util/random.h"
#include "tests/support/unit.h"

#include <bloomlab.h>

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define assert_ok(call) assert_int_equal(call, BL_OK)
#define FOR_EACH_ISA(isa)                                                                          \
    for (bl_isa isa = BL_ISA_SCALAR; (isa) < BL_ISA_END; (isa)++)                                  \
        if (bl_isa_available(isa))

/* Absent keys come from this index on, so they never meet the members of the same seed. */
constexpr uint64_t FIRST_ABSENT = UINT64_C(1) << 60;

static inline bl_filter *create_filter(bl_config config) {
    bl_filter *filter = nullptr;
    if (bl_create(&config, &filter) != BL_OK) {
        fail_msg("%s", bl_last_error());
    }
    return filter;
}

static inline bl_info plan_filter(bl_config config) {
    bl_info info;
    if (bl_plan(&config, &info) != BL_OK) {
        fail_msg("%s", bl_last_error());
    }
    return info;
}

static inline bl_health_report get_health(const bl_filter *filter) {
    bl_health_report report;
    assert_ok(bl_health(filter, &report));
    return report;
}

static inline uint64_t *make_random_keys(uint64_t seed, size_t count) {
    uint64_t *keys = malloc((count + 1) * sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        keys[i] = get_random_word(seed, i);
    }
    return keys;
}

static inline uint64_t count_found(const bl_filter *filter, const uint64_t *keys, size_t count) {
    uint8_t found[4096];
    uint64_t total = 0;
    for (size_t first = 0; first < count; first += sizeof found) {
        size_t length = count - first < sizeof found ? count - first : sizeof found;
        bl_contains_many_u64(filter, keys + first, length, found);
        for (size_t i = 0; i < length; i++) {
            total += found[i];
        }
    }
    return total;
}

/* Adds, or looks up, the seed's random words from `first` on, without holding them all. */
static inline uint64_t stream_keys(bl_filter *filter, uint64_t seed, uint64_t first, uint64_t count,
                                   bool add) {
    uint64_t keys[4096];
    uint64_t found = 0;
    for (uint64_t done = 0; done < count; done += COUNT_OF(keys)) {
        size_t length = count - done < COUNT_OF(keys) ? (size_t)(count - done) : COUNT_OF(keys);
        for (size_t i = 0; i < length; i++) {
            keys[i] = get_random_word(seed, first + done + i);
        }
        if (add) {
            assert_ok(bl_add_many_u64(filter, keys, length, nullptr));
        } else {
            found += count_found(filter, keys, length);
        }
    }
    return found;
}

static inline void add_random(bl_filter *filter, uint64_t seed, uint64_t count) {
    stream_keys(filter, seed, 0, count, true);
}

static inline double count_false_positives(bl_filter *filter, uint64_t seed, uint64_t probes) {
    return (double)stream_keys(filter, seed, FIRST_ABSENT, probes, false);
}

/* Five standard deviations: a correct filter fails one such check in two million. */
constexpr double SIGMAS = 5;

/* False positives in several filters of one plan, each asked `probes` absent keys. */
typedef struct pooled_hits {
    double filter_count;
    double sum;
    double sum_of_squares;
} pooled_hits;

static inline void pool_hits(pooled_hits *pool, double hits) {
    pool->filter_count++;
    pool->sum += hits;
    pool->sum_of_squares += hits * hits;
}

/* The error comes from the filters' spread, which includes how each one's keys happened to fall. It
 * is capped by what sound tables of `key_count` keys can have, or broken ones would excuse
 * themselves. The widest layouts here have a squared coefficient of variation near 130 / keys. */
static inline bool is_on_model(pooled_hits pool, double expected_each, uint64_t key_count) {
    const double expected = expected_each * pool.filter_count;
    const double max_variance =
        expected + (expected * expected_each * fmin(3, 200 / (double)key_count));
    const double spread = pool.sum_of_squares - (pool.sum * pool.sum / pool.filter_count);
    const double variance = fmax(expected, fmin(spread, max_variance));
    return fabs(pool.sum - expected) <= (SIGMAS * sqrt(variance)) + 1;
}

static inline void assert_on_model(bl_config config, int seeds, uint64_t probes) {
    const bl_info info = plan_filter(config);
    pooled_hits pool = {};
    for (int seed = 0; seed < seeds; seed++) {
        bl_filter *filter = nullptr;
        if (info.can_add) {
            assert_ok(bl_create_from_plan(&info, &filter));
            add_random(filter, get_random_word(1, seed), config.capacity);
        } else {
            uint64_t *keys = make_random_keys(get_random_word(1, seed), config.capacity);
            assert_ok(bl_build_u64(&config, keys, config.capacity, &filter));
            free(keys);
        }
        pool_hits(&pool, count_false_positives(filter, get_random_word(1, seed), probes));
        bl_free(filter);
    }
    if (!is_on_model(pool, info.model_fpr * (double)probes, config.capacity)) {
        fail_msg("%s with %zu keys: %.0f false positives, expected %.1f", info.spec,
                 (size_t)config.capacity, pool.sum, info.model_fpr * (double)probes * seeds);
    }
}

static inline void assert_same_table(const bl_filter *a, const bl_filter *b) {
    assert_int_equal(bl_bytes(a), bl_bytes(b));
    assert_true(memcmp(bl_table_bytes(a), bl_table_bytes(b), bl_bytes(a)) == 0);
}
