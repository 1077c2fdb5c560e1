/* A built-in variant: the public descriptor, and the methods that only the library calls. */
#pragma once

#include "variants/kernel/isa.h"
#include "variants/kernel/table.h"

constexpr size_t BL_MAX_PARTS = 128;
/* A variant whose ops have no `contains` gets only hashes, and at most this many in a batch. */
constexpr size_t BL_HASH_CHUNK = 1024;

/* What a composite filter consists of: other filters, which are flat, and one number. */
typedef struct bl_parts {
    size_t count;
    uint64_t state;
    bl_filter *filters[BL_MAX_PARTS];
} bl_parts;

typedef struct bl_builtin {
    bl_variant variant; /* the first field, so that a pointer to it leads here */

    /* A flat variant works on a table that the core owns, so its `self` is a bl_table and it has no
     * create, free, bytes, clear or ops. These set the table's constants for an ISA, and return the
     * kernels for its parameters. Kernels must stay in bounds whatever the table holds. */
    const bl_ops *(*attach[BL_ISA_END])(bl_table *table);

    /* A composite variant has create and its kin, and is saved and cloned through these. `assemble`
     * checks its parts, which may come from a hostile file, and owns them if it succeeds. */
    void (*list_parts)(const void *self, bl_parts *parts);
    bl_status (*assemble)(const bl_shape *shape, bl_isa isa, const bl_parts *parts, void **self);

    bool is_in_format_1; /* release 0.1 reads its files; never set for a new variant */

    /* All of the following may be NULL. */

    /* Where each add stores a copy, and copies can be refused: how many fit, for messages. */
    const char *copy_limit;
    /* For a variant that grows: sets the plan's bytes and lines to those at `key_count` keys. */
    bl_status (*describe_grown)(bl_info *plan, uint64_t key_count);
    /* The number of adds after which the FPR is highest, where that is not the capacity. */
    uint64_t (*get_peak_keys)(const bl_shape *shape);
    /* The probability that `shape->capacity` random keys leave a table whose own FPR exceeds `fpr`.
     * NULL if that FPR does not depend on which keys they are. */
    double (*get_overshoot_probability)(const bl_shape *shape, double fpr);
} bl_builtin;
