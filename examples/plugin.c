/* A bloomlab plug-in: the xor filter of Graf and Lemire (2020), with 8- or 16-bit fingerprints.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags bloomlab) plugin.c -o mine.so -lm
 *     bloomlab check --plugin mine.so --variant xor
 *
 * A key has one slot in each of three segments, and the three slots XOR to its fingerprint. */
#include <bloomlab/variant.h>

#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct xor_filter {
    uint64_t seed;
    size_t segment_length; /* slots in each of the three segments */
    size_t slot_bytes;     /* 1 or 2 */
    uint8_t *table;
} xor_filter;

/* The planner turns a target FPR into bits and parameters by searching these three. */

static double compute_fpr(const bl_shape *shape, uint64_t keys) {
    return keys <= shape->capacity ? exp2(-shape->params[0]) : NAN;
}

static uint64_t get_grain_bits(const bl_shape *shape) {
    return 3 * (uint64_t)shape->params[0];
}

static bool has_enough_slots(const bl_shape *shape) {
    return (double)shape->bits / shape->params[0] >= (1.23 * (double)shape->capacity) + 32;
}

static size_t get_bytes(const void *self) {
    const xor_filter *filter = self;
    return 3 * filter->segment_length * filter->slot_bytes;
}

/* bl_allocate_table gives the table huge pages, as it does for the built-in filters. */
static bl_status create_filter(const bl_shape *shape, bl_isa, void **self) {
    xor_filter *filter = malloc(sizeof *filter);
    if (!filter) {
        return BL_NO_MEMORY;
    }
    *filter = (xor_filter){.seed = shape->seed,
                           .segment_length = shape->bits / get_grain_bits(shape),
                           .slot_bytes = (size_t)shape->params[0] / 8};
    filter->table = bl_allocate_table(get_bytes(filter));
    if (!filter->table) {
        free(filter);
        return BL_NO_MEMORY;
    }
    *self = filter;
    return BL_OK;
}

static void free_filter(void *self) {
    xor_filter *filter = self;
    bl_release_table(filter->table, get_bytes(filter));
    free(filter);
}

static size_t get_slot_index(const xor_filter *filter, uint64_t hash, size_t segment) {
    static const uint64_t multipliers[3] = {0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9,
                                            0x94d049bb133111eb};
    uint64_t mixed = hash * multipliers[segment];
    return (segment * filter->segment_length) +
           (size_t)(((__uint128_t)mixed * filter->segment_length) >> 64);
}

/* One byte of the fingerprint, XORed with that byte of the key's slots: 0 for a match. */
static uint8_t compute_residual(const xor_filter *filter, uint64_t hash, size_t byte) {
    uint8_t sum = (uint8_t)(hash >> (8 * byte));
    for (size_t segment = 0; segment < 3; segment++) {
        sum ^= filter->table[(get_slot_index(filter, hash, segment) * filter->slot_bytes) + byte];
    }
    return sum;
}

static bool contains_key(const void *self, const void *key, size_t length) {
    const xor_filter *filter = self;
    uint64_t hash = XXH3_64bits_withSeed(key, length, filter->seed);
    return compute_residual(filter, hash, 0) == 0 &&
           (filter->slot_bytes == 1 || compute_residual(filter, hash, 1) == 0);
}

typedef struct slot_state {
    uint64_t hashes; /* the XOR of the keys in a slot, so the key itself when one is left */
    uint64_t keys;
} slot_state;

static int compare_hashes(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Counts each distinct key into its slots, and returns how many there are. */
static size_t count_keys(const xor_filter *filter, bl_keys keys, uint64_t *hashes,
                         slot_state *slots) {
    for (size_t i = 0; i < keys.count; i++) {
        bl_key key = bl_key_at(keys, i);
        hashes[i] = XXH3_64bits_withSeed(key.data, key.length, filter->seed);
    }
    qsort(hashes, keys.count, sizeof *hashes, compare_hashes);
    size_t distinct = 0;
    for (size_t i = 0; i < keys.count; i++) {
        if (i > 0 && hashes[i] == hashes[i - 1]) {
            continue;
        }
        distinct++;
        for (size_t segment = 0; segment < 3; segment++) {
            slot_state *slot = &slots[get_slot_index(filter, hashes[i], segment)];
            *slot = (slot_state){slot->hashes ^ hashes[i], slot->keys + 1};
        }
    }
    return distinct;
}

/* Peels keys from slots of degree 1, which lowers the degree of other slots. `order` gets the
 * slots as they reach degree 1; the return value is its length. */
static size_t peel_keys(const xor_filter *filter, slot_state *slots, uint64_t *order,
                        size_t *keys_left) {
    size_t length = 0;
    for (size_t slot = 0; slot < 3 * filter->segment_length; slot++) {
        if (slots[slot].keys == 1) {
            order[length++] = slot;
        }
    }
    for (size_t i = 0; i < length; i++) {
        slot_state current = slots[order[i]];
        *keys_left -= current.keys;
        for (size_t segment = 0; segment < 3 && current.keys == 1; segment++) {
            size_t other = get_slot_index(filter, current.hashes, segment);
            if (other != order[i]) {
                slots[other].hashes ^= current.hashes;
                if (--slots[other].keys == 1) {
                    order[length++] = other;
                }
            }
        }
    }
    return length;
}

/* BL_FULL if this seed leaves keys that cannot be peeled. */
static bl_status try_build(xor_filter *filter, bl_keys keys) {
    slot_state *slots = calloc(3 * filter->segment_length, sizeof *slots);
    uint64_t *scratch = calloc((3 * filter->segment_length) + keys.count, sizeof *scratch);
    bl_status status = BL_NO_MEMORY;
    if (slots && scratch) {
        size_t keys_left = count_keys(filter, keys, scratch, slots);
        size_t length = peel_keys(filter, slots, scratch, &keys_left);
        status = keys_left == 0 ? BL_OK : BL_FULL;
        /* In reverse, each key's own slot is still unassigned, and is set to complete the XOR. */
        while (status == BL_OK && length-- > 0) {
            size_t slot = scratch[length];
            for (size_t byte = 0; byte < filter->slot_bytes && slots[slot].keys == 1; byte++) {
                filter->table[(slot * filter->slot_bytes) + byte] =
                    compute_residual(filter, slots[slot].hashes, byte);
            }
        }
    }
    free(slots);
    free(scratch);
    return status;
}

static bl_status build_table(void *self, bl_keys keys) {
    xor_filter *filter = self;
    bl_status status = BL_FULL;
    for (int attempt = 0; attempt < 100 && status == BL_FULL; attempt++) {
        filter->seed = XXH3_64bits(&filter->seed, sizeof filter->seed);
        status = try_build(filter, keys);
    }
    return status;
}

const bl_variant bloomlab_plugin = {
    .abi_version = BL_ABI_VERSION,
    .name = "xor",
    .summary = "Three slots XOR to the key's fingerprint",
    .params = {{.name = "fp_bits",
                .summary = "bits in a fingerprint",
                .choices = (const bl_choice[]){{.value = 8}, {.value = 16}, {}}}},
    .model = compute_fpr,
    .grain_bits = get_grain_bits,
    .holds = has_enough_slots,
    .create = create_filter,
    .free = free_filter,
    .bytes = get_bytes,
    .ops = {.build = build_table, .contains = contains_key},
};
