/* A counting filter behind the vtable, with one flaw to choose. */
#pragma once

#include <bloomlab/variant.h>

typedef enum flaw : int {
    FLAW_NONE,
    FLAW_LOSES_EMPTY_KEY,
    FLAW_LOSES_A_RARE_KEY,
    FLAW_BATCH_LOOKUP_TAIL,
    FLAW_BATCH_LOOKUP_OVERRUN,
    FLAW_BATCH_ADD_TAIL,
    FLAW_REMOVE_DOES_NOTHING,
    FLAW_CLEAR_DOES_NOTHING,
    FLAW_NO_SINGLE_KEY,
    FLAW_TWICE_THE_BYTES,
    FLAW_SEED_BY_ISA,
    FLAW_FPR_A_FIFTH_HIGH,
    FLAW_FPR_A_FIFTH_LOW,
    FLAW_WEAK_ON_URLS,
} flaw;

extern flaw current_flaw;
extern const bl_variant flawed_variant;
