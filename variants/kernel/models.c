#include "variants/kernel/models.h"

#include <bloomlab.h>

#include <math.h>

double bl_get_expected_fill(double cells, double insertions) {
    return insertions == 0 ? 0 : -expm1(insertions * log1p(-1 / cells));
}

double bl_estimate_keys(double fill, double per_key) {
    if (fill >= 1) {
        return INFINITY;
    }
    return fill == 0 ? 0 : log1p(-fill) / log1p(-per_key);
}

double bl_get_expected_probes(double fill, size_t probes) {
    return fill >= 1 ? (double)probes : (1 - pow(fill, (double)probes)) / (1 - fill);
}

/* One block or small filter, followed step by step. Every term is positive, so no digits are lost
 * as they are in the closed form, whose signs alternate. */
typedef struct {
    size_t probes;
    size_t insertions;                /* in each step */
    double hit[BL_MAX_POSITIONS + 1]; /* the chance that an insertion hits one of j given cells */
    double distinct[BL_MAX_POSITIONS + 1]; /* that a lookup's probes fall on j different cells */
    double covered[BL_MAX_POSITIONS + 1];  /* that j given cells are all set */
} occupancy;

static void set_insertions(occupancy *state, double cells, size_t insertions) {
    state->insertions = insertions;
    for (size_t j = 1; j <= state->probes; j++) {
        state->hit[j] = fmin(1, (double)j / cells);
    }
}

static occupancy make_occupancy(uint64_t cells, size_t probes) {
    occupancy state = {.probes = probes, .distinct = {1}, .covered = {1}};
    set_insertions(&state, (double)cells, probes);
    for (size_t probe = 1; probe <= probes; probe++) {
        for (size_t j = probe; j > 0; j--) {
            state.distinct[j] = (state.distinct[j] * state.hit[j]) +
                                (state.distinct[j - 1] * (1 - state.hit[j - 1]));
        }
        state.distinct[0] = 0;
    }
    return state;
}

/* Takes a step, and returns the rate after it. */
static double add_to_occupancy(void *context) {
    occupancy *state = context;
    for (size_t probe = 0; probe < state->insertions; probe++) {
        for (size_t j = state->probes; j > 0; j--) {
            state->covered[j] += state->hit[j] * (state->covered[j - 1] - state->covered[j]);
        }
    }
    double rate = 0;
    for (size_t j = 1; j <= state->probes; j++) {
        rate += state->distinct[j] * state->covered[j];
    }
    return rate;
}

static double get_fill_variance(double cells, double insertions) {
    const double fill = bl_get_expected_fill(cells, insertions);
    const double empty = 1 - fill;
    return fmax(0, empty * (fill - (insertions / cells * empty)) / cells);
}

/* The k-th moment of the fill, from its mean and variance. The error falls as 1 / keys^2. */
static double get_large_bloom_fpr(double cells, double insertions, double probes) {
    double fill = bl_get_expected_fill(cells, insertions);
    double variance = get_fill_variance(cells, insertions);
    return fmin(1, pow(fill, probes) * exp(probes * (probes - 1) / 2 * variance / (fill * fill)));
}

/* The mean of a block's rate over its binomial load. `add_key` gives the rate at 1, 2, ... keys. */
static double average_over_loads(double blocks, uint64_t keys, double (*add_key)(void *),
                                 void *block) {
    constexpr double negligible = 1e-9;
    const double mean = (double)keys / blocks;
    const double odds = 1 / (blocks - 1);
    double log_chance = (double)keys * log1p(-1 / blocks);
    double chance_below = exp(log_chance);
    double sum = 0;
    for (uint64_t load = 1; load <= keys; load++) {
        double rate = add_key(block);
        if (rate > 1 - negligible) {
            return sum + (1 - chance_below);
        }
        if (blocks <= 1) {
            sum = load == keys ? rate : 0;
            continue;
        }
        log_chance += log((double)(keys - load + 1) / (double)load * odds);
        double chance = exp(log_chance);
        chance_below += chance;
        sum += chance * rate;
        if ((double)load > mean && chance <= negligible * sum) {
            break;
        }
    }
    return sum;
}

