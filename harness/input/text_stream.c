/* A stream is a stack of layers: the descriptor, then a decoder for each encoding that is found. */
#include "harness/input/text_stream.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

constexpr size_t BUFFER_BYTES = 128 << 10;
constexpr int MAX_DECODERS = 4;

struct text_stream {
    input_file *file;
    text_stream *source; /* the layer below */
    ssize_t (*read)(text_stream *self, char *output, size_t capacity);
    /* Each layer uses one of these. */
    int fd;
    z_stream gzip;
    struct archive *archive;
    GIConv converter;

    bool has_ended;
    bool has_failed;
    uint64_t bytes_buffered; /* in total */
    /* This layer's output that the layer above has not consumed. */
    char *unread;
    size_t unread_bytes;
    char buffer[BUFFER_BYTES];
};

/* The first error stands, since a failed read makes the decoders above it fail too. */
static ssize_t report_error(text_stream *self, const char *problem, const char *cause) {
    if (self->source == nullptr || !self->source->has_failed) {
        self->file->error =
            g_strdup_printf("cannot %s %s: %s", problem, get_input_name(self->file->path), cause);
    }
    return -1;
}

static ssize_t read_layer(text_stream *self, char *output, size_t capacity) {
    if (self->has_ended || self->has_failed) {
        return self->has_failed ? -1 : 0;
    }
    ssize_t count = self->read(self, output, capacity);
    self->has_ended = count == 0;
    self->has_failed = count < 0;
    return count;
}

/* Appends to the unread bytes, which must not fill the buffer. */
static ssize_t fill_buffer(text_stream *self) {
    self->unread = memmove(self->buffer, self->unread, self->unread_bytes);
    ssize_t count =
        read_layer(self, self->buffer + self->unread_bytes, BUFFER_BYTES - self->unread_bytes);
    self->unread_bytes += (size_t)MAX(count, 0);
    self->bytes_buffered += (size_t)MAX(count, 0);
    return count;
}

static void consume_bytes(text_stream *self, size_t count) {
    self->unread += count;
    self->unread_bytes -= count;
}

ssize_t text_stream_read(text_stream *stream, char *output, size_t capacity) {
    if (stream->unread_bytes == 0) {
        return read_layer(stream, output, capacity);
    }
    size_t count = MIN(capacity, stream->unread_bytes);
    memcpy(output, stream->unread, count);
    consume_bytes(stream, count);
    return (ssize_t)count;
}

static text_stream *create_layer(input_file *file, text_stream *source) {
    text_stream *self = g_new0(text_stream, 1);
    self->file = file;
    self->source = source;
    self->fd = -1;
    self->unread = self->buffer;
    return self;
}

void text_stream_close(text_stream *stream) {
    while (stream != nullptr) {
        if (stream->fd >= 0 && !is_standard_stream(stream->file->path)) {
            close(stream->fd);
        }
        inflateEnd(&stream->gzip);
        archive_read_free(stream->archive);
        g_clear_pointer(&stream->converter, g_iconv_close);
        text_stream *source = stream->source;
        g_free(stream);
        stream = source;
    }
}

/* ---- The descriptor ---- */

/* Returns false if stop_fd is readable. A regular file is always ready, so on_idle never runs on
 * the thread that reads ahead. */
static bool wait_for_input(int fd, wait_options wait) {
    struct pollfd watched[] = {{.fd = fd, .events = POLLIN},
                               {.fd = wait.stop_fd, .events = POLLIN}};
    int timeout_ms = 0;
    while (TEMP_FAILURE_RETRY(poll(watched, G_N_ELEMENTS(watched), timeout_ms)) == 0) {
        timeout_ms = wait.on_idle != nullptr ? wait.on_idle(wait.data) : -1;
    }
    return watched[1].revents == 0;
}

static ssize_t read_descriptor(text_stream *self, char *output, size_t capacity) {
    while (wait_for_input(self->fd, self->file->wait)) {
        ssize_t count = read(self->fd, output, capacity);
        if (count >= 0) {
            self->file->bytes_read += (size_t)count;
            return count;
        }
        if (errno != EINTR && errno != EAGAIN) {
            return report_error(self, "read", g_strerror(errno));
        }
    }
    return -1;
}

