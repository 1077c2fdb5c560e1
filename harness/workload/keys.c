#include "harness/workload/keys.h"

#include "harness/util/numbers.h"
#include "harness/workload/zipf.h"

/* No generated string is longer, and its writer touches no byte beyond. */
static constexpr size_t max_text_length = 128;

const key_kind_info key_kinds[] = {
    [KEYS_RANDOM] = {.name = "random", .title = "random integers", .type = BL_KEY_U64},
    [KEYS_SEQUENTIAL] = {.name = "sequential", .title = "sequential integers", .type = BL_KEY_U64},
    [KEYS_MULTIPLES] = {.name = "multiples", .title = "multiples of 1,000", .type = BL_KEY_U64},
    [KEYS_HASHES] = {.name = "hashes", .title = "precomputed hashes", .type = BL_KEY_HASH},
    [KEYS_DECIMAL] = {.name = "decimal", .title = "decimal text", .type = BL_KEY_BYTES},
    [KEYS_WORDS] = {.name = "words", .title = "words", .type = BL_KEY_BYTES},
    [KEYS_URLS] = {.name = "urls", .title = "URLs", .type = BL_KEY_BYTES},
    [KEYS_PREFIXED] = {.name = "prefixed", .title = "URLs of one prefix", .type = BL_KEY_BYTES},
    [KEYS_DIGESTS] = {.name = "digests", .title = "digests", .type = BL_KEY_BYTES},
    [KEYS_FILE] = {.name = "file", .title = "keys from a file", .type = BL_KEY_BYTES},
};

key_kind parse_key_kind(const char *option, const char *text) {
    choice_list generated_kinds = CHOICES(key_kinds);
    generated_kinds.count = KEYS_FILE;
    return parse_choice(option, text, generated_kinds);
}

key_source make_key_source(key_kind kind, uint64_t seed) {
    return (key_source){
        .kind = kind, .seed = seed, .count = GENERATED_KEYS, .max_members = MAX_MEASURED_KEYS};
}

key_range get_absent_range(const key_source *source, uint64_t end) {
    uint64_t first = source->kind == KEYS_FILE ? source->max_members : end;
    return (key_range){first, source->count - first};
}

void key_buffer_clear(key_buffer *buffer) {
    g_free(buffer->items);
    g_free(buffer->text);
    *buffer = (key_buffer){};
}

static void *reserve_buffer(void *memory, size_t *capacity, size_t required) {
    if (required <= *capacity) {
        return memory;
    }
    g_free(memory);
    *capacity = required;
    return g_malloc(required);
}

/* Each writer returns the end of what it wrote. */

static char *write_decimal(char *out, uint64_t index) {
    size_t digits = 1;
    for (uint64_t rest = index; rest >= 10; rest /= 10) {
        digits++;
    }
    for (size_t i = digits; i-- > 0; index /= 10) {
        out[i] = (char)('0' + (index % 10));
    }
    return out + digits;
}

