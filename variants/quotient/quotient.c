/* The vector quotient filter (Pandey, Conway, Durie, Bender, Farach-Colton and Johnson, 2021). A
 * key's fingerprint is a bucket and a tag. It is stored in the emptier of the key's two blocks. */
#include "variants/kernel/methods.h"
#include "variants/kernel/pipeline.h"
#include "variants/kernel/two_choices.h"
#include "variants/quotient/block.h"

enum { PARAM_FP_BITS };

BL_INLINE uint64_t get_fingerprint_count(size_t tag_bytes) {
    return get_block_buckets(tag_bytes) << (8 * tag_bytes);
}

#define FIRST_BLOCK(table, hash) (BL_REDUCE(hash, (table)->range) * BL_LINE_BYTES)
#define OTHER_BLOCK(table, block, fingerprint)                                                     \
    BL_OTHER_CHOICE(table, block, fingerprint, BL_LINE_BYTES)

typedef struct key_location {
    uint64_t bucket;
    uint64_t tag;
    uint8_t *blocks[2];
} key_location;

BL_INLINE key_location make_location(const bl_table *table, uint64_t fingerprint, uint64_t first,
                                     uint64_t second, size_t tag_bytes) {
    return (key_location){.bucket = fingerprint >> (8 * tag_bytes),
                          .tag = fingerprint & ((1U << (8 * tag_bytes)) - 1),
                          .blocks = {table->data + first, table->data + second}};
}

BL_INLINE key_location locate_key(const bl_table *table, uint64_t hash, size_t tag_bytes) {
    const uint64_t fingerprint = BL_FINGERPRINT(hash, get_fingerprint_count(tag_bytes));
    const uint64_t first = FIRST_BLOCK(table, hash);
    return make_location(table, fingerprint, first, OTHER_BLOCK(table, first, fingerprint),
                         tag_bytes);
}

BL_INLINE void locate_keys(const bl_table *table, bl_lanes hashes, bl_group *group, size_t lane,
                           size_t tag_bytes) {
    const bl_lanes fingerprints = BL_FINGERPRINT(hashes, get_fingerprint_count(tag_bytes));
    const bl_lanes first = FIRST_BLOCK(table, hashes);
    BL_STORE(bl_lanes, group->patterns + lane, fingerprints);
    BL_STORE(bl_lanes, group->accesses[0].offsets + lane, first);
    BL_STORE(bl_lanes, group->accesses[1].offsets + lane, OTHER_BLOCK(table, first, fingerprints));
}

BL_INLINE key_location get_group_key(const bl_table *table, const bl_group *group, size_t i,
                                     size_t tag_bytes) {
    return make_location(table, group->patterns[i], group->accesses[0].offsets[i],
                         group->accesses[1].offsets[i], tag_bytes);
}

BL_INLINE uint64_t match_block(key_location key, size_t choice, size_t tag_bytes) {
    const uint8_t *block = key.blocks[choice];
    return keep_bucket_slots(block, key.bucket, find_bucket(block, key.bucket, tag_bytes),
                             match_slots(block, key.tag, tag_bytes));
}

BL_INLINE bool contains_key(const bl_table *, key_location key, size_t tag_bytes) {
    return (match_block(key, 0, tag_bytes) | match_block(key, 1, tag_bytes)) != 0;
}

/* Most blocks have the tag in no slot at all, so only the others are listed and have their bucket
 * found. */
BL_INLINE void test_keys(const bl_table *table, const bl_group *group, uint8_t *found,
                         size_t tag_bytes) {
    const uint8_t *const data = table->data;
    uint64_t slots[2 * BL_GROUP_KEYS];
    uint32_t candidates = 0;
    BL_UNROLL
    for (size_t i = BL_GROUP_KEYS; i-- > 0;) {
        const uint64_t tag = group->patterns[i] & ((1U << (8 * tag_bytes)) - 1);
        slots[i] = match_slots(data + group->accesses[0].offsets[i], tag, tag_bytes);
        slots[BL_GROUP_KEYS + i] =
            match_slots(data + group->accesses[1].offsets[i], tag, tag_bytes);
    }
    BL_UNROLL
    for (size_t i = 0; i < 2 * BL_GROUP_KEYS; i += BL_LANES) {
        candidates |= bl_lanes_test_nonzero(BL_LOAD(bl_lanes, slots + i)) << i;
    }
    memset(found, 0, BL_GROUP_KEYS);
    for (; candidates != 0; candidates &= candidates - 1) {
        const size_t i = (size_t)__builtin_ctz(candidates);
        const size_t key = i % BL_GROUP_KEYS;
        const uint8_t *block = data + group->accesses[i / BL_GROUP_KEYS].offsets[key];
        const uint64_t bucket = group->patterns[key] >> (8 * tag_bytes);
        found[key] |=
            keep_bucket_slots(block, bucket, find_bucket(block, bucket, tag_bytes), slots[i]) != 0;
    }
}

