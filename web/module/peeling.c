/* Solves a small fuse table one slot at a time, which bl_build does in one call. The positions and
 * the lookups are the library's, so the result is a valid fuse table. */
#include "web/module/lab.h"

#include <string.h>

static constexpr size_t MAX_WORDS = 64;
static constexpr size_t SLOT_BITS = 4;

typedef struct lab_step {
    double word_index, slot;
} lab_step;

typedef struct lab_solve_order {
    double unpeeled_count; /* 0 on success; otherwise `steps` is incomplete */
    lab_step steps[MAX_WORDS];
} lab_solve_order;

/* The slots of words[index] that no other word uses. Each element is a bit mask of slots. */
static uint64_t get_exclusive_slots(const uint64_t words[MAX_WORDS], size_t index) {
    uint64_t slots = words[index];
    for (size_t i = 0; i < MAX_WORDS; i++) {
        slots &= i == index ? UINT64_MAX : ~words[i];
    }
    return slots;
}

/* Orders the space-separated words of `text` so that each has a slot that no earlier word uses.
 * The table has at most 64 slots. */
LAB_EXPORT(const lab_solve_order *, lab_peel_words, const bl_filter *filter, const char *text) {
    static lab_solve_order order;
    uint64_t words[MAX_WORDS] = {};
    size_t count = 0;
    for (; *text != '\0' && count < MAX_WORDS; count++) {
        uint64_t positions[BL_MAX_POSITIONS];
        size_t length = strcspn(text, " ");
        for (size_t i = bl_positions(filter, text, length, positions); i-- > 0;) {
            words[count] |= UINT64_C(1) << (positions[i] % 64);
        }
        text += length + strspn(text + length, " ");
    }
    for (size_t i = 0; i < MAX_WORDS;) {
        uint64_t slots = get_exclusive_slots(words, i);
        if (slots == 0) {
            i++;
            continue;
        }
        order.steps[--count] = (lab_step){.word_index = (double)i, .slot = __builtin_ctzll(slots)};
        words[i] = 0;
        i = 0;
    }
    order.unpeeled_count = (double)count;
    return &order;
}

/* Sets one of the key's slots to the value for which the lookup succeeds, and returns that value.
 * `table` is the bl_table_bytes() of a filter with fp_bits=4. */
LAB_EXPORT(unsigned, lab_solve_slot, const bl_filter *filter, const void *key, size_t length,
           uint8_t *table, size_t slot) {
    constexpr unsigned slot_mask = (1U << SLOT_BITS) - 1;
    const size_t shift = slot * SLOT_BITS % 8;
    uint8_t *byte = table + (slot * SLOT_BITS / 8);
    unsigned value = 0;
    for (;; value++) {
        *byte = (uint8_t)((*byte & ~(slot_mask << shift)) | (value << shift));
        if (value == slot_mask || bl_contains(filter, key, length)) {
            return value;
        }
    }
}
