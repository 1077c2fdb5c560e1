/* A bloomlab plug-in: the xor filter of Graf and Lemire (2020), with 8- or 16-bit fingerprints.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags bloomlab) plugin.c -o mine.so -lm
 *     bloomlab check --plugin mine.so --variant xor
 *
 * A key has one slot in each third of the table, and the three slots XOR to its fingerprint. */
#include <bloomlab/variant.h>

#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct xor_filter {
    uint64_t seed;
    size_t third;      /* slots in each third */
    size_t slot_bytes; /* 1 or 2 */
    uint8_t table[];
} xor_filter;

/* The planner turns a target rate into bits and parameters by searching these three. */

static double model(const bl_shape *shape, uint64_t keys) {
    return keys <= shape->capacity ? exp2(-shape->params[0]) : NAN;
}

static uint64_t grain_bits(const bl_shape *shape) {
    return 3 * (uint64_t)shape->params[0];
}

static bool holds(const bl_shape *shape) {
    return (double)shape->bits / shape->params[0] >= (1.23 * (double)shape->capacity) + 32;
}

static bl_status create(const bl_shape *shape, bl_isa, void **self) {
    xor_filter *filter = calloc(1, sizeof *filter + (shape->bits / 8));
    if (!filter) {
        return BL_NO_MEMORY;
    }
    filter->seed = shape->seed;
    filter->third = shape->bits / grain_bits(shape);
    filter->slot_bytes = (size_t)shape->params[0] / 8;
    *self = filter;
    return BL_OK;
}

static size_t bytes(const void *self) {
    const xor_filter *filter = self;
    return 3 * filter->third * filter->slot_bytes;
}

static size_t slot_of(const xor_filter *filter, uint64_t hash, size_t third) {
    static const uint64_t odd[3] = {0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb};
    uint64_t mixed = hash * odd[third];
    return (third * filter->third) + (size_t)(((__uint128_t)mixed * filter->third) >> 64);
}

/* One byte of the fingerprint, XORed with that byte of the key's slots: 0 for a match. */
static uint8_t mismatch(const xor_filter *filter, uint64_t hash, size_t byte) {
    uint8_t sum = (uint8_t)(hash >> (8 * byte));
    for (size_t third = 0; third < 3; third++) {
        sum ^= filter->table[(slot_of(filter, hash, third) * filter->slot_bytes) + byte];
    }
    return sum;
}

static bool contains(const void *self, const void *key, size_t length) {
    const xor_filter *filter = self;
    uint64_t hash = XXH3_64bits_withSeed(key, length, filter->seed);
    return mismatch(filter, hash, 0) == 0 &&
           (filter->slot_bytes == 1 || mismatch(filter, hash, 1) == 0);
}

typedef struct tally {
    uint64_t hashes; /* the XOR of the keys in a slot, so the key itself when one is left */
    uint64_t keys;
} tally;

static int compare_hashes(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Counts each distinct key into its slots, and returns how many there are. */
static size_t tally_keys(const xor_filter *filter, bl_keys keys, uint64_t *hashes, tally *slots) {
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
        for (size_t third = 0; third < 3; third++) {
            tally *slot = &slots[slot_of(filter, hashes[i], third)];
            *slot = (tally){slot->hashes ^ hashes[i], slot->keys + 1};
        }
    }
    return distinct;
}

/* Takes away keys that are alone in a slot, which leaves others alone in turn. `order` gets the
 * slots as they come to hold one key; the return value is its length. */
static size_t peel(const xor_filter *filter, tally *slots, uint64_t *order, size_t *keys_left) {
    size_t length = 0;
    for (size_t slot = 0; slot < 3 * filter->third; slot++) {
        if (slots[slot].keys == 1) {
            order[length++] = slot;
        }
    }
    for (size_t i = 0; i < length; i++) {
        tally own = slots[order[i]];
        *keys_left -= own.keys;
        for (size_t third = 0; third < 3 && own.keys == 1; third++) {
            size_t other = slot_of(filter, own.hashes, third);
            if (other != order[i]) {
                slots[other].hashes ^= own.hashes;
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
    tally *slots = calloc(3 * filter->third, sizeof *slots);
    uint64_t *scratch = calloc((3 * filter->third) + keys.count, sizeof *scratch);
    bl_status status = BL_NO_MEMORY;
    if (slots && scratch) {
        size_t keys_left = tally_keys(filter, keys, scratch, slots);
        size_t length = peel(filter, slots, scratch, &keys_left);
        status = keys_left == 0 ? BL_OK : BL_FULL;
        /* In reverse, each key finds its own slot still free to make the XOR come right. */
        while (status == BL_OK && length-- > 0) {
            size_t slot = scratch[length];
            for (size_t byte = 0; byte < filter->slot_bytes && slots[slot].keys == 1; byte++) {
                filter->table[(slot * filter->slot_bytes) + byte] =
                    mismatch(filter, slots[slot].hashes, byte);
            }
        }
    }
    free(slots);
    free(scratch);
    return status;
}

static bl_status build(void *self, bl_keys keys) {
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
    .params = {{"fp_bits", "bits in a fingerprint", (const bl_choice[]){{8}, {16}, {}}}},
    .model = model,
    .grain_bits = grain_bits,
    .holds = holds,
    .create = create,
    .free = free,
    .bytes = bytes,
    .ops = {.build = build, .contains = contains},
};
