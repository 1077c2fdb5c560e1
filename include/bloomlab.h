/* bloomlab: Bloom filters and their relatives. This header is the reference manual.
 *
 * A filter answers "certainly absent" or "maybe present". It never misses a key that was added.
 *
 * Keys: every operation takes byte strings, integers (_u64) or precomputed hashes (_hash). An
 * integer is the same key as its eight little-endian bytes. A precomputed hash is used as it is, so
 * all of its 64 bits must look random; bl_hash() gives the one that stands for a key.
 *
 * Errors: the library never prints or aborts. A call that fails changes nothing, unless it says
 * otherwise, and sets its `out` handle to NULL.
 *
 * Threads: any number of threads may use the calls that take a const filter at once. Other calls
 * need the filter to themselves, except for those under "Concurrent calls". Every call on a
 * built-in variant runs on a thread with a 64 KiB stack.
 */
#ifndef BLOOMLAB_H
#define BLOOMLAB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define BL_VERSION "0.2.0"

/* The headers compile as C11 and C++17, and later. */
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
#define BL_NODISCARD [[nodiscard]]
#define BL_INT_ENUM : int
#else
#define BL_NODISCARD
#define BL_INT_ENUM
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Errors ---- */

typedef enum bl_status BL_INT_ENUM {
    BL_OK = 0,
    BL_INVALID,    /* a bad spec, number or argument */
    BL_IMPOSSIBLE, /* no table meets the request */
    BL_NO_MEMORY,
    BL_UNSUPPORTED,     /* the variant, or this CPU, cannot do that */
    BL_FULL,            /* no room for the key; every earlier key is still there */
    BL_TOO_MANY_COPIES, /* cuckoo: no room for one more copy of this key; others still fit */
    BL_ABSENT,          /* the key to remove is certainly not in the filter */
    BL_READ_ONLY,       /* the filter is a view of a file or of the caller's memory */
    BL_MISMATCH,        /* the filters differ in a setting */
    BL_IO,              /* a read or write failed; errno says why */
    BL_DAMAGED,         /* not a filter file, or a truncated or corrupt one */
    BL_NEWER_FORMAT,    /* the file needs a later release */
    BL_BUSY,            /* another process holds the file's lock */
    BL_NOT_SYNCED,      /* the file was replaced, but a crash may bring the old one back */
} bl_status;

/* A fixed sentence for the status. */
const char *bl_strerror(bl_status status);

/* The cause, with names and numbers, of this thread's latest failure to plan, create, build, clone,
 * merge, grow, save, load or lock. Other adds and removes are described by their status alone. */
const char *bl_last_error(void);

/* ---- Instruction sets ---- */

/* Every ISA writes the same bytes and gives the same answers. */
typedef enum bl_isa BL_INT_ENUM {
    BL_ISA_AUTO = 0, /* the ISA that BLOOMLAB_ISA names, or else the widest that the CPU has */
    BL_ISA_SCALAR,
    BL_ISA_NEON,
    BL_ISA_AVX2,
    BL_ISA_AVX512,
    BL_ISA_END,
} bl_isa;

/* "scalar", "neon", "avx2", "avx512" or "auto". */
const char *bl_isa_name(bl_isa isa);
bool bl_isa_available(bl_isa isa);
/* The ISA that a filter would get. Fails if the CPU lacks it, or BLOOMLAB_ISA names none. */
BL_NODISCARD bl_status bl_isa_resolve(bl_isa requested, bl_isa *out);

/* ---- Keys in batches ---- */

typedef struct bl_key {
    const void *data; /* may be NULL if length is 0 */
    size_t length;
} bl_key;

typedef enum bl_key_type BL_INT_ENUM { BL_KEY_U64, BL_KEY_BYTES, BL_KEY_HASH } bl_key_type;

/* A batch of any type, for code that handles all three. The library keeps no pointer into it. */
typedef struct bl_keys {
    bl_key_type type;
    const void *items; /* bl_key[count] for BL_KEY_BYTES, otherwise uint64_t[count] */
    size_t count;
} bl_keys;

/* keys[first .. first + count). */
static inline bl_keys bl_keys_slice(bl_keys keys, size_t first, size_t count) {
    if (first != 0) {
        const size_t item_size = keys.type == BL_KEY_BYTES ? sizeof(bl_key) : sizeof(uint64_t);
        keys.items = (const char *)keys.items + (first * item_size);
    }
    keys.count = count;
    return keys;
}

/* How the user's values were turned into keys. A filter can record it, so that the commands and
 * other programs ask in the same way. The library stores it and never converts a key. */