/* Moves one tag of a full block to its other block. This is rare within the capacity, and without
 * it a table whose keys come and go would have to be planned much emptier. */
[[gnu::noinline]] static bool free_slot(const bl_table *table, uint8_t *block, size_t tag_bytes) {
    const size_t slots = get_block_slots(tag_bytes);
    if (count_tags(block, tag_bytes) != slots || (block[0] & 1) != 0) {
        return false; /* only in a damaged table */
    }
    metadata bits = read_metadata(block, tag_bytes) >> 1;
    for (uint64_t slot = 0, bucket = 0; slot < slots; bits >>= 1) {
        if ((bits & 1) == 0) {
            bucket++;
            continue;
        }
        const uint64_t tag = read_tag(block, slot++, tag_bytes);
        const uint64_t fingerprint = (bucket << (8 * tag_bytes)) | tag;
        uint8_t *other =
            table->data + OTHER_BLOCK(table, (uint64_t)(block - table->data), fingerprint);
        if (count_tags(other, tag_bytes) < slots) {
            insert_tag(other, bucket, tag, tag_bytes);
            return remove_tag(block, bucket, tag, tag_bytes);
        }
    }
    return false;
}

BL_INLINE bl_status add_key(const bl_table *table, key_location key, size_t tag_bytes) {
    const size_t first_count = count_tags(key.blocks[0], tag_bytes);
    const size_t second_count = count_tags(key.blocks[1], tag_bytes);
    /* Without a branch, which would be mispredicted half of the time. */
    uint8_t *block = key.blocks[0] +
                     ((key.blocks[1] - key.blocks[0]) & -(ptrdiff_t)(second_count < first_count));
    if (__builtin_expect((first_count < second_count ? first_count : second_count) >=
                             get_block_slots(tag_bytes),
                         0)) {
        if (free_slot(table, key.blocks[0], tag_bytes)) {
            block = key.blocks[0];
        } else if (free_slot(table, key.blocks[1], tag_bytes)) {
            block = key.blocks[1];
        } else {
            return BL_FULL;
        }
    }
    insert_tag(block, key.bucket, key.tag, tag_bytes);
    return BL_OK;
}

BL_INLINE bl_status remove_key(const bl_table *, key_location key, size_t tag_bytes) {
    uint8_t *block = key.blocks[0] + ((key.blocks[1] - key.blocks[0]) &
                                      -(ptrdiff_t)(match_block(key, 0, tag_bytes) == 0));
    return remove_tag(block, key.bucket, key.tag, tag_bytes) ? BL_OK : BL_ABSENT;
}

