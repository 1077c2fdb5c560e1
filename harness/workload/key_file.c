#include "harness/workload/key_file.h"

#include "harness/catalog/baselines/baselines.h"
#include "harness/util/containers.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/progress.h"

typedef struct key_reader {
    key_format format;
    bl_filter *seen;
    const bl_filter *members; /* keys to count as members and skip; may be null */
    GArray *keys;             /* of bl_key */
    GStringChunk *text;
    uint64_t max_stored;
    bool stops_when_full; /* otherwise it counts the lines to the end */
    GArray *queries;      /* receives every key, as a bl_key; may be null */
} key_reader;

static bl_filter *create_exact_set(void) {
    bl_config config = {.variant = exact_variant.name, .custom = &exact_variant, .capacity = 1};
    bl_filter *set = nullptr;
    require_ok(bl_create(&config, &set));
    return set;
}

static line_counts read_distinct_keys(const key_reader *self, const char *path) {
    g_autoptr(line_reader) reader = line_reader_open_input(
        (key_input){.paths = &path, .path_count = 1, .format = self->format});
    line_counts counts = {};
    for (bl_keys batch; !(self->stops_when_full && self->keys->len >= self->max_stored) &&
                        (batch = line_reader_read_batch(reader)).count > 0;) {
        uint8_t is_repeat[LINE_BATCH_KEYS];
        if (self->keys->len + (self->queries ? self->queries->len : 0) > G_MAXINT ||
            bl_add_unseen_keys(self->seen, batch, is_repeat, nullptr) != BL_OK) {
            fatal("%s has more keys than memory can hold", path);
        }
        for (size_t i = 0; i < batch.count; i++) {
            bl_key key = bl_key_at(batch, i);
            if (self->queries) {
                key.data = g_string_chunk_insert_len(self->text, key.data, (gssize)key.length);
                g_array_append_val(self->queries, key);
            }
            if (is_repeat[i]) {
                counts.repeats++;
            } else if (self->members && bl_contains(self->members, key.data, key.length)) {
                counts.members++;
            } else if (self->keys->len < self->max_stored) {
                key.data = g_string_chunk_insert_len(self->text, key.data, (gssize)key.length);
                g_array_append_val(self->keys, key);
            }
        }
        counts.lines += batch.count;
        progress_show("reading %s", path);
    }
    if (self->keys->len == 0 || (self->queries && self->queries->len == 0)) {
        fatal("%s has no keys", line_reader_get_name(reader));
    }
    return counts;
}

static void shuffle_keys(bl_key *keys, size_t count, uint64_t seed) {
    for (size_t i = count; i > 1; i--) {
        size_t other = scale_random_word(get_random_word(seed, i), i);
        bl_key last = keys[i - 1];
        keys[i - 1] = keys[other];
        keys[other] = last;
    }
}

