/* What the harness asks of the operating system: files, clocks, memory and CPUs. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <time.h>

/* Failures of these three are fatal. read_file returns the contents for g_free, and `length` may be
 * null. write_file is atomic. */
char *read_file(const char *path, size_t *length);
void write_file(const char *path, const char *text);
void make_directory(const char *path);

/* The first group that `pattern` captures in a file such as /proc/meminfo: interned text, or a
 * number. "" and 0 if the file or the match is missing. */
const char *read_system_text(const char *path, const char *pattern);
uint64_t read_system_number(const char *path, const char *pattern);

/* Seconds on the monotonic clock. */
double read_clock(void);

typedef struct timer {
    clockid_t cpu_clock; /* CLOCK_PROCESS_CPUTIME_ID or CLOCK_THREAD_CPUTIME_ID */
    double cpu_start, start;
} timer;

typedef struct duration {
    double seconds;
    double cpu_seconds; /* less than `seconds` if the work was descheduled */
} duration;

timer start_timer(clockid_t cpu_clock);
duration stop_timer(timer started);

/* Bytes that the process can still allocate, within its own limit and those of its cgroups. */
uint64_t get_available_memory(void);
/* The anonymous memory that the process has resident, after returning what it has freed. */
uint64_t get_resident_memory(void);

/* The logical CPUs that the process may use. */
typedef struct cpu_list {
    GArray *ids;           /* of size_t: one CPU of each physical core, then their SMT siblings */
    size_t physical_count; /* cores */
} cpu_list;

const cpu_list *get_cpu_list(void);
