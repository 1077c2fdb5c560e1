/* Filter creation, and the operations that the lessons need beyond the public API. */
#include "web/module/lab.h"

#include <math.h>

static constexpr size_t BATCH_KEYS = 1024;

static size_t fill_batch(uint64_t batch[BATCH_KEYS], uint64_t first, uint64_t end) {
    size_t count = end - first < BATCH_KEYS ? (size_t)(end - first) : BATCH_KEYS;
    for (size_t i = 0; i < count; i++) {
        batch[i] = first + i;
    }
    return count;
}

/* Unlike bl_create, this accepts an FPR over 99%, which the lessons' sliders can reach. */
static bl_filter *create_empty_filter(const bl_config *config) {
    bl_info plan;
    if (bl_plan(config, &plan) != BL_OK) {
        return nullptr;
    }
    bl_filter *filter = nullptr;
    bl_status status =
        plan.can_add ? bl_create_from_plan(&plan, &filter) : bl_build(config, nullptr, 0, &filter);
    return status == BL_OK ? filter : nullptr;
}

bl_filter *lab_build_filter(bl_config config) {
    bl_filter *filter = create_empty_filter(&config);
    uint64_t batch[BATCH_KEYS];
    for (uint64_t first = 0; filter != nullptr && first < config.capacity; first += BATCH_KEYS) {
        size_t count = fill_batch(batch, first, config.capacity);
        if (bl_add_many_u64(filter, batch, count, nullptr) != BL_OK) {
            bl_free(filter);
            return nullptr;
        }
    }
    return filter;
}

uint64_t lab_count_found(const bl_filter *filter, uint64_t first, uint64_t count) {
    uint64_t batch[BATCH_KEYS];
    uint8_t found[BATCH_KEYS];
    uint64_t total = 0;
    for (uint64_t key = first; key < first + count; key += BATCH_KEYS) {
        size_t size = fill_batch(batch, key, first + count);
        bl_contains_many_u64(filter, batch, size, found);
        for (size_t i = 0; i < size; i++) {
            total += found[i];
        }
    }
    return total;
}

/* A filter of `bits` that holds the integers below `keys`. A static one needs keys=0. */
LAB_EXPORT(bl_filter *, lab_create_filter, const char *spec, double bits, double keys,
           double seed) {
    bl_config config = {.variant = spec,
                        .bits = (uint64_t)bits,
                        .capacity = (uint64_t)fmax(keys, 1),
                        .seed = (uint64_t)seed};
    return keys > 0 ? lab_build_filter(config) : create_empty_filter(&config);
}

LAB_EXPORT(double, lab_get_model_fpr, const char *spec, double bits, double keys) {
    bl_config config = {.variant = spec, .bits = (uint64_t)bits, .capacity = (uint64_t)keys};
    bl_info info;
    return bl_plan(&config, &info) == BL_OK ? info.model_fpr : (double)NAN;
}

LAB_EXPORT(double, lab_get_current_fpr, const bl_filter *filter) {
    bl_health_report health;
    return bl_health(filter, &health) == BL_OK ? health.fpr : (double)NAN;
}

/* Clears a key's bits, which causes false negatives; the library has no such call. `table` is the
 * filter's own bl_table_bytes(). */
LAB_EXPORT(void, lab_clear_bits, const bl_filter *filter, const void *key, size_t length,
           uint8_t *table) {
    uint64_t positions[BL_MAX_POSITIONS];
    size_t count = bl_positions(filter, key, length, positions);
    for (size_t i = 0; i < count; i++) {
        table[positions[i] / 8] &= (uint8_t)~(1U << (positions[i] % 8));
    }
}

LAB_EXPORT(double, lab_sample_fpr, const bl_filter *filter, double probes) {
    return (double)lab_count_found(filter, LAB_FIRST_ABSENT_KEY, (uint64_t)probes) / probes;
}
