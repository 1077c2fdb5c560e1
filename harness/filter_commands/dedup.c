#include "harness/filter_commands/filter_commands.h"
#include "harness/filter_commands/line_writer.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

/* ---- Signals: they end the input, and take effect after the state is saved ---- */

/* How long the output's reader may take to read the remaining lines after a signal. */
constexpr unsigned DELIVERY_TIMEOUT_SECONDS = 1;

static volatile sig_atomic_t stop_signal;
static int stop_fd;

static void handle_stop_signal(int number) {
    if (stop_signal == 0) {
        stop_signal = number;
        eventfd_write(stop_fd, 1);
        alarm(DELIVERY_TIMEOUT_SECONDS);
    }
}

/* The alarm repeats, to interrupt a write that blocks later. */
static void handle_timeout(int) {
    cancel_blocked_output();
    alarm(DELIVERY_TIMEOUT_SECONDS);
}

static void defer_stop_signals(void) {
    stop_fd = eventfd(0, EFD_CLOEXEC);
    if (stop_fd < 0) {
        fatal("cannot watch for signals: %s", strerror(errno));
    }
    const struct sigaction stop = {.sa_handler = handle_stop_signal, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle_timeout}, nullptr);
    sigaction(SIGINT, &stop, nullptr);
    sigaction(SIGTERM, &stop, nullptr);
    /* Under nohup, SIGHUP stays ignored. */
    struct sigaction inherited;
    if (sigaction(SIGHUP, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
        sigaction(SIGHUP, &stop, nullptr);
    }
}

static void raise_deferred_signal(void) {
    if (stop_signal != 0) {
        (void)signal(stop_signal, SIG_DFL);
        (void)raise(stop_signal);
        /* As PID 1 of a container, the process survives its own signal. */
        exit(128 + stop_signal);
    }
}

/* ---- The state ---- */

constexpr uint64_t DEFAULT_CAPACITY = 500'000;

static bl_filter *create_state(dedup_options options) {
    /* Each stage costs a new line another cache miss, so the factor is large and stages are few. */
    bl_config config = {.variant = "scalable:growth=4",
                        .capacity = options.capacity != 0 ? options.capacity : DEFAULT_CAPACITY,
                        .fpr = options.fpr,
                        .seed = options.seed};
    if (options.window != 0) {
        config.variant = "window";
        config.capacity = options.window;
    }
    bl_filter *filter;
    require_ok(bl_create(&config, &filter));
    return filter;
}

static void require_matching_state(const bl_info *info, dedup_options options) {
    const char *path = options.state_path;
    if (!info->can_grow && !info->forgets) {
        fatal("%s is a %s filter, which cannot grow; build a state with --variant scalable", path,
              info->spec);
    }
    if (info->forgets && info->shape.capacity != options.window) {
        fatal("%s is a window of %" PRIu64 " lines; give that --window, or start a new state", path,
              info->shape.capacity);
    }
    if (!info->forgets && options.window != 0) {
        fatal("%s remembers every line; leave --window out, or start a new state", path);
    }
    if (options.has_seed && info->shape.seed != options.seed) {
        fatal("%s has another seed; leave --seed out, or start a new state", path);
    }
    /* 0.07% and 7e-4 differ in the last bit. */
    if (info->shape.fpr > options.fpr * (1 + 1e-9)) {
        fatal("%s has a target FPR of %s, above --fpr %s; raise --fpr, or start a new state", path,
              format_rate(info->shape.fpr).text, format_rate(options.fpr).text);
    }
}

static bl_filter *load_state(dedup_options options) {
    struct stat file;
    if (stat(options.state_path, &file) == 0 ? file.st_size == 0 : errno == ENOENT) {
        return create_state(options);
    }
    bl_filter *filter = filter_file_load(options.state_path);
    bl_info info = get_filter_info(filter);
    require_matching_state(&info, options);
    return filter;
}

/* ---- Saving ---- */

