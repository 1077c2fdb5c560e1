#include "harness/filter_commands/filter_commands.h"
#include "harness/filter_commands/line_writer.h"
#include "harness/util/fatal.h"

static size_t count_matches(const uint8_t *results, size_t count, uint8_t expected) {
    uint16_t match_count = 0; /* enough for a batch, and narrow lanes vectorise better */
    for (size_t i = 0; i < count; i++) {
        match_count = (uint16_t)(match_count + (results[i] == expected));
    }
    return match_count;
}

uint64_t query_filter_file(const char *path, key_input keys, query_options options) {
    g_autoptr(bl_filter) filter = filter_file_view(path);
    bl_info info = get_filter_info(filter);
    const file_format *format = get_file_format(info.format);
    if (options.format != nullptr && options.format != format) {
        fatal("%s is not in the %s format, but in the %s format; leave --format out", path,
              options.format->name, format->name);
    }
    g_autoptr(line_reader) lines = open_keys(keys, &info, path);
    if (options.count_only) {
        line_reader_enable_progress(lines);
    } else {
        enable_progress_beside_output(lines);
    }
    uint64_t match_count = 0;
    uint8_t found[LINE_BATCH_KEYS];
    for (bl_keys batch; (batch = line_reader_read_batch(lines)).count != 0;) {
        bl_contains_keys(filter, batch, found);
        filter_file_check_view();
        match_count += count_matches(found, batch.count, !options.invert);
        if (!options.count_only) {
            /* Answers are printed at once, so this check cannot wait for the end of input. */
            line_reader_require_unambiguous(lines);
            if (!write_records(lines, batch.count, found, !options.invert)) {
                break;
            }
        }
    }
    if (!options.count_only) {
        write_header(lines); /* of a file with no rows */
    }
    return match_count;
}
