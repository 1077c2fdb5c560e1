/* A command of the program. commands/NAME.c defines `const command NAME_command`. */
#pragma once

#include <argp.h>

/* The sections of `bloomlab --help`, in order. */
typedef enum command_group : int {
    GROUP_MEASURE,
    GROUP_CHOOSE,
    GROUP_USE,
    GROUP_END,
} command_group;

typedef struct command {
    const char *name;
    const char *summary; /* one short line, without a full stop */
    command_group group;
    /* The command's own options. Its parser reports errors with fatal(), never argp_error(). */
    const struct argp *argp;
    bool takes_json;    /* has --json */
    bool takes_plugins; /* has --plugin, which adds to the catalog */
    /* Calls parse_options, does the work and returns the exit status. */
    int (*run)(int argc, char **argv);
} command;

/* Every command, by name, then a null pointer. */
extern const command *const all_commands[];
