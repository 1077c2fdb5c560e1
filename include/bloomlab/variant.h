/* The vtable behind every filter: built-in variants, baselines and plug-ins.
 *
 * A variant of your own needs a name, create, free, bytes, ops.contains, and ops.add or ops.build.
 * Every other method may be NULL. The core makes the integer, precomputed-hash and batch calls out
 * of the byte-string ones, and a capability is simply a method that is filled. Pass the descriptor
 * in bl_config.custom, or export it from a shared object as `bloomlab_plugin`. A plug-in need not
 * link to the library. Name the fields that you set; the `reserved` ones stay zero, and later
 * releases take new methods from them, so that no field moves.
 */
#ifndef BLOOMLAB_VARIANT_H
#define BLOOMLAB_VARIANT_H

#include <bloomlab.h>

/* Rises when a struct or function in these headers changes incompatibly. It is also the SONAME. */
#define BL_ABI_VERSION 2

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct bl_choice {
    double value;     /* above 0; a zeroed entry ends the list */
    const char *name; /* written in place of the number, if set */
    bool on_request;  /* the planner takes this value only if the spec gives it */
} bl_choice;

/* Parameters are data, so parsing, listing, sweeps and planning need no code per variant. */
typedef struct bl_param {
    const char *name;
    const char *summary;
    const bl_choice *choices; /* the values allowed, or NULL for the range from min to max */
    double min, max;
    bool fractional; /* otherwise whole numbers */
    double fallback; /* the value if the spec has none; 0 lets the planner search the model */
    bool quiet;      /* a written spec leaves it out while it has its fallback value */
    bool optional;   /* a fallback of 0 is the value 0, and is not searched */
    bool may_switch; /* the fallback gives way where another value meets a target FPR in over 10%
                        less */
} bl_param;

/* `self` is what create made. In batch methods, `keys` is as in bl_keys.items, count may be 0, and
 * `done` is NULL or receives the number of leading keys that took effect. */
typedef struct bl_ops {
    bl_status (*add)(void *self, const void *key, size_t length);
    bool (*contains)(const void *self, const void *key, size_t length);
    bl_status (*remove)(void *self, const void *key, size_t length);

    bl_status (*add_u64)(void *self, uint64_t key);
    bool (*contains_u64)(const void *self, uint64_t key);
    bl_status (*remove_u64)(void *self, uint64_t key);

    /* Without these, a precomputed hash is treated as an integer key. */
    bl_status (*add_hash)(void *self, uint64_t hash);
    bool (*contains_hash)(const void *self, uint64_t hash);
    bl_status (*remove_hash)(void *self, uint64_t hash);

    bl_status (*add_many)(void *self, const void *keys, size_t count, size_t *done,
                          bl_key_type type);
    void (*contains_many)(const void *self, const void *keys, size_t count, uint8_t *found,
                          bl_key_type type);
    bl_status (*remove_many)(void *self, const void *keys, size_t count, size_t *done,
                             bl_key_type type);

    /* A static filter gets all of its keys, repeats included, in one call after create. */
    bl_status (*build)(void *self, bl_keys keys);

    bl_status (*add_unseen)(void *self, bl_keys keys, uint8_t *seen, size_t *done);
    bl_status (*concurrent_add)(void *self, const void *keys, size_t count, bl_key_type type);
    void (*concurrent_contains)(const void *self, const void *keys, size_t count, uint8_t *found,
                                bl_key_type type);

    /* Starts to load what a lookup of this precomputed hash will read. */
    void (*prefetch_hash)(const void *self, uint64_t hash);

    /* As bl_add_bulk; `options` is never NULL. */
    bl_status (*add_bulk)(void *self, bl_keys keys, const bl_bulk_options *options);

    void (*reserved[6])(void);
} bl_ops;

struct bl_variant {
    uint32_t abi_version; /* BL_ABI_VERSION; stays the first field in every version */
    const char *name;     /* lower-case letters, digits, '-' and '_' */
    const char *summary;
    const char *formula; /* the model in a line of text, with n keys in m bits */
    bl_param params[BL_MAX_PARAMS];

    /* The expected rate with `keys` distinct keys in shape->bits, or NaN if they cannot be stored.
     * It must not rise with the bits: the planner inverts it by search. Without a model, create
     * gets the capacity and either shape->fpr or shape->bits as the user gave them; the other is 0.
     */
    double (*model)(const bl_shape *shape, uint64_t keys);
    /* A table is extra_bits plus a whole number of grains, of 1 bit unless this method says
     * otherwise. It returns 0 if the parameters do not go together. */
    uint64_t (*grain_bits)(const bl_shape *shape);
    uint64_t extra_bits;
    /* Whether the table is sure to take shape->capacity keys. */
    bool (*holds)(const bl_shape *shape);
    /* In place of the search: given shape->fpr or shape->bits, with the other 0, sets both. */
    bl_status (*size)(bl_shape *shape);
    /* The planner keeps the first parameters that work unless others save over this fraction. */
    double switch_saving;
    /* Cache lines that a lookup reads on average, at capacity. */
    double (*lines)(const bl_shape *shape, bool present);
    bool grows;   /* keeps its rate past its capacity */
    bool forgets; /* keeps only the keys of the last `capacity` adds */

    bl_status (*create)(const bl_shape *shape, bl_isa isa, void **self);
    void (*free)(void *self);
    size_t (*bytes)(const void *self);
    /* Without it, bl_clear frees the filter and creates it again. */
    void (*clear)(void *self);
    bl_ops ops;

    /* Fills all but `overfull`. */
    void (*health)(const void *self, bl_health_report *report);
    size_t (*positions)(const void *self, uint64_t hash, uint64_t positions[BL_MAX_POSITIONS]);
    void (*merge)(void *into, const void *from);

    void (*reserved[8])(void);
};

/* What a plug-in defines. */
extern const bl_variant bloomlab_plugin;

/* Key i of a batch as bytes, whatever the batch's type. */
static inline bl_key bl_key_at(bl_keys keys, size_t i) {
    if (keys.type == BL_KEY_BYTES) {
        return ((const bl_key *)keys.items)[i];
    }
    bl_key word = {(const uint64_t *)keys.items + i, sizeof(uint64_t)};
    return word;
}

/* The memory that built-in tables get: zeroed, aligned to 64 bytes, and on huge pages from 2 MiB,
 * which makes random access to a large table up to a third faster. NULL if there is not enough. The
 * bloomlab program exports these two to its plug-ins. */
void *bl_allocate_table(size_t bytes);
/* `bytes` is as it was allocated. NULL is allowed. */
void bl_release_table(void *table, size_t bytes);
/* The bytes that the process now holds through bl_allocate_table, the library's own use included.
 */
size_t bl_get_allocated_bytes(void);

/* The built-in variants in turn, then NULL. */
const bl_variant *bl_builtin_variant(size_t index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