#define DEFINE_UPDATE(name, verb, tag_bytes)                                                       \
    BL_INLINE bl_status name##_##verb##_one(const bl_table *table, uint64_t hash) {                \
        return verb##_key(table, locate_key(table, hash, tag_bytes), tag_bytes);                   \
    }                                                                                              \
    BL_INLINE size_t name##_##verb##_group(const bl_table *table, const bl_group *group, void *,   \
                                           size_t) {                                               \
        size_t i = 0;                                                                              \
        while (i < BL_GROUP_KEYS &&                                                                \
               verb##_key(table, get_group_key(table, group, i, tag_bytes), tag_bytes) == BL_OK) { \
            i++;                                                                                   \
        }                                                                                          \
        return i;                                                                                  \
    }                                                                                              \
    BL_INLINE size_t name##_##verb##_groups(const bl_table *table, bl_keys keys) {                 \
        const bl_stages stages = {name##_locate, name##_##verb##_group, .accesses = 2,             \
                                  .writes = true};                                                 \
        return bl_run_pipeline(table, keys, stages, nullptr);                                      \
    }                                                                                              \
    BL_DEFINE_UPDATE(name##_##verb, name##_##verb##_one, name##_##verb##_groups)

#define DEFINE_QUOTIENT(name, tag_bytes)                                                           \
    BL_INLINE void name##_locate(const bl_table *table, bl_lanes hashes, bl_group *group,          \
                                 size_t lane) {                                                    \
        locate_keys(table, hashes, group, lane, tag_bytes);                                        \
    }                                                                                              \
    BL_INLINE bool name##_contains_one(const bl_table *table, uint64_t hash) {                     \
        return contains_key(table, locate_key(table, hash, tag_bytes), tag_bytes);                 \
    }                                                                                              \
    BL_INLINE size_t name##_test_group(const bl_table *table, const bl_group *group, void *found,  \
                                       size_t first) {                                             \
        test_keys(table, group, (uint8_t *)found + first, tag_bytes);                              \
        return BL_GROUP_KEYS;                                                                      \
    }                                                                                              \
    BL_INLINE size_t name##_contains_groups(const bl_table *table, bl_keys keys, uint8_t *found) { \
        const bl_stages stages = {name##_locate, name##_test_group, .accesses = 2};                \
        return bl_run_pipeline(table, keys, stages, found);                                        \
    }                                                                                              \
    static void name##_prefetch(const void *self, uint64_t hash) {                                 \
        const key_location key = locate_key(self, hash, tag_bytes);                                \
        __builtin_prefetch(key.blocks[0]);                                                         \
        __builtin_prefetch(key.blocks[1]);                                                         \
    }                                                                                              \
    BL_DEFINE_LOOKUP(name##_contains, name##_contains_one, name##_contains_groups)                 \
    DEFINE_UPDATE(name, add, tag_bytes)                                                            \
    DEFINE_UPDATE(name, remove, tag_bytes)                                                         \
    static const bl_ops name##_ops = {                                                             \
        BL_METHODS(add, name##_add), BL_METHODS(contains, name##_contains),                        \
        BL_METHODS(remove, name##_remove), .prefetch_hash = name##_prefetch}

DEFINE_QUOTIENT(tags8, 1);
DEFINE_QUOTIENT(tags16, 2);

static size_t get_tag_bytes(const bl_shape *shape) {
    return (int)shape->params[PARAM_FP_BITS] == 8 ? 1 : 2;
}

static uint64_t get_block_bits(const bl_shape *) {
    return BL_LINE_BYTES * 8;
}

BL_DECLARE_ATTACH(bl_quotient_attach);
const bl_ops *BL_ISA_SYMBOL(bl_quotient_attach)(bl_table *table) {
    table->range = bl_make_range(table->shape.bits / get_block_bits(&table->shape));
    return get_tag_bytes(&table->shape) == 1 ? &tags8_ops : &tags16_ops;
}

#if BL_IS_SCALAR
#include "variants/kernel/models.h"

#include <math.h>

static double get_block_count(const bl_shape *shape) {
    return (double)shape->bits / (double)get_block_bits(shape);
}

static double get_slot_count(const bl_shape *shape) {
    return get_block_count(shape) * (double)get_block_slots(get_tag_bytes(shape));
}

static double get_fpr(const bl_shape *shape, uint64_t keys) {
    return (double)keys > get_slot_count(shape)
               ? NAN
               : bl_get_two_choice_fpr(get_block_count(shape),
                                       (double)get_fingerprint_count(get_tag_bytes(shape)),
                                       (double)keys);
}

/* Past these loads, both blocks of a key are often full once keys have come and gone for long. The
 * margin covers the wider swings of small tables, and one block takes any keys. */
static bool holds_capacity(const bl_shape *shape) {
    const double slots = get_slot_count(shape);
    const double load = get_tag_bytes(shape) == 1 ? 0.92 : 0.90;
    return shape->capacity <= get_block_slots(get_tag_bytes(shape)) ||
           (double)shape->capacity <= (load * slots) - sqrt(slots);
}

static double get_lines(const bl_shape *, bool) {
    return 2;
}

static void get_health(const void *self, bl_health_report *report) {
    const bl_table *table = self;
    uint64_t tag_count = 0;
    for (uint64_t block = 0; block < table->range.size; block++) {
        tag_count +=
            count_tags(table->data + (block * BL_LINE_BYTES), get_tag_bytes(&table->shape));
    }
    report->estimated_keys = fmin((double)tag_count, get_slot_count(&table->shape));
    report->fill = report->estimated_keys / get_slot_count(&table->shape);
    report->fpr = get_fpr(&table->shape, (uint64_t)report->estimated_keys);
}

static size_t get_positions(const void *self, uint64_t hash, uint64_t out[BL_MAX_POSITIONS]) {
    const bl_table *table = self;
    const size_t tag_bytes = get_tag_bytes(&table->shape);
    const key_location key = locate_key(table, hash, tag_bytes);
    for (size_t i = 0; i < 2; i++) {
        out[i] = ((uint64_t)(key.blocks[i] - table->data) / BL_LINE_BYTES *
                  get_block_buckets(tag_bytes)) +
                 key.bucket;
    }
    return 2;
}

static const bl_choice TAG_SIZES[] = {{.value = 8}, {.value = 16}, {}};

const bl_builtin bl_builtin_quotient = {
    .variant =
        {
            .abi_version = BL_ABI_VERSION,
            .name = "quotient",
            .summary =
                "Vector quotient filter: removes keys, and adds as fast when it is nearly full",
            .formula =
                "1 - (1 - 2 / (buckets * 2^fp_bits))^n, with 80 or 36 buckets in each 512 bits",
            .params = {{.name = "fp_bits", .summary = "bits in a tag", .choices = TAG_SIZES}},
            .model = get_fpr,
            .grain_bits = get_block_bits,
            .holds = holds_capacity,
            .lines = get_lines,
            .health = get_health,
            .positions = get_positions,
        },
    .attach = BL_PER_ISA(bl_quotient_attach),
    .copy_limit = "all copies of a key share two blocks, of 48 or 28 slots each, with other keys",
};
#endif
