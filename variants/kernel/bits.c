#include "variants/kernel/bits.h"

#include "variants/kernel/vector.h"

#include <math.h>

void bl_merge_bits(void *into, const void *from) {
    uint8_t *target = ((bl_table *)into)->data;
    const uint8_t *source = ((const bl_table *)from)->data;
    const size_t bytes = ((bl_table *)into)->bytes;
    for (size_t i = 0; i < bytes; i++) {
        target[i] |= source[i];
    }
}

BL_INLINE uint64_t count_bits(const uint8_t *bytes, size_t count) {
    uint64_t set = 0;
    size_t i = 0;
    for (; i + sizeof(uint64_t) <= count; i += sizeof(uint64_t)) {
        set += (uint64_t)__builtin_popcountll(bl_load64(bytes + i));
    }
    uint64_t last = 0;
    if (i < count) {
        memcpy(&last, bytes + i, count - i);
    }
    return set + (uint64_t)__builtin_popcountll(last);
}

typedef struct {
    const uint8_t *data;
    bl_block_geometry geometry;
    const double *pass_rates; /* of a part, by its set bits; may be NULL */
    uint64_t set_bits;
    double fpr_sum; /* over blocks, of the product over parts */
} fill_stats;

BL_INLINE fill_stats count_fill(fill_stats stats) {
    const size_t part_bytes = stats.geometry.part_bytes;
    for (uint64_t block = 0; block < stats.geometry.blocks; block++) {
        const uint8_t *part = stats.data + (block * stats.geometry.step_bytes);
        double fpr = 1;
        for (size_t i = 0; i < stats.geometry.parts; i++, part += part_bytes) {
            /* The common size is a constant to the compiler, which makes it one load. */
            const uint64_t set_bits =
                part_bytes == 4 ? count_bits(part, 4) : count_bits(part, part_bytes);
            stats.set_bits += set_bits;
            fpr *= stats.pass_rates != nullptr ? stats.pass_rates[set_bits] : 1;
        }
        stats.fpr_sum += fpr;
    }
    return stats;
}

#ifdef __x86_64__
/* The baseline CPU has no instruction that counts bits. */
[[gnu::target("popcnt")]] static fill_stats count_fill_with_popcnt(fill_stats stats) {
    return count_fill(stats);
}
#endif

static fill_stats measure_fill(fill_stats stats) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("popcnt")) {
        return count_fill_with_popcnt(stats);
    }
#endif
    return count_fill(stats);
}

uint64_t bl_count_bits(const uint8_t *bytes, size_t count) {
    return measure_fill((fill_stats){bytes, {.blocks = 1, .parts = 1, .part_bytes = count}})
        .set_bits;
}

void bl_get_block_health(const bl_table *table, bl_block_geometry geometry,
                         bl_health_report *report) {
    const double part_bits = (double)geometry.part_bytes * 8;
    double pass_rates[(BL_LINE_BYTES * 8) + 1];
    for (size_t set_bits = 0; set_bits <= geometry.part_bytes * 8; set_bits++) {
        pass_rates[set_bits] = pow((double)set_bits / part_bits, (double)geometry.probes);
    }
    const fill_stats stats = measure_fill((fill_stats){table->data, geometry, pass_rates});
    report->fill =
        (double)stats.set_bits / ((double)geometry.blocks * (double)geometry.parts * part_bits);
    report->fpr = stats.fpr_sum / (double)geometry.blocks;
}
