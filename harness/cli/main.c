#include "command_list.h"
#include "harness/cli/command.h"
#include "harness/util/fatal.h"
#include "harness/util/progress.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>

#define DECLARE(name) extern const command name##_command;
#define ADDRESS(name) &name##_command,
FOR_EACH_COMMAND(DECLARE)
const command *const all_commands[] = {FOR_EACH_COMMAND(ADDRESS) nullptr};

static void print_help(void) {
    static const char *const titles[GROUP_END] = {
        [GROUP_MEASURE] = "Measure filters",
        [GROUP_CHOOSE] = "Choose and understand one",
        [GROUP_USE] = "Use one on lines of text",
    };
    puts("Usage: bloomlab COMMAND [OPTION...]\nBloom filters and their relatives.");
    for (command_group group = 0; group < GROUP_END; group++) {
        printf("\n%s:\n", titles[group]);
        for (const command *const *entry = all_commands; *entry; entry++) {
            if ((*entry)->group == group) {
                printf("  %-10s %s\n", (*entry)->name, (*entry)->summary);
            }
        }
    }
    puts("\n`bloomlab COMMAND --help` lists a command's options.\n"
         "Exit status: 0 done; 1 a check or a claim failed, or no key matched; 2 an error.");
}

static int run_command(int argc, char **argv) {
    for (const command *const *entry = all_commands; *entry; entry++) {
        if (strcmp(argv[0], (*entry)->name) == 0) {
            g_autofree char *full_name = g_strconcat("bloomlab ", argv[0], nullptr);
            g_set_prgname(full_name);
            argv[0] = full_name;
            return (*entry)->run(argc, argv);
        }
    }
    if (argv[0][0] == '-') {
        fatal("the command comes first, before '%s'; see bloomlab --help", argv[0]);
    }
    fatal("there is no command '%s'; see bloomlab --help", argv[0]);
}

static int dispatch_command(int argc, char **argv) {
    static const char *const help_words[] = {"help", "--help", "-h", "-?", nullptr};
    if (argc < 2) {
        fatal("a command is needed; see bloomlab --help");
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("bloomlab " BL_VERSION);
        return EXIT_SUCCESS;
    }
    if (!g_strv_contains(help_words, argv[1])) {
        return run_command(argc - 1, argv + 1);
    }
    if (argc > 2) {
        return run_command(2, (char *[]){argv[2], (char[]){"--help"}, nullptr});
    }
    print_help();
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    int status = dispatch_command(argc, argv);
    progress_clear();
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
        fatal("cannot write to standard output: %s", g_strerror(errno));
    }
    return status;
}
