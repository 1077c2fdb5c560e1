#include "harness/input/line_chunk.h"

#include <inttypes.h>
#include <simde/x86/sse2.h>
#include <string.h>

constexpr size_t BLOCK_BYTES = 64;
constexpr size_t MAX_NEWLINES = 1024;
static_assert(BLOCK_BYTES <= LINE_PADDING_BYTES);

void line_chunk_clear(line_chunk *chunk) {
    g_free(chunk->text);
    g_free(chunk->lines);
    g_free(chunk->error);
}

/* ---- Splitting. A "newline" is the terminator, which is a zero byte with -z. ---- */

static uint64_t get_newline_mask(const char *block, char terminator) {
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (size_t offset = 0; offset < BLOCK_BYTES; offset += sizeof(simde__m128i)) {
        simde__m128i bytes = simde_mm_loadu_si128(block + offset);
        simde__m128i equal = simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(terminator));
        mask |= (uint64_t)(unsigned)simde_mm_movemask_epi8(equal) << offset;
    }
    return mask;
}

/* Stores newline offsets from *scanned on, until the text ends or `newlines` is nearly full. */
static size_t find_newlines(const char *text, size_t *scanned, size_t length, char terminator,
                            uint32_t *newlines) {
    size_t count = 0;
    size_t offset = *scanned;
    for (; offset < length && count + BLOCK_BYTES < MAX_NEWLINES; offset += BLOCK_BYTES) {
        uint64_t mask = get_newline_mask(text + offset, terminator);
        /* Three unconditional stores per iteration: a branch per newline would be mispredicted. */
        do {
#pragma GCC unroll 3
            for (int i = 0; i < 3; i++) {
                unsigned bit = (unsigned)__builtin_ctzll(mask | (UINT64_C(1) << 63));
                newlines[count] = (uint32_t)(offset + bit);
                count += mask != 0;
                mask &= mask - 1;
            }
        } while (mask != 0);
    }
    *scanned = offset;
    return count;
}

/* A byte-order mark is stripped from every line, so concatenating files does not change keys. */
static bl_key trim_line(const char *first, const char *end) {
    static const char bom[] = {'\xef', '\xbb', '\xbf'};
    while (G_UNLIKELY(memcmp(first, bom, sizeof bom) == 0)) {
        first += sizeof bom;
    }
    while (end > first && end[-1] == '\r') {
        end--;
    }
    return (bl_key){first, (size_t)(end - first)};
}

static void split_lines(line_chunk *chunk, line_source *source, size_t first_newline,
                        size_t length) {
    const char *text = chunk->text;
    const char terminator = source->file.terminator;
    const bool keeps_empty_lines = source->keeps_empty_lines;
    bl_key *next = chunk->lines;
    size_t start = 0;
    for (size_t scanned = first_newline; scanned < length;) {
        uint32_t newlines[MAX_NEWLINES];
        size_t lines = find_newlines(text, &scanned, length, terminator, newlines);
        for (size_t i = 0; i < lines; i++) {
            *next = G_LIKELY(terminator == '\n') ? trim_line(text + start, text + newlines[i])
                                                 : (bl_key){text + start, newlines[i] - start};
            if (G_LIKELY(next->length != 0) || keeps_empty_lines) {
                next++;
            }
            start = newlines[i] + 1;
        }
        source->lines_read += lines;
    }
    chunk->count = (size_t)(next - chunk->lines);
    source->partial_line = text + start;
    source->partial_line_bytes = length - start;
}

/* ---- Reading ---- */

static void reserve_text(line_chunk *chunk, size_t bytes) {
    if (bytes > chunk->capacity) {
        chunk->capacity = 2 * bytes;
        chunk->text = g_realloc(chunk->text, chunk->capacity + LINE_PADDING_BYTES);
    }
}

static char *find_line_error(const line_source *source, const char *text, size_t length,
                             size_t line_bytes) {
    const char *name = get_input_name(source->file.path);
    if (source->lines_read == 0 && line_bytes == length && length > 0) {
        if (source->file.terminator == '\n' && memchr(text, '\r', length - 1) != nullptr) {
            return g_strdup_printf("%s ends its lines with a carriage return (CR) alone; pipe it "
                                   "through tr '\\r' '\\n'",
                                   name);
        }
        if (text[length - 1] == '\n') {
            return g_strdup_printf("%s has lines, and no zero byte; leave -z out", name);
        }
    }
    if (line_bytes > LINE_MAX_BYTES) {
        return g_strdup_printf("%s: line %" PRIu64 " is longer than the limit of %zu MiB", name,
                               source->lines_read + 1, LINE_MAX_BYTES >> 20);
    }
    return nullptr;
}

/* Appends input to the text's *length bytes until its first line ends, at offset *line_bytes.
 * Returns false after an error or a stop. */
static bool read_first_line(line_chunk *chunk, line_source *source, size_t *length,
                            size_t *line_bytes) {
    const char *newline = nullptr;
    while (newline == nullptr && !chunk->ends_file && *length <= LINE_MAX_BYTES) {
        reserve_text(chunk, *length + LINE_READ_BYTES);
        char *appended = chunk->text + *length;
        ssize_t byte_count = text_stream_read(source->stream, appended, LINE_READ_BYTES);
        if (byte_count < 0) {
            return false;
        }
        newline = memchr(appended, source->file.terminator, (size_t)byte_count);
        chunk->ends_file = byte_count == 0;
        *length += (size_t)byte_count;
    }
    *line_bytes = newline != nullptr ? (size_t)(newline - chunk->text) : *length;
    source->file.error = find_line_error(source, chunk->text, *length, *line_bytes);
    return source->file.error == nullptr;
}

void line_chunk_fill(line_chunk *chunk, line_source *source) {
    if (chunk->lines == nullptr) {
        /* All newlines of a chunk come from one read. */
        chunk->lines = g_new(bl_key, LINE_READ_BYTES);
    }
    size_t length = source->partial_line_bytes;
    /* This never moves the latest chunk's text, which has room for its partial line. */
    reserve_text(chunk, MAX(length, LINE_READ_BYTES));
    if (length != 0) {
        memmove(chunk->text, source->partial_line, length);
    }
    if (source->stream == nullptr) {
        source->file.path = *source->paths++;
        source->path_count--;
        source->lines_read = 0;
        source->stream = text_stream_open(&source->file);
    }
    chunk->name = get_input_name(source->file.path);
    chunk->count = 0;
    chunk->first_line_number = source->lines_read + 1;
    chunk->ends_file = false;

    size_t line_bytes;
    if (source->stream == nullptr || !read_first_line(chunk, source, &length, &line_bytes)) {
        chunk->error = g_steal_pointer(&source->file.error);
        chunk->is_last = true;
        return;
    }
    if (chunk->ends_file) {
        if (length != 0) {
            chunk->text[length++] = source->file.terminator;
        }
        text_stream_close(g_steal_pointer(&source->stream));
        chunk->is_last = source->path_count == 0;
    }
    chunk->bytes_read = source->file.bytes_read;
    memset(chunk->text + length, UINT8_MAX, LINE_PADDING_BYTES);
    split_lines(chunk, source, line_bytes, length);
}
