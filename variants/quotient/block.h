/* A block of the vector quotient filter: one cache line of metadata and then tags, in bucket order.
 * From its lowest bit, the metadata has a 0 for each bucket, followed by a 1 for each of its tags.
 * Each function takes the tags' size in bytes as a constant, 1 or 2. */
#pragma once

#include "variants/kernel/quad.h"

#ifdef __BMI2__
#include <immintrin.h>
#endif

typedef unsigned __int128 metadata;

BL_INLINE size_t get_metadata_bytes(size_t tag_bytes) {
    return 16 / tag_bytes;
}

BL_INLINE size_t get_block_slots(size_t tag_bytes) {
    return (BL_LINE_BYTES - get_metadata_bytes(tag_bytes)) / tag_bytes;
}

BL_INLINE size_t get_block_buckets(size_t tag_bytes) {
    return (8 * get_metadata_bytes(tag_bytes)) - get_block_slots(tag_bytes);
}

BL_INLINE metadata read_metadata(const uint8_t *block, size_t tag_bytes) {
    return bl_load64(block) | (tag_bytes == 1 ? (metadata)bl_load64(block + 8) << 64 : 0);
}

BL_INLINE void write_metadata(uint8_t *block, metadata bits, size_t tag_bytes) {
    bl_store64(block, (uint64_t)bits);
    if (tag_bytes == 1) {
        bl_store64(block + 8, (uint64_t)(bits >> 64));
    }
}

BL_INLINE size_t count_tags(const uint8_t *block, size_t tag_bytes) {
    const metadata bits = read_metadata(block, tag_bytes);
    return (size_t)__builtin_popcountll((uint64_t)bits) +
           (size_t)__builtin_popcountll((uint64_t)(bits >> 64));
}

/* The position of set bit number `rank`, from 0. 64 if there is none. */
BL_INLINE uint64_t select_bit(uint64_t word, uint64_t rank) {
#ifdef __BMI2__
    return _tzcnt_u64(_pdep_u64(UINT64_C(1) << (rank % 64), word));
#else
    uint64_t position = 0;
    rank %= 64;
    for (uint64_t width = 32; width > 0; width /= 2) {
        const uint64_t count =
            (uint64_t)__builtin_popcountll((word >> position) & ((UINT64_C(1) << width) - 1));
        position += rank >= count ? width : 0;
        rank -= rank >= count ? count : 0;
    }
    return rank == 0 && ((word >> position) & 1) != 0 ? position : 64;
#endif
}

/* The position of the bucket's 0 in the metadata. It is at most 128, whatever the block holds. */
BL_INLINE uint64_t find_bucket(const uint8_t *block, uint64_t bucket, size_t tag_bytes) {
    if (tag_bytes == 2) {
        return select_bit(~bl_load64(block), bucket);
    }
    const uint64_t low_count = (uint64_t)__builtin_popcountll(~bl_load64(block));
    const uint64_t is_high = bucket >= low_count;
    return (64 * is_high) +
           select_bit(~bl_load64(block + (8 * is_high)), bucket - (low_count & -is_high));
}

BL_INLINE uint64_t read_tag(const uint8_t *block, size_t slot, size_t tag_bytes) {
    uint16_t tag = 0;
    memcpy(&tag, block + get_metadata_bytes(tag_bytes) + (slot * tag_bytes), tag_bytes);
    return tag;
}

/* A bit for each slot of the block that has the tag, whatever its bucket. Free slots hold 0. */
BL_INLINE uint64_t match_slots(const uint8_t *block, uint64_t tag, size_t tag_bytes) {
#if BL_IS_SCALAR
    /* The top bit of each element that is zero after the XOR; a multiplication then gathers those.
     */
    const uint64_t lows = tag_bytes == 1 ? 0x0101'0101'0101'0101 : 0x0001'0001'0001'0001;
    const uint64_t highs = lows << ((8 * tag_bytes) - 1);
    const size_t word_slots = 8 / tag_bytes;
    uint64_t matches = 0;
    BL_UNROLL
    for (size_t slot = 0; slot < get_block_slots(tag_bytes); slot += word_slots) {
        const uint64_t word =
            bl_load64(block + get_metadata_bytes(tag_bytes) + (slot * tag_bytes)) ^ (tag * lows);
        const uint64_t zeros = ~(((word & ~highs) + ~highs) | word) & highs;
        matches |= (zeros * (tag_bytes == 1 ? 0x0002'0408'1020'4081 : 0x0000'2000'4000'8001)) >>
                   (64 - word_slots) << slot;
    }
    return matches;
#else
    return bl_match_line(block, tag, tag_bytes) >> (get_metadata_bytes(tag_bytes) / tag_bytes);
#endif
}

