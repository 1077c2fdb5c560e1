#include "harness/results/machine.h"

#include "harness/util/format.h"
#include "harness/util/json.h"
#include "harness/util/system.h"

#include <bloomlab.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "GCC " __VERSION__
#endif

static const char *read_cpu_name(const struct utsname *system) {
    const char *name = read_system_text("/proc/cpuinfo", "^model name\\s*: (.*\\S)");
    /* Virtual machines often give a name that covers many generations. */
    return intern_printf("%s (family %s, model %s)", *name ? name : system->machine,
                         read_system_text("/proc/cpuinfo", "^(?:cpu family|CPU part)\\s*: (.*)"),
                         read_system_text("/proc/cpuinfo", "^(?:model|CPU variant)\\s*: (.*)"));
}

/* From sysfs, because sysconf reports the whole socket's last level, not the part one core uses. */
static uint64_t read_cache_bytes(uint64_t level) {
    for (int index = 0; index < 8; index++) {
        const char *cache = intern_printf("/sys/devices/system/cpu/cpu0/cache/index%d", index);
        if (*read_system_text(intern_printf("%s/type", cache), "(Data|Unified)") &&
            read_system_number(intern_printf("%s/level", cache), "(\\d+)") == level) {
            return 1024 * read_system_number(intern_printf("%s/size", cache), "(\\d+)K");
        }
    }
    return 0;
}

static const char *compute_host_id(const struct utsname *system) {
    const char *identity = intern_printf(
        "bloomlab %s%s", read_system_text("/etc/machine-id", "(\\w+)"), system->nodename);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return intern_printf("%.12s", digest);
}

machine machine_detect(void) {
    struct utsname system = {};
    uname(&system);
    bl_isa isa = BL_ISA_AUTO;
    bool has_isa = bl_isa_resolve(BL_ISA_AUTO, &isa) == BL_OK;
    return (machine){
        .id = compute_host_id(&system),
        .cpu = read_cpu_name(&system),
        .cores = get_cpu_list()->ids->len,
        .physical_cores = get_cpu_list()->physical_count,
        .l1_bytes = read_cache_bytes(1),
        .l2_bytes = read_cache_bytes(2),
        .l3_bytes = read_cache_bytes(3),
        .memory_bytes = 1024 * read_system_number("/proc/meminfo", "^MemTotal:\\s*(\\d+)"),
        .page_bytes = (uint64_t)sysconf(_SC_PAGESIZE),
        .huge_pages = read_system_text("/sys/kernel/mm/transparent_hugepage/enabled", "\\[(\\w+)"),
        .system = intern_printf("%s %s", system.sysname, system.machine),
        .isa = g_intern_string(has_isa ? bl_isa_name(isa) : ""),
        .compiler = g_intern_string(COMPILER),
        .flags = g_intern_string(BLOOMLAB_FLAGS),
        .version = g_intern_string(BL_VERSION),
        .commit = g_intern_string(BLOOMLAB_COMMIT),
    };
}

bool machine_equal(const machine *a, const machine *b) {
    return a->id == b->id && a->cpu == b->cpu && a->compiler == b->compiler &&
           a->flags == b->flags && a->version == b->version && a->commit == b->commit;
}

#define TEXT_FIELDS(X)                                                                             \
    X(id) X(cpu) X(huge_pages) X(system) X(compiler) X(flags) X(version) X(commit)
#define COUNT_FIELDS(X)                                                                            \
    X(cores) X(physical_cores) X(l1_bytes) X(l2_bytes) X(l3_bytes) X(memory_bytes) X(page_bytes)

json_t *machine_to_json(const machine *self) {
    json_t *json = json_pack("{so}", "tier", json_new_text(self->isa));
#define SET_TEXT(name) json_set_text(json, #name, self->name);
#define SET_COUNT(name) json_set_count(json, #name, self->name);
    TEXT_FIELDS(SET_TEXT)
    COUNT_FIELDS(SET_COUNT)
    return json;
}

machine machine_from_json(const json_t *json) {
#define GET_TEXT(name) .name = json_get_text(json, #name),
#define GET_COUNT(name) .name = json_get_count(json, #name),
    return (machine){.isa = json_get_text(json, "tier"),
                     TEXT_FIELDS(GET_TEXT) COUNT_FIELDS(GET_COUNT)};
}
