#include "harness/filter_commands/line_writer.h"

#include "harness/util/fatal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t BUFFER_BYTES = 256 << 10;

static volatile sig_atomic_t is_cancelled;

[[noreturn]] static void report_write_error(void) {
    fatal("cannot write to standard output: %s", strerror(errno));
}

void cancel_blocked_output(void) {
    is_cancelled = true;
}

/* Inlined, it would take registers from the loop in write_records. */
[[gnu::noinline]] static bool write_all(const char *bytes, size_t count) {
    while (count != 0) {
        ssize_t written = write(STDOUT_FILENO, bytes, count);
        if (written >= 0) {
            bytes += written;
            count -= (size_t)written;
        } else if (errno == EAGAIN) {
            (void)poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno == EPIPE) {
            return false;
        } else if (errno != EINTR) {
            report_write_error();
        }
        if (count != 0 && is_cancelled) {
            return false;
        }
    }
    return true;
}

/* Branch-free, because mixed results would be mispredicted. */
static size_t select_indices(const uint8_t *results, size_t count, uint8_t expected,
                             uint16_t *indices) {
    static_assert(LINE_BATCH_KEYS <= UINT16_MAX);
    size_t selected_count = 0;
    for (size_t i = 0; i < count; i++) {
        indices[selected_count] = (uint16_t)i;
        selected_count += results[i] == expected;
    }
    return selected_count;
}

bool write_header(line_reader *reader) {
    (void)signal(SIGPIPE, SIG_IGN);
    const GString *header = line_reader_take_header(reader);
    return header == nullptr || (write_all(header->str, header->len) && write_all("\n", 1));
}

bool write_records(line_reader *reader, size_t count, const uint8_t *results, uint8_t expected) {
    static char buffer[BUFFER_BYTES + LINE_PADDING_BYTES];
    if (!write_header(reader)) {
        return false;
    }
    const bl_key *lines = line_reader_get_records(reader);
    const char terminator = line_reader_get_terminator(reader);
    uint16_t indices[LINE_BATCH_KEYS];
    size_t selected_count = select_indices(results, count, expected, indices);
    size_t length = 0;
    for (size_t i = 0; i < selected_count; i++) {
        bl_key line = lines[indices[i]];
        if (length + line.length >= BUFFER_BYTES) {
            if (!write_all(buffer, length)) {
                return false;
            }
            length = 0;
        }
        if (G_LIKELY(line.length <= LINE_PADDING_BYTES)) {
            memcpy(buffer + length, line.data, LINE_PADDING_BYTES);
            length += line.length;
        } else if (line.length < BUFFER_BYTES) {
            memcpy(buffer + length, line.data, line.length);
            length += line.length;
        } else if (!write_all(line.data, line.length)) {
            return false;
        }
        buffer[length++] = terminator;
    }
    return write_all(buffer, length);
}

/* The file type bits of standard output. */
static mode_t get_output_type(void) {
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 ? output.st_mode & S_IFMT : 0;
}

void enable_progress_beside_output(line_reader *reader) {
    if (!isatty(STDOUT_FILENO) && get_output_type() != S_IFIFO) {
        line_reader_enable_progress(reader);
    }
}

static bool has_unread_output(void) {
    mode_t type = get_output_type();
    int unread_bytes = 0;
    if (type == S_IFIFO || type == S_IFSOCK) {
        ioctl(STDOUT_FILENO, type == S_IFIFO ? FIONREAD : TIOCOUTQ, &unread_bytes);
    }
    return unread_bytes > 0;
}

bool wait_for_delivery(void) {
    /* After a crash, an output file must not lack lines that the state has. EINVAL: not a file. */
    if (TEMP_FAILURE_RETRY(fdatasync(STDOUT_FILENO)) != 0 && errno != EINVAL) {
        report_write_error();
    }
    /* No event signals an empty pipe, so this polls; poll returns 1 when the reader has closed. */
    for (int timeout_ms = 1; has_unread_output(); timeout_ms = MIN(2 * timeout_ms, 50)) {
        bool is_closed = poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, timeout_ms) == 1;
        if ((is_closed || is_cancelled) && has_unread_output()) {
            return false;
        }
    }
    /* Closing a socket discards its unread data, and leaves ECONNRESET here. */
    int error = 0;
    getsockopt(STDOUT_FILENO, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    return error == 0;
}