typedef enum bl_key_encoding BL_INT_ENUM {
    BL_ENCODING_UNRECORDED = 0,
    BL_ENCODING_STRING,    /* the text's bytes */
    BL_ENCODING_LOWERCASE, /* the same with A to Z as a to z */
    BL_ENCODING_HEX,       /* the bytes that hexadecimal digits stand for */
    BL_ENCODING_U64,       /* eight little-endian bytes, as the _u64 calls take them */
    BL_ENCODING_I64,       /* the same in two's complement */
    BL_ENCODING_I32,       /* four little-endian bytes */
    BL_ENCODING_END,
} bl_key_encoding;

/* As --key-type has it: "string", "lowercase", "hex", "u64", "i64" or "i32". Otherwise NULL. */
const char *bl_key_encoding_name(bl_key_encoding encoding);

/* ---- Planning and creating ---- */

typedef struct bl_filter bl_filter;
typedef struct bl_variant bl_variant; /* see bloomlab/variant.h */

typedef enum bl_format BL_INT_ENUM {
    BL_FORMAT_NATIVE = 0,
    /* simd 8x32 with XXH64, seed 0 and a power-of-two size. Readers reject over 128 MiB, so only
     * `bits` can ask for more, up to 1 GiB. */
    BL_FORMAT_PARQUET,
} bl_format;

/* Zero means default. Give one of fpr, bits_per_key and bits; with none, fpr is 1%. With fpr and
 * bits but no capacity, the capacity is the most keys that meet the rate; with bits alone, the most
 * that meet 1%. bits is a limit, whereas bits_per_key is rounded up where whole blocks would lose
 * over 1% of it. A very small table gets a margin, so that keys within its capacity almost never
 * leave it at over BL_MAX_FPR_RATIO times its target.
 *
 * A spec is "name" or "name:param=value,...". A parameter that is given is never changed.
 *   classic   k, probes (independent, double)     counting  k
 *   blocked   k, block_bits (512, 64)             cuckoo    fp_bits (4 to 32), bucket (1, 2, 4, 8)
 *   simd      k, word_bits (8x32, 8x64, 16x32)    fuse      fp_bits (1 to 32), arity (3, 4)
 *   scalable  growth, tighten */
typedef struct bl_config {
    const char *variant; /* a spec; "simd" by default */
    uint64_t capacity;   /* distinct keys planned for, up to BL_MAX_CAPACITY */
    double fpr;          /* the target false-positive rate, between 0 and 1 */
    double bits_per_key;
    uint64_t seed;
    uint64_t bits; /* the table's size: exact for classic, otherwise cut to whole blocks */
    bl_isa isa;
    bl_format format;         /* how the filter hashes and is saved */
    const bl_variant *custom; /* your own variant, which the spec then names; outlives the filter */
    bl_key_encoding key_encoding; /* to record; building from integers records BL_ENCODING_U64 */
    unsigned
        threads; /* that bl_build may use; one by default. The table is the same with any number. */
} bl_config;

#define BL_MAX_CAPACITY (UINT64_C(1) << 44)
#define BL_MAX_FPR_RATIO 4
#define BL_MAX_PARAMS 4
#define BL_MAX_SPEC 128

/* A config with nothing left open. */
typedef struct bl_shape {
    uint64_t capacity;
    double fpr; /* the target at capacity or, if a size was given, what that size can guarantee */
    uint64_t bits;
    uint64_t seed;
    double params[BL_MAX_PARAMS]; /* in the order of the variant's descriptor */
} bl_shape;

typedef struct bl_info {
    char spec[BL_MAX_SPEC]; /* with every parameter, as in "classic:k=7" */
    const bl_variant *variant;
    bl_shape shape;
    bl_isa isa;
    bl_format format;
    uint64_t bytes;       /* as bl_bytes(); 0 in the plan of a custom variant that has no model */
    double model_fpr;     /* at capacity; NaN without a model */
    double lines_absent;  /* cache lines that a lookup reads on average, at capacity; 0: unknown */
    double lines_present; /* the same for a key that was added */
    bool can_add;         /* false for a static filter, which is made by bl_build */
    bool can_remove;
    bool can_merge;
    bool can_grow;
    bool can_share; /* has the concurrent calls */
    bool forgets;   /* it holds only the keys of the last shape.capacity adds */
    bl_key_encoding key_encoding;
} bl_info;

/* What bl_create or bl_build would make of this config, to the byte. Allocates nothing. With
 * neither capacity nor bits, it plans for one key. */
BL_NODISCARD bl_status bl_plan(const bl_config *config, bl_info *out);

