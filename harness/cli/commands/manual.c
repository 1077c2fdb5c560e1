#include "harness/cli/options.h"
#include "harness/util/fatal.h"

#include <stdlib.h>

static int run_manual(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "man") == 0) {
        print_man_page();
    } else if (argc == 2 && strcmp(argv[1], "bash") == 0) {
        print_bash_completion();
    } else {
        fatal("give 'man' for the man page, or 'bash' for the completion script");
    }
    return EXIT_SUCCESS;
}

/* The build runs this one, so it is in no section of the help. */
const command manual_command = {
    .name = "manual",
    .summary = "Print the man page or the shell's completion script",
    .group = GROUP_END,
    .argp = &(const struct argp){},
    .run = run_manual,
};
