/* Internal to the line reader: the bytes of one file, decompressed and converted from UTF-16. */
#pragma once

#include "harness/input/lines.h"

#include <sys/types.h>

typedef struct input_file {
    const char *path;
    char terminator; /* of records */
    wait_options wait;

    uint64_t bytes_read; /* before decoding */
    char *error;
} input_file;

typedef struct text_stream text_stream;

/* A failure gives NULL or -1, and sets file->error unless the cause is wait.stop_fd. */
text_stream *text_stream_open(input_file *file);
/* Waits for at least one byte, and returns 0 at the end. `capacity` is at least 4. */
ssize_t text_stream_read(text_stream *stream, char *output, size_t capacity);
void text_stream_close(text_stream *stream);

typedef enum file_type : int {
    FILE_TEXT,
    FILE_UTF16,
    FILE_UTF32,
    FILE_GZIP,
    FILE_COMPRESSED, /* in another format */
    FILE_REFUSED,
} file_type;

/* The type of a file that starts with `head`. For FILE_REFUSED, *cause completes "NAME ..." and is
 * for g_free. */
file_type identify_file_type(const char *head, size_t length, char terminator, char **cause);
