#include "harness/cli/options.h"

#include <bloomlab/variant.h>

static const unsigned char script[] = {
#embed "completion.bash"
};

static void print_name(const command *self, const char *name, const char *argument) {
    printf("_bloomlab_options[%s]+=' %s'\n", self->name, name);
    if (argument != nullptr) {
        g_autofree char *kind = g_shell_quote(argument);
        printf("_bloomlab_arguments['%s %s']=%s\n", self->name, name, kind);
    }
}

static void print_command(const command *self) {
    printf("_bloomlab_options[%s]=--help\n", self->name);
    g_autoptr(GArray) options = list_command_options(self);
    for (size_t i = 0; i < options->len; i++) {
        const struct argp_option *option = &g_array_index(options, struct argp_option, i);
        if (get_short_name(option) != 0) {
            print_name(self, (char[]){'-', get_short_name(option), '\0'}, option->arg);
        }
        if (option->name != nullptr) {
            g_autofree char *name = g_strconcat("--", option->name, nullptr);
            print_name(self, name, option->arg);
        }
    }
}

void print_bash_completion(void) {
    puts("declare -gA _bloomlab_options=() _bloomlab_arguments=()\n"
         "declare -gA _bloomlab_values=([FORMAT]='native parquet')");
    for (bl_key_encoding type = BL_ENCODING_STRING; type < BL_ENCODING_END; type++) {
        printf("_bloomlab_values[ENCODING]+=' %s'\n", bl_key_encoding_name(type));
    }
    for (size_t i = 0; bl_builtin_variant(i) != nullptr; i++) {
        printf("_bloomlab_values[SPEC]+=' %s'\n", bl_builtin_variant(i)->name);
    }
    for (bl_isa isa = BL_ISA_SCALAR; isa < BL_ISA_END; isa++) {
        printf("_bloomlab_values[TIER]+=' %s'\n", bl_isa_name(isa));
    }
    for (const command *const *entry = all_commands; *entry != nullptr; entry++) {
        if ((*entry)->group != GROUP_END) {
            print_command(*entry);
        }
    }
    fwrite(script, 1, sizeof script, stdout);
}