/* As bl_plan, but bytes, model_fpr and the lines describe the filter once it holds `keys` distinct
 * keys. BL_IMPOSSIBLE if a growing filter cannot take so many. */
BL_NODISCARD bl_status bl_plan_grown(const bl_config *config, uint64_t keys, bl_info *out);

/* The expected rate of a planned filter that holds `keys` distinct keys. NaN without a model, or
 * where the filter cannot hold so many. */
double bl_model_fpr(const bl_info *info, uint64_t keys);

/* An empty filter, to be released with bl_free. BL_UNSUPPORTED for a static variant. BL_INVALID
 * with neither capacity nor bits, unless the variant grows. Here and in bl_build, BL_IMPOSSIBLE for
 * a size so small that the FPR at capacity would be over 99%. */
BL_NODISCARD bl_status bl_create(const bl_config *config, bl_filter **out);

/* The same without planning, which takes most of the time for a small filter. `plan` comes from
 * bl_plan or bl_describe, and may be used any number of times, with any shape.seed. */
BL_NODISCARD bl_status bl_create_from_plan(const bl_info *plan, bl_filter **out);

/* A filter of any variant that holds these keys, which may repeat. Capacity 0 means "as many as
 * given", and then cuckoo and quotient are enlarged for a few copies of each key; more are an
 * error. The keys are only read. */
BL_NODISCARD bl_status bl_build(const bl_config *config, const bl_key *keys, size_t count,
                                bl_filter **out);
BL_NODISCARD bl_status bl_build_u64(const bl_config *config, const uint64_t *keys, size_t count,
                                    bl_filter **out);
BL_NODISCARD bl_status bl_build_hash(const bl_config *config, const uint64_t *hashes, size_t count,
                                     bl_filter **out);
BL_NODISCARD bl_status bl_build_keys(const bl_config *config, bl_keys keys, bl_filter **out);

/* A filter on a bare table in your own memory or mapped file, with no header and no copy. `plan` is
 * that of a built-in variant other than scalable. The table is aligned to 8 bytes (64 is faster),
 * has plan->bytes rounded up to a multiple of 8, and outlives the filter. It is zeroed for an empty
 * filter, or holds what bl_table_bytes gave under the same plan. Nothing checks that: a wrong plan
 * or damaged bytes give wrong answers, though never an access out of bounds. */
BL_NODISCARD bl_status bl_open_table(const bl_info *plan, void *table, size_t bytes,
                                     bl_filter **out);
/* The same, read-only. */
BL_NODISCARD bl_status bl_view_table(const bl_info *plan, const void *table, size_t bytes,
                                     bl_filter **out);

/* A writable copy of a built-in filter. */
BL_NODISCARD bl_status bl_clone(const bl_filter *filter, bl_filter **out);
/* Forgets every key. BL_UNSUPPORTED for a static variant. */
bl_status bl_clear(bl_filter *filter);
/* NULL is allowed. */
void bl_free(bl_filter *filter);

/* Makes the library take its memory from you, in place of malloc and mmap. Call it before any other
 * call, and only once. The functions are as malloc and free, on any thread. Only loading from a
 * pipe and locking still use malloc. */
void bl_set_allocator(void *(*allocate)(size_t bytes), void (*release)(void *memory));

/* ---- Adding ----
 * A Bloom filter takes any number of keys, and past its capacity its rate rises: see bl_health.
 * counting and cuckoo store a copy for each add. cuckoo can refuse (BL_FULL, BL_TOO_MANY_COPIES),
 * and scalable can fail to grow. On a refusal, keys[0 .. *done) are in the filter and the others
 * were not added. `done` may be NULL. Batch calls use a constant amount of stack and no heap. */

bl_status bl_add(bl_filter *filter, const void *key, size_t length);
bl_status bl_add_u64(bl_filter *filter, uint64_t key);
bl_status bl_add_hash(bl_filter *filter, uint64_t hash);
bl_status bl_add_many(bl_filter *filter, const bl_key *keys, size_t count, size_t *done);
bl_status bl_add_many_u64(bl_filter *filter, const uint64_t *keys, size_t count, size_t *done);
bl_status bl_add_many_hash(bl_filter *filter, const uint64_t *hashes, size_t count, size_t *done);
bl_status bl_add_keys(bl_filter *filter, bl_keys keys, size_t *done);

typedef struct bl_bulk_options {
    unsigned threads; /* one by default */
    size_t
        scratch_bytes; /* the most to allocate; by default about the table's size, up to 256 MiB */
} bl_bulk_options;

/* As bl_add_keys, with the same resulting bytes, but may allocate scratch memory and start threads.
 * classic, blocked, simd and counting gain where the table is beyond the caches and the batch has a
 * key for each cache line, or more. Other filters, and a call that gets no scratch memory, take the
 * plain path. `options` may be NULL. bl_build uses this. */