/* Those of the `slots` that are in the bucket, counted from its first. */
BL_INLINE uint64_t keep_bucket_slots(const uint8_t *block, uint64_t bucket, uint64_t position,
                                     uint64_t slots) {
    /* The last bucket of a full block runs on into the tags' bits, which are past the last slot. */
    const uint64_t following = bl_read_bits(block, position) >> 1;
    return (slots >> ((position - bucket) % 64)) & following & ~(following + 1);
}

/* Moves the tags from byte `start` of the block on by one slot, up or down. Moving up drops the
 * last slot and leaves the slot at `start` undefined. Moving down overwrites it, and leaves the
 * last. */
BL_INLINE void shift_tags(uint8_t *block, size_t start, bool up, size_t tag_bytes) {
#if BL_IS_SCALAR
    memmove(block + start + (up ? tag_bytes : 0), block + start + (up ? 0 : tag_bytes),
            BL_LINE_BYTES - tag_bytes - start);
#else
    const bl_quad_bytes indexes = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                   16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    /* Two overlapping vectors cover the tags, and neither they nor their sources leave the line. */
    const size_t offsets[] = {get_metadata_bytes(tag_bytes),
                              sizeof(bl_quad) - (up ? 0 : tag_bytes)};
    bl_quad_bytes shifted[2];
    BL_UNROLL
    for (size_t i = 0; i < 2; i++) {
        const uint8_t *part = block + offsets[i];
        shifted[i] =
            bl_quad_select_bytes(indexes + (int8_t)(offsets[i] + 1) > (int8_t)start,
                                 BL_LOAD(bl_quad_bytes, up ? part - tag_bytes : part + tag_bytes),
                                 BL_LOAD(bl_quad_bytes, part));
    }
    BL_STORE(bl_quad_bytes, block + offsets[0], shifted[0]);
    BL_STORE(bl_quad_bytes, block + offsets[1], shifted[1]);
#endif
}

/* The block must have a free slot. */
BL_INLINE void insert_tag(uint8_t *block, uint64_t bucket, uint64_t tag, size_t tag_bytes) {
    const uint64_t position = find_bucket(block, bucket, tag_bytes);
    const size_t start = get_metadata_bytes(tag_bytes) + ((position - bucket) * tag_bytes);
    const metadata bits = read_metadata(block, tag_bytes);
    const metadata new_bit = tag_bytes == 1 ? (metadata)2 << position : UINT64_C(2) << position;
    shift_tags(block, start, true, tag_bytes);
    memcpy(block + start, &tag, tag_bytes);
    /* Adding the bits above the position to themselves moves them up by one. */
    write_metadata(block, bits + (bits & -new_bit) + new_bit, tag_bytes);
}

/* Removes one copy of the tag from the bucket, if it is there. */
BL_INLINE bool remove_tag(uint8_t *block, uint64_t bucket, uint64_t tag, size_t tag_bytes) {
    const uint64_t position = find_bucket(block, bucket, tag_bytes);
    const uint64_t matches =
        keep_bucket_slots(block, bucket, position, match_slots(block, tag, tag_bytes));
    if (matches == 0) {
        return false;
    }
    const size_t slot = ((position - bucket) % 64) + (size_t)__builtin_ctzll(matches);
    const metadata bits = read_metadata(block, tag_bytes);
    const metadata kept = ((metadata)2 << (position % 128)) - 1;
    shift_tags(block, get_metadata_bytes(tag_bytes) + (slot * tag_bytes), false, tag_bytes);
    memset(block + BL_LINE_BYTES - tag_bytes, 0, tag_bytes);
    write_metadata(block, (bits & kept) | ((bits >> 1) & ~kept), tag_bytes);
    return true;
}
