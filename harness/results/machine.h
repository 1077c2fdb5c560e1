/* The computer and the build that a run was measured on. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* Strings are interned and never null. A number is 0 if it is unknown. */
typedef struct machine {
    const char *id; /* a digest that distinguishes hosts without naming them */
    const char *cpu;
    uint64_t cores;          /* logical CPUs that the process may use */
    uint64_t physical_cores; /* fewer if some of those are SMT siblings */
    uint64_t l1_bytes, l2_bytes, l3_bytes;
    uint64_t memory_bytes;
    uint64_t page_bytes;
    const char *huge_pages; /* the kernel's policy: "always", "madvise" or "never" */
    const char *system;
    const char *isa; /* the default one; each case has its own */
    const char *compiler;
    const char *flags;
    const char *version; /* of bloomlab */
    const char *commit;
} machine;

machine machine_detect(void);

/* Whether times from the two may be pooled: one host, one build. */
bool machine_equal(const machine *a, const machine *b);

json_t *machine_to_json(const machine *self);
machine machine_from_json(const json_t *json);