static char *hash_keys(const GArray *keys) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    FOR_EACH(const bl_key, key, keys) {
        g_checksum_update(checksum, key->data, (gssize)key->length + 1);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

static uint8_t *find_members(const bl_filter *members, const GArray *queries) {
    uint8_t *is_member = g_malloc(queries->len);
    bl_contains_many(members, (const void *)queries->data, queries->len, is_member);
    return is_member;
}

/* `queries`, unless null, receives every line of `absent_path`. */
static key_file *read_key_files(const char *path, const char *absent_path, key_format format,
                                uint64_t seed, GArray *queries) {
    key_file *self = NEW(key_file, .text = g_string_chunk_new(1 << 20));
    bl_filter *members = create_exact_set();
    key_reader reader = {.format = format,
                         .seen = members,
                         .keys = NEW_ARRAY(bl_key),
                         .text = self->text,
                         .max_stored = UINT64_MAX};
    self->counts = read_distinct_keys(&reader, path);
    uint64_t distinct_count = reader.keys->len;
    if (absent_path) {
        reader.members = members;
        reader.queries = queries;
        reader.seen = create_exact_set();
        self->absent_counts = read_distinct_keys(&reader, absent_path);
        bl_free(reader.seen);
    }
    uint8_t *query_is_member = queries ? find_members(members, queries) : nullptr;
    bl_free(members);
    if (absent_path && !queries && reader.keys->len == distinct_count) {
        fatal("%s has no key that is absent from %s", absent_path, path);
    }
    if (!absent_path && reader.keys->len == 1) {
        fatal("%s has 1 distinct key; the minimum is 2, one to add and one to hold out", path);
    }
    uint64_t key_count = reader.keys->len;
    if (queries) {
        g_array_append_vals(reader.keys, queries->data, queries->len);
    }
    self->sha256 = hash_keys(reader.keys);
    self->source =
        (key_source){.kind = KEYS_FILE,
                     .seed = seed,
                     .count = key_count,
                     .query_count = reader.keys->len - key_count,
                     .query_is_member = query_is_member,
                     .max_members = absent_path ? distinct_count : (distinct_count + 1) / 2};
    self->source.lines = (void *)g_array_free(reader.keys, false);
    shuffle_keys(self->source.lines, distinct_count, seed);
    shuffle_keys(self->source.lines + distinct_count, self->source.count - distinct_count, seed);
    return self;
}

key_file *key_file_read(const char *path, const char *absent_path, key_format format,
                        uint64_t seed) {
    return read_key_files(path, absent_path, format, seed, nullptr);
}

key_file *key_file_read_with_queries(const char *path, const char *queries_path, key_format format,
                                     uint64_t seed) {
    g_autoptr(GArray) queries = NEW_ARRAY(bl_key);
    return read_key_files(path, queries_path, format, seed, queries);
}

/* The keys are overlapping substrings of one random text, so each costs a single byte of it. */
static void generate_substrings(key_file *self, const GArray *sample, uint64_t seed) {
    /* Random strings of this length do not repeat, and shorter ones hash no faster. */
    constexpr size_t min_length = 8;
    constexpr double max_mean_length = 1024;
    size_t max_length = min_length;
    double mean_length = 0;
    FOR_EACH(const bl_key, key, sample) {
        max_length = MAX(max_length, key->length);
        mean_length += (double)key->length / sample->len;
    }
    if (mean_length > max_mean_length) {
        fatal("--keys: the lines average %s, and the limit is %s; hash such keys yourself and use "
              "--key-type hash",
              format_bytes(mean_length).text, format_bytes(max_mean_length).text);
    }
    size_t text_length = self->source.count + max_length;
    g_autofree char *random_text = g_malloc(text_length);
    for (size_t i = 0; i < text_length; i++) {
        random_text[i] = (char)get_random_word(seed, i);
    }
    const char *text = g_string_chunk_insert_len(self->text, random_text, (gssize)text_length);
    self->source.lines = g_new(bl_key, self->source.count);
    for (size_t i = 0; i < self->source.count; i++) {
        size_t length = g_array_index(sample, bl_key, i % sample->len).length;
        self->source.lines[i] = (bl_key){text + i, MAX(length, min_length)};
    }
}

key_file *key_file_imitate(const char *path, key_format format, uint64_t *key_count,
                           uint64_t seed) {
    constexpr uint64_t sample_size = 100'000;
    constexpr uint64_t max_members = 12'000'000;
    constexpr uint64_t absent_count = 2'000'000;
    key_file *self = NEW(key_file, .text = g_string_chunk_new(1 << 20));
    g_autoptr(GArray) sample = NEW_ARRAY(bl_key);
    key_reader reader = {.format = format,
                         .keys = sample,
                         .text = self->text,
                         .max_stored = sample_size,
                         .stops_when_full = *key_count > 0};
    bl_config counter = {.variant = "scalable", .capacity = sample_size, .fpr = 1e-6};
    require_ok(bl_create(&counter, &reader.seen));
    self->counts = read_distinct_keys(&reader, path);
    bl_free(reader.seen);
    *key_count = *key_count ? *key_count : self->counts.lines - self->counts.repeats;
    uint64_t member_count = CLAMP(*key_count, sample_size, max_members);
    self->source = (key_source){
        .kind = KEYS_FILE, .count = member_count + absent_count, .max_members = member_count};
    generate_substrings(self, sample, seed);
    return self;
}

void key_file_free(key_file *self) {
    g_free(self->source.lines);
    g_free(self->source.query_is_member);
    g_string_chunk_free(self->text);
    g_free(self->sha256);
    g_free(self);
}
