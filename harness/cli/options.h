/* Reading a command line, and the options that commands share. */
#pragma once

#include "harness/cli/command.h"

#include <bloomlab.h>
#include <glib.h>

typedef struct common_options {
    bool json;
    bl_isa isa;        /* the one in use */
    bl_isa forced_isa; /* the same if the user chose it, otherwise BL_ISA_AUTO */
} common_options;

/* An array of struct argp_option: the command's options, its children's and the shared ones. */
GArray *list_command_options(const command *self);

/* An option's short name, or 0. */
char get_short_name(const struct argp_option *option);

/* Documents that are generated from those options, on standard output. */
void print_man_page(void);
void print_bash_completion(void);

/* Runs the command's parser with `input` as state->input. Invalid options, and abbreviations of
 * long ones, are fatal. --isa, which every command has, sets BLOOMLAB_ISA, so filters follow it
 * with bl_config.isa left at its default. */
common_options parse_options(const command *self, int argc, char **argv, void *input);