static bool open_descriptor(text_stream *self) {
    const char *path = self->file->path;
    self->read = read_descriptor;
    /* Without O_NONBLOCK, opening a FIFO would wait for its writer and ignore stop_fd. */
    self->fd =
        is_standard_stream(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (self->fd < 0) {
        report_error(self, "read", g_strerror(errno));
        return false;
    }
    /* Hints: a larger pipe means fewer context switches. */
    (void)fcntl(self->fd, F_SETPIPE_SZ, 1 << 20);
    (void)posix_fadvise(self->fd, 0, 0, POSIX_FADV_SEQUENTIAL);
    return true;
}

/* ---- gzip: through zlib, because libarchive does not verify its checksum ---- */

static ssize_t read_gzip(text_stream *self, char *output, size_t capacity) {
    z_stream *gzip = &self->gzip;
    text_stream *source = self->source;
    gzip->next_out = (Bytef *)output;
    gzip->avail_out = (uInt)capacity;
    for (;;) {
        gzip->next_in = (Bytef *)source->unread;
        gzip->avail_in = (uInt)source->unread_bytes;
        int status = inflate(gzip, Z_NO_FLUSH);
        consume_bytes(source, source->unread_bytes - gzip->avail_in);
        if (status == Z_STREAM_END) {
            inflateReset(gzip); /* another member may follow */
        } else if (status != Z_OK && status != Z_BUF_ERROR) {
            return report_error(self, "decompress", gzip->msg ? gzip->msg : zError(status));
        }
        if (gzip->avail_out != capacity) {
            return (ssize_t)(capacity - gzip->avail_out);
        }
        if (source->unread_bytes == 0 && fill_buffer(source) <= 0) {
            bool is_complete = source->has_ended && gzip->total_in == 0;
            return is_complete ? 0 : report_error(self, "decompress", "truncated gzip input");
        }
    }
}

static void open_gzip(text_stream *self) {
    constexpr int gzip_wrapper = 16;
    self->read = read_gzip;
    /* After a failure, inflate returns an error. */
    (void)inflateInit2(&self->gzip, MAX_WBITS + gzip_wrapper);
}

/* ---- Other compression formats ---- */

static la_ssize_t supply_archive_input(struct archive *, void *data, const void **block) {
    text_stream *source = data;
    if (source->unread_bytes == 0 && fill_buffer(source) < 0) {
        return ARCHIVE_FATAL;
    }
    size_t count = source->unread_bytes;
    *block = source->unread;
    consume_bytes(source, count);
    return (la_ssize_t)count;
}

static ssize_t report_archive_error(text_stream *self) {
    const char *cause = archive_error_string(self->archive);
    return report_error(self, "decompress", cause ? cause : "truncated or damaged input");
}

/* Returns ARCHIVE_EOF if the decompressed data is empty. */
static int open_archive(text_stream *self) {
    struct archive *archive = self->archive = archive_read_new();
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_lz4(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
    if (archive_read_open(archive, self->source, nullptr, supply_archive_input, nullptr) !=
            ARCHIVE_OK ||
        archive_filter_code(archive, 0) == ARCHIVE_FILTER_NONE) {
        return ARCHIVE_FATAL;
    }
    return archive_read_next_header(archive, &(struct archive_entry *){});
}

static ssize_t read_archive(text_stream *self, char *output, size_t capacity) {
    int status = self->archive == nullptr ? open_archive(self) : ARCHIVE_OK;
    if (status < 0) {
        return report_archive_error(self);
    }
    la_ssize_t count =
        status == ARCHIVE_EOF ? 0 : archive_read_data(self->archive, output, capacity);
    /* libarchive ends without an error at a concatenated stream whose header is damaged. */
    bool has_unread_input = count == 0 && (fill_buffer(self->source) != 0 ||
                                           (uint64_t)archive_filter_bytes(self->archive, -1) !=
                                               self->source->bytes_buffered);
    return count < 0 || has_unread_input ? report_archive_error(self) : count;
}

/* ---- UTF-16 and UTF-32 ---- */

static ssize_t read_unicode(text_stream *self, char *output, size_t capacity) {
    text_stream *source = self->source;
    for (size_t free_bytes = capacity;;) {
        size_t result =
            g_iconv(self->converter, &source->unread, &source->unread_bytes, &output, &free_bytes);
        if (free_bytes != capacity) {
            return (ssize_t)(capacity - free_bytes);
        }
        if (result == (size_t)-1 && errno != EINVAL) {
            return report_error(self, "decode", "invalid character in UTF-16 or UTF-32 text");
        }
        if (fill_buffer(source) <= 0) {
            bool is_complete = source->has_ended && source->unread_bytes == 0;
            return is_complete ? 0
                               : report_error(self, "decode", "truncated UTF-16 or UTF-32 text");
        }
    }
}

static bool open_unicode(text_stream *self, const char *charset) {
    GIConv converter = g_iconv_open("UTF-8", charset);
    if ((intptr_t)converter == -1) {
        report_error(self, "decode", "iconv lacks UTF-16 or UTF-32");
        return false;
    }
    self->converter = converter;
    self->read = read_unicode;
    return true;
}

/* ---- Choosing the layers ---- */

/* Stops at the first complete record, so that a slow producer is answered at once. */
static bool read_head(text_stream *self) {
    constexpr size_t head_bytes = 4096;
    while (!self->has_ended && !self->has_failed && self->unread_bytes < head_bytes &&
           memchr(self->unread, self->file->terminator, self->unread_bytes) == nullptr) {
        fill_buffer(self);
    }
    return !self->has_failed;
}

text_stream *text_stream_open(input_file *file) {
    text_stream *stream = create_layer(file, nullptr);
    bool is_open = open_descriptor(stream);
    for (int decoder_count = 0; is_open && read_head(stream); decoder_count++) {
        g_autofree char *cause = nullptr;
        file_type type =
            identify_file_type(stream->unread, stream->unread_bytes, file->terminator, &cause);
        if (type == FILE_TEXT) {
            return stream;
        }
        if (type == FILE_REFUSED || decoder_count == MAX_DECODERS) {
            file->error = g_strdup_printf("%s %s", get_input_name(file->path),
                                          cause ? cause : "has too many layers of compression");
            break;
        }
        stream = create_layer(file, stream);
        if (type == FILE_GZIP) {
            open_gzip(stream);
        } else if (type == FILE_COMPRESSED) {
            stream->read = read_archive;
        } else {
            is_open = open_unicode(stream, type == FILE_UTF16 ? "UTF-16" : "UTF-32");
        }
    }
    text_stream_close(stream);
    return nullptr;
}