bl_status bl_add_bulk(bl_filter *filter, bl_keys keys, const bl_bulk_options *options);

/* Looks each key up and adds it if it is absent (window always adds it), in order, so a repeat
 * within the batch is seen. seen[i] becomes 0 or 1 for i below *done. `done` may be NULL. */
bl_status bl_add_unseen_keys(bl_filter *filter, bl_keys keys, uint8_t *seen, size_t *done);

/* ---- Looking up ----
 * found[i] becomes 0 or 1. */

bool bl_contains(const bl_filter *filter, const void *key, size_t length);
bool bl_contains_u64(const bl_filter *filter, uint64_t key);
bool bl_contains_hash(const bl_filter *filter, uint64_t hash);
void bl_contains_many(const bl_filter *filter, const bl_key *keys, size_t count, uint8_t *found);
void bl_contains_many_u64(const bl_filter *filter, const uint64_t *keys, size_t count,
                          uint8_t *found);
void bl_contains_many_hash(const bl_filter *filter, const uint64_t *hashes, size_t count,
                           uint8_t *found);
void bl_contains_keys(const bl_filter *filter, bl_keys keys, uint8_t *found);

/* Starts to load what a lookup of this precomputed hash will read. In a table beyond the caches, do
 * so some 16 to 32 keys ahead of bl_contains_hash or bl_add_hash, and their cache misses overlap.
 */
void bl_prefetch_hash(const bl_filter *filter, uint64_t hash);

/* One key against many filters, of any variants and seeds. Their cache misses overlap, and
 * neighbours with the same seed and format share one hash. */
void bl_contains_in_filters(const bl_filter *const *filters, size_t filter_count, const void *key,
                            size_t length, uint8_t *found);

/* ---- Removing: counting and cuckoo ----
 * Each call takes one copy away. Remove only keys that were added: removing a false positive erases
 * another key. A batch stops at the first BL_ABSENT, with keys[0 .. *done) removed. */

bl_status bl_remove(bl_filter *filter, const void *key, size_t length);
bl_status bl_remove_u64(bl_filter *filter, uint64_t key);
bl_status bl_remove_hash(bl_filter *filter, uint64_t hash);
bl_status bl_remove_many(bl_filter *filter, const bl_key *keys, size_t count, size_t *done);
bl_status bl_remove_many_u64(bl_filter *filter, const uint64_t *keys, size_t count, size_t *done);
bl_status bl_remove_many_hash(bl_filter *filter, const uint64_t *hashes, size_t count,
                              size_t *done);
bl_status bl_remove_keys(bl_filter *filter, bl_keys keys, size_t *done);

/* ---- Concurrent calls: classic, blocked and simd ----
 * These may overlap each other freely, on any threads, but not the plain calls. They lose no bit
 * and leave the bytes of a serial build. A lookup finds every key whose add happened before it.
 * On the other variants the adds give BL_UNSUPPORTED, and the lookups are the plain ones. */

bl_status bl_concurrent_add(bl_filter *filter, const void *key, size_t length);
bl_status bl_concurrent_add_u64(bl_filter *filter, uint64_t key);
bl_status bl_concurrent_add_hash(bl_filter *filter, uint64_t hash);
bl_status bl_concurrent_add_keys(bl_filter *filter, bl_keys keys);
bool bl_concurrent_contains(const bl_filter *filter, const void *key, size_t length);
bool bl_concurrent_contains_u64(const bl_filter *filter, uint64_t key);
bool bl_concurrent_contains_hash(const bl_filter *filter, uint64_t hash);
void bl_concurrent_contains_keys(const bl_filter *filter, bl_keys keys, uint8_t *found);

/* ---- Hashing ----
 * The precomputed hash of a key: XXH3 (64 bits) with the filter's seed, or XXH64 for Parquet. Hash
 * once to ask many filters that share a seed. */

uint64_t bl_hash(const bl_filter *filter, const void *key, size_t length);
void bl_hash_keys(const bl_filter *filter, bl_keys keys, uint64_t *hashes);

/* Records how keys are encoded; bl_describe reads it, and files in the native format keep it.
 * BL_MISMATCH if the filter has recorded another encoding. */
BL_NODISCARD bl_status bl_set_key_encoding(bl_filter *filter, bl_key_encoding encoding);

/* ---- Looking inside ---- */