typedef struct dedup_run {
    dedup_options options;
    bl_filter *filter;
    bool has_lost_output;  /* the filter has lines that will never be delivered */
    double checkpoint_due; /* monotonic seconds; infinite while the saved state is current */
} dedup_run;

static double get_monotonic_seconds(void) {
    return (double)g_get_monotonic_time() / G_TIME_SPAN_SECOND;
}

static void save_if_delivered(dedup_run *run) {
    run->has_lost_output = run->has_lost_output || !wait_for_delivery();
    if (!run->has_lost_output) {
        /* The delivery timeout must not interrupt a save. */
        sigset_t alarm_signal;
        sigemptyset(&alarm_signal);
        sigaddset(&alarm_signal, SIGALRM);
        pthread_sigmask(SIG_BLOCK, &alarm_signal, nullptr);
        filter_file_save(run->filter, run->options.state_path);
        pthread_sigmask(SIG_UNBLOCK, &alarm_signal, nullptr);
    }
    run->checkpoint_due = INFINITY;
}

/* Runs between batches, and as wait_options.on_idle. */
static int save_checkpoint_if_due(void *data) {
    dedup_run *run = data;
    double remaining_seconds = run->checkpoint_due - get_monotonic_seconds();
    if (remaining_seconds > 0) {
        return (int)fmin(ceil(1000 * remaining_seconds), INT_MAX);
    }
    save_if_delivered(run);
    if (run->has_lost_output) {
        eventfd_write(stop_fd, 1);
    }
    return -1;
}

static void save_final_state(dedup_run *run) {
    save_if_delivered(run);
    if (run->has_lost_output && stop_signal != 0) {
        print_notice("%s is unchanged since its last save, because some of the output was not read",
                     run->options.state_path);
    }
    filter_file_unlock();
    raise_deferred_signal();
}

/* ---- The command ---- */

/* Returns false if the filter refused a key, whose index in the batch is then *done. */
static bool print_unseen_records(dedup_run *run, line_reader *lines, size_t *done) {
    for (bl_keys batch;
         !run->has_lost_output && (batch = line_reader_read_batch(lines)).count != 0;) {
        uint8_t seen[LINE_BATCH_KEYS];
        bl_status status = bl_add_unseen_keys(run->filter, batch, seen, done);
        run->has_lost_output |= !write_records(lines, *done, seen, run->options.invert);
        if (status != BL_OK) {
            return false;
        }
        if (run->options.state_path != nullptr) {
            run->checkpoint_due = fmin(run->checkpoint_due,
                                       get_monotonic_seconds() + run->options.checkpoint_seconds);
            save_checkpoint_if_due(run);
        }
    }
    run->has_lost_output |= !write_header(lines); /* of a file with no rows */
    return true;
}

void dedup_lines(key_input keys, dedup_options options) {
    /* The lock file could get that descriptor, and would receive the lines. */
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0) {
        fatal("standard output is closed");
    }
    bool has_state = options.state_path != nullptr;
    if (has_state) {
        filter_file_lock_for_update(options.state_path, false);
        defer_stop_signals();
    }
    g_autoptr(bl_filter) filter = has_state ? load_state(options) : create_state(options);
    g_autoptr(line_reader) lines = open_added_keys(keys, filter, options.state_path);
    enable_progress_beside_output(lines);
    dedup_run run = {.options = options, .filter = filter, .checkpoint_due = INFINITY};
    if (has_state) {
        line_reader_set_wait_options(
            lines,
            (wait_options){.stop_fd = stop_fd, .on_idle = save_checkpoint_if_due, .data = &run});
    }
    size_t done = 0;
    bool is_complete = print_unseen_records(&run, lines, &done);
    g_autofree char *cause = g_strdup(bl_last_error());
    if (has_state) {
        save_final_state(&run);
    }
    if (!is_complete) {
        line_reader_fail(lines, done,
                         "does not fit: %s. The lines before it were processed; for more, start "
                         "a new filter with a higher --fpr, or with --window",
                         cause);
    }
}