double bl_get_bloom_fpr(uint64_t cells, uint64_t keys, size_t probes) {
    constexpr uint64_t max_exact_keys = 128;
    if (keys > max_exact_keys) {
        return get_large_bloom_fpr((double)cells, (double)keys * (double)probes, (double)probes);
    }
    /* A lookup reads at most `probes` cells, so only the insertions that land on those are
     * followed. */
    const double watched = fmin((double)probes, (double)cells);
    occupancy state = make_occupancy(cells, probes);
    set_insertions(&state, watched, 1);
    return average_over_loads((double)cells / watched, keys * probes, add_to_occupancy, &state);
}

double bl_get_blocked_fpr(uint64_t blocks, uint64_t block_bits, uint64_t keys, size_t probes) {
    occupancy block = make_occupancy(block_bits, probes);
    return average_over_loads((double)blocks, keys, add_to_occupancy, &block);
}

typedef struct {
    double per_bit, fill;
    size_t words;
} split_block;

static double add_to_split_block(void *context) {
    split_block *block = context;
    block->fill += (1 - block->fill) * block->per_bit;
    return pow(block->fill, (double)block->words);
}

double bl_get_split_block_fpr(double blocks, uint64_t word_bits, uint64_t keys, size_t words) {
    split_block block = {.per_bit = 1 / (double)word_bits, .words = words};
    return average_over_loads(blocks, keys, add_to_split_block, &block);
}

/* The probability that the mean fill of `parts` arrays exceeds `max_fill`, by the normal law. */
static double get_fill_tail(double parts, double cells, double insertions, double max_fill) {
    if (fmin(1, insertions / cells) <= max_fill) {
        return 0;
    }
    const double excess = max_fill - bl_get_expected_fill(cells, insertions);
    return erfc(excess / sqrt(2 * get_fill_variance(cells, insertions) / parts)) / 2;
}

double bl_get_bloom_overshoot(uint64_t cells, uint64_t keys, size_t probes, double max_fpr) {
    return get_fill_tail(1, (double)cells, (double)keys * (double)probes,
                         pow(max_fpr, 1 / (double)probes));
}

typedef struct {
    bl_block_model table;
    double max_fill;
    double load;
} block_tail;

static double add_to_block_tail(void *context) {
    block_tail *block = context;
    block->load++;
    return get_fill_tail(block->table.parts, block->table.part_bits,
                         block->load * block->table.probes, block->max_fill);
}

double bl_get_block_overshoot(bl_block_model table, uint64_t keys, double max_fpr) {
    /* The other blocks bring a quarter of max_fpr on average. This allows them half. */
    const double max_block_fpr = max_fpr * (1 + ((table.blocks - 1) / 2));
    if (max_block_fpr >= 1) {
        return 0;
    }
    block_tail block = {.table = table,
                        .max_fill = pow(max_block_fpr, 1 / (table.parts * table.probes))};
    return table.blocks * average_over_loads(table.blocks, keys, add_to_block_tail, &block);
}

/* An absent key passes if a member has its fingerprint and starts in either of its cells. One key
 * in `cells` has only one. */
double bl_get_two_choice_fpr(double cells, double fingerprints, double keys) {
    const double per_cell = 1 / (cells * fingerprints);
    const double in_one = -expm1(keys * log1p(-per_cell));
    const double in_two = -expm1(keys * log1p(-2 * per_cell));
    return (in_one / cells) + (in_two * (1 - (1 / cells)));
}

double bl_get_expected_lines(uint64_t width) {
    const uint64_t alignment = width & -width;
    return 1 + ((double)(width - alignment) / 512);
}