/* The table, as planned, without allocation slack. For scalable, all of its stages so far. */
size_t bl_bytes(const bl_filter *filter);
void bl_describe(const bl_filter *filter, bl_info *out);
/* The table's bl_bytes() bytes, or NULL if it is not one flat array (scalable, custom variants). */
const uint8_t *bl_table_bytes(const bl_filter *filter);

typedef struct bl_health_report {
    double estimated_keys; /* copies count in counting and cuckoo; infinite once all bits are set */
    double fill;           /* the fraction of bits, counters or slots in use */
    double fpr;            /* the rate to expect now, from the table as it is */
    uint64_t stuck;        /* counting: counters that reached 15 and can never fall again */
    bool overfull; /* fpr is over BL_MAX_FPR_RATIO times the target, or past it by more than chance
                      explains */
} bl_health_report;

/* Reads the whole table. BL_UNSUPPORTED for a custom variant without that method. */
BL_NODISCARD bl_status bl_health(const bl_filter *filter, bl_health_report *out);

#define BL_MAX_POSITIONS 64

/* The cells that a key touches, counted from the table's start: bits for classic, blocked and simd
 * (bit i is bit i % 8 of byte i / 8), counters for counting, buckets for cuckoo and slots for fuse.
 * Returns how many it wrote; they may repeat. 0 for a variant that cannot tell. */
size_t bl_positions(const bl_filter *filter, const void *key, size_t length,
                    uint64_t positions[BL_MAX_POSITIONS]);

/* Adds every key of `from` to `into`: classic, blocked, simd and counting. BL_MISMATCH unless spec,
 * size, seed, format and any recorded key encodings are equal; bl_last_error() names the setting
 * that differs. */
BL_NODISCARD bl_status bl_merge(bl_filter *into, const bl_filter *from);

/* ---- Files: built-in variants ----
 * A filter is stored in its own format: bloomlab's, which is versioned and has a checksum, or
 * Parquet's, which has neither a checksum nor a capacity (a loaded one gets the capacity that it
 * has at 1%). Loading tells the two apart. It checks every byte before it returns, so the input may
 * be hostile: BL_DAMAGED or BL_NEWER_FORMAT, and no more memory than the input's size. */

/* Atomic and durable: after a crash or a failure, the path holds the whole old file or the whole
 * new one. BL_NOT_SYNCED is the only failure that leaves the new one. Follows symbolic links and
 * keeps permissions. A pipe, a device or an open descriptor (/dev/stdout) is simply appended to. */
BL_NODISCARD bl_status bl_save(const bl_filter *filter, const char *path);
/* Writes and flushes. */
BL_NODISCARD bl_status bl_save_stream(const bl_filter *filter, FILE *stream);
/* Writes bl_saved_bytes() bytes. BL_INVALID if `capacity` is less. */
BL_NODISCARD bl_status bl_save_memory(const bl_filter *filter, void *buffer, size_t capacity);
/* Writes bytes [offset, offset + bytes) of the same, so that a large filter can be sent in chunks.
 * BL_INVALID past the end. Only a range with the final checksum reads the whole table. */
BL_NODISCARD bl_status bl_save_range(const bl_filter *filter, size_t offset, void *buffer,
                                     size_t bytes);
/* 0 for a custom variant, which cannot be saved. */
size_t bl_saved_bytes(const bl_filter *filter);

/* These give a writable copy. A file or buffer must hold one filter and nothing else; a stream is
 * left just after the filter. */
BL_NODISCARD bl_status bl_load(const char *path, bl_filter **out);
BL_NODISCARD bl_status bl_load_stream(FILE *stream, bl_filter **out);
BL_NODISCARD bl_status bl_load_memory(const void *image, size_t bytes, bl_filter **out);

/* These give a read-only filter without a copy (Parquet's unaligned table is copied). The bytes
 * must stay as they are until bl_free. bl_save leaves a mapped file alone, as it makes a new one.
 */
BL_NODISCARD bl_status bl_map(const char *path, bl_filter **out);
/* BL_INVALID unless `image` is aligned to BL_IMAGE_ALIGNMENT. */
BL_NODISCARD bl_status bl_view_memory(const void *image, size_t bytes, bl_filter **out);

#define BL_IMAGE_ALIGNMENT 64

/* Hold a path's lock from load to save, as the bloomlab commands do, and no update is lost. Readers
 * need none. The path need not exist yet. Without `wait`, a lock that is taken gives BL_BUSY. */
typedef struct bl_file_lock bl_file_lock;
BL_NODISCARD bl_status bl_lock(const char *path, bool wait, bl_file_lock **out);
/* NULL is allowed. Releases the lock even if a forked child still runs. So does the end of the
 * process and its forked children. */
void bl_unlock(bl_file_lock *lock);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
