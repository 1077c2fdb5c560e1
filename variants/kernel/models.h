/* False-positive arithmetic that several variants share. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The expected fraction of `cells` that `insertions` independent probes hit. */
double bl_get_expected_fill(double cells, double insertions);

/* The keys that would leave this fraction of cells set, if each sets a cell with chance `per_key`.
 */
double bl_estimate_keys(double fill, double per_key);

/* The exact rate of a Bloom filter with independent probes. The textbook (1 - e^(-kn/m))^k is
 * its limit for large m, and is too low for small filters and for blocks. */
double bl_get_bloom_fpr(uint64_t cells, uint64_t keys, size_t probes);

/* Probes that a lookup for an absent key makes before it meets a zero. */
double bl_get_expected_probes(double fill, size_t probes);

/* Each of `blocks` blocks is a small Bloom filter, and gets a binomial number of keys. */
double bl_get_blocked_fpr(uint64_t blocks, uint64_t block_bits, uint64_t keys, size_t probes);

/* The same where a key sets one bit in each word of its block. */
double bl_get_split_block_fpr(double blocks, uint64_t word_bits, uint64_t keys, size_t words);

/* The probability that one such Bloom filter's own FPR exceeds `max_fpr`. */
double bl_get_bloom_overshoot(uint64_t cells, uint64_t keys, size_t probes, double max_fpr);

/* Blocks of `parts` equal parts, in each of which a key makes `probes` probes. */
typedef struct bl_block_model {
    double blocks;
    double parts;
    double part_bits;
    double probes;
} bl_block_model;

/* The same for a table of blocks, which passes `max_fpr` where one block is loaded far more than
 * the others. It assumes that the table's mean FPR is at most max_fpr / BL_MAX_FPR_RATIO. */
double bl_get_block_overshoot(bl_block_model table, uint64_t keys, double max_fpr);

/* Each key has one of `fingerprints` values, in one of two of `cells` cells. */
double bl_get_two_choice_fpr(double cells, double fingerprints, double keys);

/* The cache lines that a cell of `width` bits lies in, on average, in a packed array of them. */
double bl_get_expected_lines(uint64_t width);
