#include "redis/templates.h"

#include <string.h>

constexpr size_t TEMPLATE_COUNT = 8;
constexpr size_t MAX_TEMPLATE_BYTES = 128 << 10;

typedef struct filter_template {
    bl_filter *filter;
    uint64_t capacity;
    double fpr;
    char variant[BL_MAX_SPEC];
} filter_template;

static filter_template templates[TEMPLATE_COUNT];
static size_t oldest_index;

const bl_filter *find_template(const bl_config *config) {
    for (size_t i = 0; i < TEMPLATE_COUNT; i++) {
        const filter_template *entry = &templates[i];
        if (entry->capacity == config->capacity && entry->fpr == config->fpr &&
            strcmp(entry->variant, config->variant) == 0) {
            return entry->filter;
        }
    }
    return nullptr;
}

void remember_template(const bl_config *config, const bl_filter *empty_filter) {
    filter_template entry = {.capacity = config->capacity, .fpr = config->fpr};
    if (bl_bytes(empty_filter) <= MAX_TEMPLATE_BYTES &&
        bl_clone(empty_filter, &entry.filter) == BL_OK) {
        (void)snprintf(entry.variant, sizeof entry.variant, "%s", config->variant);
        bl_free(templates[oldest_index].filter);
        templates[oldest_index] = entry;
        oldest_index = (oldest_index + 1) % TEMPLATE_COUNT;
    }
}
