/* The conformance suite for builds without the harness: other CPUs, and emulated ISAs.
 * Usage: portable_check ISA. It prints each layout's digest, which is the same everywhere. */
#include "harness/conformance/conformance.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void print_digest(const layout_report *report, void *) {
    printf("%s %u %016" PRIx64 "\n", report->layout.text, report->setting_count, report->digest);
    if (report->broken_rule) {
        fprintf(stderr, "%s: %s\n", report->broken_rule, report->failure);
    }
}

int main(int argc, char **argv) {
    bl_isa isa = BL_ISA_AUTO;
    while (argc == 2 && isa < BL_ISA_END && strcmp(argv[1], bl_isa_name(isa)) != 0) {
        isa++;
    }
    if (argc != 2 || isa == BL_ISA_END || bl_isa_resolve(isa, &isa) != BL_OK) {
        fputs("Usage: portable_check ISA, where ISA is auto or one that this CPU has\n", stderr);
        return EXIT_FAILURE;
    }
    conformance_options options = {.only_isa = isa, .on_report = print_digest};
    bool passed = true;
    for (size_t i = 0; bl_builtin_variant(i); i++) {
        const bl_variant *variant = bl_builtin_variant(i);
        passed &= conformance_run((bl_config){.variant = variant->name}, variant, options);
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
