/* A ribbon table: the solutions of its layers, their thresholds, and a trailer.
 *
 * In a layer, a key has a start and 64 coefficient bits. The XOR of the slots from the start on
 * that those bits select is its fingerprint. Each group of 64 slots is stored as one word for each
 * bit of a slot, which is a column. For a fractional fp_bits, a layer's later groups have one
 * column more.
 *
 * A layer has fewer slots than keys. For each bucket of starts, a threshold says which of its keys
 * are bumped to the next layer. The last layer has slots to spare, and bumps none.
 *
 * The sizes follow from the capacity. They are part of the file format, and so in integers only. */
#pragma once

#include "variants/kernel/static_filter.h"

enum { PARAM_FP_BITS };
constexpr uint64_t GROUP_SLOTS = 64;
constexpr uint64_t BUCKET_STARTS = 128;
/* A key is bumped if its start's offset in the bucket is below byte t of this, for threshold t. */
constexpr uint64_t BUMP_LIMITS = 0x80'27'12'00;
constexpr uint64_t MAX_LAST_LAYER_KEYS = 2000;
constexpr uint64_t FRACTION_SCALE = 1'000'000;

typedef struct layer {
    uint64_t capacity;
    uint64_t starts;        /* whole buckets, or whole groups in the last layer */
    uint64_t narrow_groups; /* the leading ones, which lack the extra column */
    uint64_t first_word;
    uint64_t first_bucket;
} layer;

typedef struct __attribute__((may_alias)) layout {
    uint64_t columns;  /* of a narrow group */
    uint64_t fraction; /* of the groups that are wide, in FRACTION_SCALE */
    uint64_t thresholds_offset;
    layer first_layer;
} layout;
static_assert(sizeof(layout) <= sizeof(((bl_table *)nullptr)->constants));

BL_INLINE const layout *get_layout(const bl_table *table) {
    return (const layout *)table->constants;
}

BL_INLINE bool is_last_layer(const layer *self) {
    return self->capacity <= MAX_LAST_LAYER_KEYS;
}

/* The last start needs 63 more slots, so a group follows those with starts. */
BL_INLINE uint64_t get_group_count(const layer *self) {
    return (self->starts / GROUP_SLOTS) + 1;
}

BL_INLINE uint64_t get_group_word(const layout *shape, const layer *self, uint64_t group) {
    return self->first_word + (group * shape->columns) +
           (group > self->narrow_groups ? group - self->narrow_groups : 0);
}

BL_INLINE layer make_layer(const layout *shape, uint64_t capacity, uint64_t first_word,
                           uint64_t first_bucket) {
    layer self = {.capacity = capacity, .first_word = first_word, .first_bucket = first_bucket};
    self.starts = is_last_layer(&self)
                      ? (((capacity + (capacity / 16)) / GROUP_SLOTS) + 1) * GROUP_SLOTS
                      : (capacity - (capacity / 16)) / BUCKET_STARTS * BUCKET_STARTS;
    self.narrow_groups =
        shape->fraction == 0
            ? get_group_count(&self)
            : self.starts / GROUP_SLOTS * (FRACTION_SCALE - shape->fraction) / FRACTION_SCALE;
    return self;
}

/* About one slot in 1,000 stays empty. The next layer has room for twice that, and a constant. */
BL_INLINE layer get_next_layer(const layout *shape, const layer *self) {
    return make_layer(shape, self->capacity - self->starts + (self->starts / 512) + 32,
                      get_group_word(shape, self, get_group_count(self)),
                      self->first_bucket + (self->starts / BUCKET_STARTS));
}

/* Sets the layout for a shape, and returns the table's size in bytes. */
uint64_t bl_ribbon_make_layout(const bl_shape *shape, layout *out);

/* The start takes a hash's leading bits, so these must not depend on those alone. */
#define COEFFICIENTS(hash) (BL_MUL(hash, BL_SALT(1)) | 1)
#define FINGERPRINT(hash) (BL_MUL32((hash) ^ ((hash) >> 32), 0x9E37'79B1) ^ (BL_REMIX(hash) >> 32))
/* The attempt with which a bumped key is remixed for the next layer. */
constexpr uint64_t NEXT_LAYER_ATTEMPT = BL_MAX_ATTEMPTS;

#define bl_ribbon_build BL_ISA_SYMBOL(bl_ribbon_build)
bl_status bl_ribbon_build(void *self, bl_keys keys);