/* Six characters that are unique among the indexes below GENERATED_KEYS. */
static char *write_identifier(char *out, uint64_t seed, uint64_t index) {
    static const char alphabet[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
    uint64_t bits = ((index + seed) * 0x9e3779b97f4a7c15) % GENERATED_KEYS;
    bits = ((bits ^ (bits >> 18)) * 0xbf58476d1ce4e5b9) % GENERATED_KEYS;
    bits ^= bits >> 18;
    for (int i = 0; i < 6; i++, bits /= 64) {
        *out++ = alphabet[bits % 64];
    }
    return out;
}

static char *write_filler(char *out, uint64_t random, size_t length) {
    static const char path[] = "/news/2026/science/articles/measuring-the-deep-ocean/gallery/photos"
                               "/comments/page/archive/topics/weather/maps/index.html?view=full&la";
    constexpr size_t max_length = 70;
    memcpy(out, path + scale_random_word(random, sizeof path - max_length), max_length);
    return out + length;
}

static char *write_text(char *out, const key_source *source, uint64_t index) {
    static const char site[] = "https://www.example.com/";
    static const char directory[] = "catalogue/garden/furniture/tables/details.html?item=";
    if (source->kind == KEYS_DECIMAL) {
        return write_decimal(out, index);
    }
    uint64_t random = get_random_word(source->seed, index);
    if (source->kind == KEYS_DIGESTS) {
        const uint64_t words[] = {random, get_random_word(random, 0), get_random_word(random, 1),
                                  get_random_word(random, 2)};
        return mempcpy(out, words, sizeof words);
    }
    if (source->kind == KEYS_WORDS) {
        /* The sum of two draws peaks at 10 bytes, as the lengths in a dictionary do. */
        size_t length = ((random & 0xffff) % 5) + (((random >> 16) & 0xffff) % 5);
        return write_filler(write_identifier(out, source->seed, index), random, length);
    }
    out = mempcpy(out, site, sizeof site - 1);
    if (source->kind == KEYS_PREFIXED) {
        return write_decimal(mempcpy(out, directory, sizeof directory - 1), index);
    }
    return write_filler(write_identifier(out, source->seed, index), random, (uint32_t)random % 71);
}

/* The indexes in `list` or, if that is null, consecutive ones from `first`. */
typedef struct selection {
    const uint64_t *list;
    uint64_t first;
    size_t count;
} selection;

static uint64_t get_selected_index(selection selected, size_t i) {
    return selected.list ? selected.list[i] : selected.first + i;
}

static void make_integers(uint64_t *keys, key_source source, selection selected) {
    bool random = source.kind == KEYS_RANDOM || source.kind == KEYS_HASHES;
    uint64_t step = source.kind == KEYS_MULTIPLES ? 1000 : 1;
    for (size_t i = 0; i < selected.count; i++) {
        uint64_t index = get_selected_index(selected, i);
        keys[i] = random ? get_random_word(source.seed, index) : index * step;
    }
}

static size_t get_text_bound(const key_source *source, selection selected) {
    if (source->kind != KEYS_FILE) {
        return selected.count * max_text_length;
    }
    size_t bytes = 0;
    for (size_t i = 0; i < selected.count; i++) {
        const bl_key *line = &source->lines[get_selected_index(selected, i)];
        __builtin_prefetch(line->data); /* for the copy that follows */
        bytes += line->length;
    }
    return bytes;
}

/* A file's lines are copied too, so that cache misses on scattered text are not timed. */
static void make_strings(key_buffer *buffer, const key_source *source, selection selected) {
    buffer->text =
        reserve_buffer(buffer->text, &buffer->text_bytes, get_text_bound(source, selected));
    bl_key *keys = buffer->items;
    char *out = buffer->text;
    for (size_t i = 0; i < selected.count; i++) {
        uint64_t index = get_selected_index(selected, i);
        char *end = source->kind == KEYS_FILE
                        ? mempcpy(out, source->lines[index].data, source->lines[index].length)
                        : write_text(out, source, index);
        keys[i] = (bl_key){out, (size_t)(end - out)};
        out = end;
    }
}

static bl_keys make_keys(key_buffer *buffer, const key_source *source, selection selected) {
    bl_key_type type = key_kinds[source->kind].type;
    size_t item = type == BL_KEY_BYTES ? sizeof(bl_key) : sizeof(uint64_t);
    buffer->items = reserve_buffer(buffer->items, &buffer->item_bytes, selected.count * item);
    if (type == BL_KEY_BYTES) {
        make_strings(buffer, source, selected);
    } else {
        make_integers(buffer->items, *source, selected);
    }
    return (bl_keys){type, buffer->items, selected.count};
}

bl_keys generate_key_range(key_buffer *buffer, const key_source *source, key_range range) {
    return make_keys(buffer, source, (selection){.first = range.first, .count = range.count});
}

bl_keys generate_indexed_keys(key_buffer *buffer, const key_source *source, const uint64_t *indexes,
                              size_t count) {
    return make_keys(buffer, source, (selection){.list = indexes, .count = count});
}

void draw_lookup_indexes(key_range members, key_range absent, workload work, uint64_t seed,
                         uint64_t *indexes, size_t count) {
    constexpr uint64_t resolution = 1 << 24;
    uint64_t hit_threshold = (uint64_t)(work.hit_rate * resolution);
    const key_range ranges[] = {absent, members};
    g_autoptr(zipf_sampler) absent_ranks = nullptr;
    g_autoptr(zipf_sampler) member_ranks = nullptr;
    if (work.zipf > 0) {
        absent_ranks = zipf_sampler_new(work.zipf, MIN(absent.count, members.count), ~seed);
        member_ranks = zipf_sampler_new(work.zipf, members.count, get_random_word(~seed, seed));
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t word = get_random_word(seed, i);
        bool is_hit = word % resolution < hit_threshold;
        uint64_t offset = work.zipf > 0 ? draw_zipf_offset(is_hit ? member_ranks : absent_ranks)
                                        : scale_random_word(word, ranges[is_hit].count);
        indexes[i] = ranges[is_hit].first + offset;
    }
}
