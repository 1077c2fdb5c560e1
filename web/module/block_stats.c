/* The fill and the false-positive count of each block of a table. */
#include "web/module/lab.h"

#include <stdlib.h>

static constexpr size_t MAX_BLOCKS = 64;
static constexpr uint64_t PROBES = 1'000'000;

typedef struct lab_block {
    double fill, false_positives;
} lab_block;

typedef struct lab_block_stats {
    double count, probes;
    double top_quartile_fraction; /* of the false positives */
    lab_block blocks[MAX_BLOCKS]; /* in ascending order of fill */
} lab_block_stats;

static int compare_fill(const void *left, const void *right) {
    double a = ((const lab_block *)left)->fill;
    double b = ((const lab_block *)right)->fill;
    return (a > b) - (a < b);
}

static void count_bits(const bl_filter *filter, size_t block_bits, lab_block *blocks) {
    const uint8_t *table = bl_table_bytes(filter);
    for (size_t i = 0; i < bl_bytes(filter); i++) {
        blocks[i * 8 / block_bits].fill += __builtin_popcount(table[i]) / (double)block_bits;
    }
}

/* A false positive counts for the block of its first probe. */
static void count_false_positives(const bl_filter *filter, size_t block_bits, lab_block *blocks) {
    for (uint64_t key = LAB_FIRST_ABSENT_KEY; key < LAB_FIRST_ABSENT_KEY + PROBES; key++) {
        uint64_t positions[BL_MAX_POSITIONS];
        if (bl_contains_u64(filter, key) && bl_positions(filter, &key, sizeof key, positions) > 0) {
            blocks[positions[0] / block_bits].false_positives++;
        }
    }
}

LAB_EXPORT(const lab_block_stats *, lab_measure_blocks, const char *spec, double bits, double keys,
           size_t block_bits) {
    static lab_block_stats stats;
    size_t count = (size_t)bits / block_bits;
    if (count > MAX_BLOCKS || (size_t)bits % block_bits != 0) {
        return nullptr;
    }
    bl_filter *filter = lab_build_filter(
        (bl_config){.variant = spec, .bits = (uint64_t)bits, .capacity = (uint64_t)keys});
    if (filter == nullptr) {
        return nullptr;
    }
    stats = (lab_block_stats){.count = (double)count, .probes = (double)PROBES};
    count_bits(filter, block_bits, stats.blocks);
    count_false_positives(filter, block_bits, stats.blocks);
    bl_free(filter);

    qsort(stats.blocks, count, sizeof(lab_block), compare_fill);
    double total = 0;
    double top_quartile = 0;
    for (size_t i = 0; i < count; i++) {
        total += stats.blocks[i].false_positives;
        top_quartile += i >= count - (count / 4) ? stats.blocks[i].false_positives : 0;
    }
    stats.top_quartile_fraction = total > 0 ? top_quartile / total : 0;
    return &stats;
}
