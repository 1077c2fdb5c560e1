/* A small filter, with a record of which key changed which cell. A cell is a bit, a counter or a
 * cuckoo slot. */
#pragma once

#include <bloomlab.h>
#include <glib.h>

typedef enum table_layout : int {
    LAYOUT_BITS,
    LAYOUT_COUNTERS,
    LAYOUT_BLOCKS,
    LAYOUT_BUCKETS,
} table_layout;

/* Values of traced_key.bucket that are not indexes. */
enum : int64_t { BUCKET_STASH = -1, BUCKET_NONE = -2 };

typedef struct traced_key {
    char *text;
    size_t count; /* of positions, which may repeat */
    uint64_t positions[BL_MAX_POSITIONS];

    /* LAYOUT_BUCKETS only. */
    uint64_t fingerprint;
    int64_t first_bucket; /* where the add stored it; BUCKET_NONE if the add was refused */
    int64_t bucket;       /* where it is after all evictions */
} traced_key;

/* The add of `cause` moved the fingerprint of `key`. */
typedef struct eviction {
    const traced_key *cause, *key;
    uint64_t from_bucket, to_bucket;
} eviction;

typedef struct search_result {
    bool ran;
    uint64_t absent_count;   /* lines that are not added keys */
    uint64_t positive_count; /* the false positives among them */
    traced_key *first;       /* the first false positive, or null; also in `queries` */
} search_result;

typedef struct trace {
    bl_filter *filter;
    bl_filter *empty_filter; /* LAYOUT_BUCKETS: for computing fingerprints */
    bl_info info;
    table_layout layout;
    uint64_t bits; /* without a cuckoo filter's stash */
    uint64_t cell_bits;
    uint64_t cell_count;
    uint64_t group_cells; /* in a block or a bucket */
    GPtrArray *added;     /* of traced_key; repeats only if the filter stores copies */
    GPtrArray *queries;   /* of traced_key */
    GHashTable *added_texts;
    GHashTable *owners; /* a position -> a GPtrArray of the added keys that have it */
    GArray *evictions;  /* of eviction, in the order of the adds */
    search_result search;
} trace;

/* Zero means the variant's default, which is small enough to draw. */
typedef struct trace_config {
    const char *spec;
    uint64_t bits;
    uint64_t hashes;
    uint64_t seed;
} trace_config;

typedef enum answer : int { ANSWER_ABSENT, ANSWER_PRESENT, ANSWER_FALSE_POSITIVE } answer;

/* A spec that cannot be drawn is fatal. */
trace *trace_new(const trace_config *config);
void trace_free(trace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace, trace_free)

void trace_add_key(trace *self, const char *key);
traced_key *trace_query_key(trace *self, const char *key);
/* Looks up each line of a word list, and makes the first false positive a query. */
void trace_search_false_positive(trace *self, const char *path);

/* Cell `index` of a table whose cells have `cell_bits` bits. */
uint64_t read_cell(const bl_filter *filter, uint64_t cell_bits, uint64_t index);
uint64_t trace_get_cell(const trace *self, uint64_t index);
/* The added keys that have this position, or null if there are none. */
const GPtrArray *trace_get_owners(const trace *self, uint64_t position);
answer trace_get_answer(const trace *self, const traced_key *key);
/* The first position whose cell is 0, for a key whose answer is ANSWER_ABSENT. Not for
 * LAYOUT_BUCKETS. */
uint64_t trace_find_first_zero(const trace *self, const traced_key *key);
bl_health_report trace_get_health(const trace *self);

/* ---- buckets.c: tracks fingerprints by reading a cuckoo table before and after each call ---- */

uint64_t compute_fingerprint(const trace *self, const traced_key *key);
/* The slots of `bucket` that hold the key's fingerprint. */
size_t count_fingerprint_copies(const trace *self, const traced_key *key, uint64_t bucket);
/* Adds the key, and records its bucket and the evictions. Returns false if the add is refused. */
bool add_to_buckets(trace *self, traced_key *key);

/* ---- render.c ---- */

typedef enum text_style : int {
    STYLE_PLAIN,
    STYLE_FAINT,
    STYLE_BOLD,
    STYLE_GREEN,
    STYLE_RED,
    STYLE_YELLOW
} text_style;

/* Coloured only for a terminal, and only without NO_COLOR. Colour adds no information. */
void print_styled(text_style style, const char *text);

/* A key in quotes, with control characters escaped. */
void print_key(const traced_key *key);

/* In hexadecimal, with as many digits as the widest fingerprint. */
void print_fingerprint(const trace *self, uint64_t fingerprint);

void render_table(const trace *self);

/* ---- output.c and json.c: the whole explanation, on standard output ---- */

void print_trace(const trace *self);
void print_trace_json(const trace *self);
