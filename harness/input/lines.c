#include "harness/input/lines.h"

#include "harness/input/records.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t CHUNK_COUNT = 4;

struct line_reader {
    const char **paths;
    line_source source;
    line_chunk chunks[CHUNK_COUNT];
    line_chunk *current;
    size_t batch_start; /* an index into the current chunk's lines */
    size_t batch_end;
    record_parser *parser; /* NULL if the lines are the keys */

    uint64_t total_bytes; /* 0 unless all inputs are regular files */
    uint64_t line_count;
    gint64 next_progress_time; /* 0 if no progress is shown */

    /* Reading and splitting is half of a command's work, so a second thread does it for large
     * files. With a pipe, that core is left to the producer. */
    bool reads_ahead;
    GThread *thread;
    GAsyncQueue *empty;
    GAsyncQueue *filled;
};

/* ---- Opening ---- */

/* g_get_num_processors ignores the affinity mask. */
static bool has_second_cpu(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) > 1;
}

/* Files are opened in turn, so this reports a bad path before any output. Returns total_bytes. */
static uint64_t check_input_files(const char *const *paths, size_t count) {
    uint64_t total_bytes = 0;
    bool are_regular = true;
    for (size_t i = 0; i < count; i++) {
        require_distinct_files(paths[i], "-");
        struct stat file;
        bool is_readable = is_standard_stream(paths[i])
                               ? fstat(STDIN_FILENO, &file) == 0
                               : stat(paths[i], &file) == 0 &&
                                     faccessat(AT_FDCWD, paths[i], R_OK, AT_EACCESS) == 0;
        if (!is_readable || S_ISDIR(file.st_mode)) {
            fatal("cannot read %s: %s", get_input_name(paths[i]),
                  strerror(is_readable ? EISDIR : errno));
        }
        are_regular &= S_ISREG(file.st_mode);
        total_bytes += (uint64_t)file.st_size;
    }
    return are_regular ? total_bytes : 0;
}

line_reader *line_reader_open_input(key_input input) {
    line_reader *reader = g_new0(line_reader, 1);
    size_t path_count = MAX(input.path_count, 1);
    reader->paths = g_new0(const char *, path_count);
    for (size_t i = 0; i < input.path_count; i++) {
        reader->paths[i] = input.paths[i];
    }
    reader->total_bytes = check_input_files(reader->paths, path_count);
    reader->reads_ahead = reader->total_bytes > CHUNK_COUNT * LINE_READ_BYTES && has_second_cpu();
    reader->parser = record_parser_new(input.format);
    reader->source = (line_source){
        .paths = reader->paths,
        .path_count = path_count,
        .file = {.terminator = input.format.is_nul_terminated ? '\0' : '\n', .wait.stop_fd = -1},
        .keeps_empty_lines = reader->parser != nullptr,
    };
    reader->current = reader->chunks;
    reader->current->name = get_input_name(reader->paths[0]);
    return reader;
}

line_reader *line_reader_open(const char *path) {
    return line_reader_open_input((key_input){.paths = &path, .path_count = 1});
}

void line_reader_close(line_reader *reader) {
    if (reader->thread != nullptr) {
        g_async_queue_push_front(reader->empty, &(line_chunk){.is_last = true});
        g_thread_join(reader->thread);
        g_async_queue_unref(reader->empty);
        g_async_queue_unref(reader->filled);
    }
    progress_clear();
    text_stream_close(reader->source.stream);
    for (size_t i = 0; i < CHUNK_COUNT; i++) {
        line_chunk_clear(&reader->chunks[i]);
    }
    g_clear_pointer(&reader->parser, record_parser_free);
    g_free((void *)reader->paths);
    g_free(reader);
}

void line_reader_set_wait_options(line_reader *reader, wait_options options) {
    reader->source.file.wait = options;
}

/* ---- The latest batch ---- */

const bl_key *line_reader_get_records(const line_reader *reader) {
    return reader->parser != nullptr ? reader->parser->records
                                     : reader->current->lines + reader->batch_start;
}

char line_reader_get_terminator(const line_reader *reader) {
    return reader->source.file.terminator;
}

const GString *line_reader_take_header(line_reader *reader) {
    csv_reader *csv = reader->parser != nullptr ? reader->parser->csv : nullptr;
    return csv != nullptr ? csv_reader_take_header(csv) : nullptr;
}

const char *line_reader_get_name(const line_reader *reader) {
    return reader->current->name;
}

uint64_t line_reader_get_line_number(const line_reader *reader, size_t index) {
    if (reader->parser != nullptr) {
        return reader->parser->line_numbers[index];
    }
    const char *record = line_reader_get_records(reader)[index].data;
    uint64_t line = reader->current->first_line_number;
    for (const char *byte = reader->current->text; byte != record; byte++) {
        line += *byte == line_reader_get_terminator(reader);
    }
    return line;
}

