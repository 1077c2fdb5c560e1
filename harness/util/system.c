#include "harness/util/system.h"

#include "harness/util/containers.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"

#include <errno.h>
#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>

char *read_file(const char *path, size_t *length) {
    char *text = nullptr;
    g_autoptr(GError) error = nullptr;
    if (!g_file_get_contents(path, &text, length, &error)) {
        fatal("%s", error->message);
    }
    return text;
}

void write_file(const char *path, const char *text) {
    g_autoptr(GError) error = nullptr;
    if (!g_file_set_contents(path, text, -1, &error)) {
        fatal("%s", error->message);
    }
}

void make_directory(const char *path) {
    if (g_mkdir_with_parents(path, 0777) != 0) {
        fatal("cannot create the directory %s: %s", path, g_strerror(errno));
    }
}

const char *read_system_text(const char *path, const char *pattern) {
    g_autofree char *text = nullptr;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    bool found =
        g_file_get_contents(path, &text, nullptr, nullptr) && g_regex_match(regex, text, 0, &match);
    g_autofree char *group = found ? g_match_info_fetch(match, 1) : g_strdup("");
    return g_intern_string(group);
}

uint64_t read_system_number(const char *path, const char *pattern) {
    return g_ascii_strtoull(read_system_text(path, pattern), nullptr, 10);
}

static double read_clock_by_id(clockid_t id) {
    struct timespec now = {};
    clock_gettime(id, &now);
    return (double)now.tv_sec + (1e-9 * (double)now.tv_nsec);
}

double read_clock(void) {
    return read_clock_by_id(CLOCK_MONOTONIC);
}

/* Reading a CPU clock is a system call, so both reads lie outside the timed interval. */
timer start_timer(clockid_t cpu_clock) {
    double cpu_start = read_clock_by_id(cpu_clock);
    return (timer){.cpu_clock = cpu_clock, .cpu_start = cpu_start, .start = read_clock()};
}

duration stop_timer(timer started) {
    double seconds = read_clock() - started.start;
    double cpu_seconds = read_clock_by_id(started.cpu_clock) - started.cpu_start;
    /* A CPU clock that advances only on scheduler ticks says nothing about a short interval. */
    return (duration){seconds, cpu_seconds > 0 ? MIN(cpu_seconds, seconds) : seconds};
}

static uint64_t get_cgroup_available_memory(void) {
    static const struct {
        const char *root, *path_pattern, *limit_file, *usage_pattern;
    } hierarchies[] = {
        {.root = "/sys/fs/cgroup",
         .path_pattern = "^0::(.*)",
         .limit_file = "memory.max",
         .usage_pattern = "^anon (\\d+)"},
        {.root = "/sys/fs/cgroup/memory",
         .path_pattern = "[:,]memory[,\\w]*:(.*)",
         .limit_file = "memory.limit_in_bytes",
         .usage_pattern = "^total_rss (\\d+)"},
    };
    uint64_t available = UINT64_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(hierarchies); i++) {
        const char *cgroup = read_system_text("/proc/self/cgroup", hierarchies[i].path_pattern);
        g_autofree char *path = g_strconcat(cgroup, "/", nullptr);
        /* The limit of every ancestor applies: Slurm and systemd set it on a parent. */
        for (char *slash; (slash = strrchr(path, '/'));) {
            *slash = '\0';
            const char *directory = intern_printf("%s%s", hierarchies[i].root, path);
            uint64_t limit = read_system_number(
                intern_printf("%s/%s", directory, hierarchies[i].limit_file), "^(\\d+)");
            uint64_t used = read_system_number(intern_printf("%s/memory.stat", directory),
                                               hierarchies[i].usage_pattern);
            available = limit ? MIN(available, limit - MIN(used, limit)) : available;
        }
    }
    return available;
}

uint64_t get_available_memory(void) {
    struct rlimit address_space = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &address_space);
    uint64_t cgroup = get_cgroup_available_memory();
    uint64_t system = 1024 * read_system_number("/proc/meminfo", "^MemAvailable:\\s*(\\d+)");
    return MIN(MIN(cgroup, address_space.rlim_cur), system ? system : UINT64_MAX);
}

uint64_t get_resident_memory(void) {
    malloc_trim(0);
    /* Unlike statm, this counts the pages themselves. */
    return 1024 * read_system_number("/proc/self/smaps_rollup", "^Anonymous:\\s*(\\d+)");
}

static void *detect_cpus(void *) {
    cpu_set_t allowed = {};
    sched_getaffinity(0, sizeof allowed, &allowed);
    cpu_list *cpus = NEW(cpu_list, .ids = NEW_ARRAY(size_t));
    g_autoptr(GPtrArray) cores = g_ptr_array_new();
    for (size_t id = 0; id < CPU_SETSIZE; id++) {
        if (CPU_ISSET(id, &allowed)) {
            const char *siblings = read_system_text(
                intern_printf("/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list", id),
                "(.+)");
            bool is_new_core = add_unique_pointer(cores, siblings) || !*siblings;
            guint index = is_new_core ? (guint)cpus->physical_count++ : cpus->ids->len;
            g_array_insert_val(cpus->ids, index, id);
        }
    }
    return cpus;
}

const cpu_list *get_cpu_list(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, detect_cpus, nullptr);
}