void line_reader_fail(const line_reader *reader, size_t index, const char *format, ...) {
    constexpr size_t max_quoted_bytes = 100;
    g_autofree char *message = FORMAT_VARIADIC(format);
    bl_key record = line_reader_get_records(reader)[index];
    fatal("line %" PRIu64 " of %s, '%.*s%s', %s", line_reader_get_line_number(reader, index),
          line_reader_get_name(reader), (int)MIN(record.length, max_quoted_bytes),
          (const char *)record.data, record.length > max_quoted_bytes ? "..." : "", message);
}

void line_reader_require_unambiguous(const line_reader *reader) {
    const record_parser *parser = reader->parser;
    if (parser != nullptr && parser->has_integer_value && !parser->has_text_value) {
        fatal("the lines of %s are integers%s, which is ambiguous for a Parquet filter; give the "
              "column's type with --key-type string, i32, i64 or u64",
              line_reader_get_name(reader), parser->has_header_value ? " under a header" : "");
    }
}

/* ---- Progress ---- */

void line_reader_enable_progress(line_reader *reader) {
    bool is_typed = is_standard_stream(reader->paths[0]) && isatty(STDIN_FILENO);
    if (isatty(STDERR_FILENO) && !is_typed) {
        reader->next_progress_time = g_get_monotonic_time() + G_TIME_SPAN_SECOND;
    }
}

static void show_progress(line_reader *reader) {
    if (reader->next_progress_time == 0 || g_get_monotonic_time() < reader->next_progress_time) {
        return;
    }
    reader->next_progress_time = g_get_monotonic_time() + (G_TIME_SPAN_SECOND / 5);
    formatted line_count = format_count((double)reader->line_count);
    if (reader->total_bytes != 0) {
        double fraction = (double)reader->current->bytes_read / (double)reader->total_bytes;
        progress_show("%s lines, %.0f%%: %s", line_count.text, 100 * fraction,
                      line_reader_get_name(reader));
    } else {
        progress_show("%s lines: %s", line_count.text, line_reader_get_name(reader));
    }
}

/* ---- Reading ---- */

/* Returns at the end of input, or on receiving a chunk that already has is_last set. */
static void *read_ahead(void *data) {
    line_reader *reader = data;
    for (bool is_last = false; !is_last;) {
        line_chunk *chunk = g_async_queue_pop(reader->empty);
        if (chunk->is_last) {
            break;
        }
        line_chunk_fill(chunk, &reader->source);
        is_last = chunk->is_last;
        g_async_queue_push(reader->filled, chunk);
    }
    return nullptr;
}

static void start_thread(line_reader *reader) {
    reader->empty = g_async_queue_new();
    reader->filled = g_async_queue_new();
    for (size_t i = 1; i < CHUNK_COUNT; i++) {
        g_async_queue_push(reader->empty, &reader->chunks[i]);
    }
    reader->thread = g_thread_new("lines", read_ahead, reader);
}

static void advance_chunk(line_reader *reader) {
    if (!reader->reads_ahead) {
        line_chunk_fill(reader->current, &reader->source);
    } else {
        if (reader->thread == nullptr) {
            start_thread(reader);
        }
        g_async_queue_push(reader->empty, reader->current);
        reader->current = g_async_queue_pop(reader->filled);
    }
    if (reader->current->error != nullptr) {
        fatal("%s", reader->current->error);
    }
    reader->batch_end = 0;
    reader->line_count += reader->current->count;
    show_progress(reader);
}

/* The keys of the next lines, which may have none. */
static bl_keys read_next_lines(line_reader *reader) {
    if (reader->batch_end == reader->current->count) {
        advance_chunk(reader);
    }
    reader->batch_start = reader->batch_end;
    size_t count = MIN(reader->current->count - reader->batch_start, LINE_BATCH_KEYS);
    reader->batch_end += count;
    if (reader->parser == nullptr) {
        return (bl_keys){BL_KEY_BYTES, line_reader_get_records(reader), count};
    }
    parse_records(reader->parser, reader->current, reader->batch_start, count);
    return (bl_keys){BL_KEY_BYTES, reader->parser->keys, reader->parser->count};
}

bl_keys line_reader_read_batch(line_reader *reader) {
    bl_keys keys = {.type = BL_KEY_BYTES};
    while (keys.count == 0) {
        const record_parser *parser = reader->parser;
        if (parser != nullptr && parser->error != nullptr) {
            line_reader_fail(reader, parser->count, "%s", parser->error);
        }
        if (reader->current->is_last && reader->batch_end == reader->current->count) {
            line_reader_require_unambiguous(reader);
            break;
        }
        keys = read_next_lines(reader);
    }
    return keys;
}
