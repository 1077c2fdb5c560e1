#include "harness/cli/options.h"

#include "harness/catalog/catalog.h"
#include "harness/util/fatal.h"

#include "harness/util/format.h"

#include <stdlib.h>

/* Clear of the keys that commands choose for themselves. */
enum : int { OPTION_ISA = 0x7000, OPTION_JSON, OPTION_PLUGIN };

typedef struct parser_inputs {
    void *command_input;
    common_options common;
} parser_inputs;

static error_t parse_common(int key, char *argument, struct argp_state *state) {
    common_options *common = state->input;
    switch (key) {
    case OPTION_ISA:
        g_setenv("BLOOMLAB_ISA", bl_isa_name(parse_isa("--isa", argument)), true);
        return 0;
    case OPTION_JSON:
        common->json = true;
        return 0;
    case OPTION_PLUGIN:
        catalog_load_plugin(argument);
        return 0;
    case ARGP_KEY_ARG:
        fatal("unexpected argument '%s'; see --help", argument);
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static error_t set_child_inputs(int key, char *, struct argp_state *state) {
    if (key != ARGP_KEY_INIT) {
        return ARGP_ERR_UNKNOWN;
    }
    parser_inputs *inputs = state->input;
    state->child_inputs[0] = inputs->command_input;
    state->child_inputs[1] = &inputs->common;
    /* getopt names a bad option itself; this drops the second line that argp would add. */
    state->err_stream = nullptr;
    return 0;
}

constexpr int MAX_SHARED_OPTIONS = 4;

/* Ends with a zeroed entry. */
static void get_shared_options(const command *self, struct argp_option out[MAX_SHARED_OPTIONS]) {
    *out++ = (struct argp_option){"isa", OPTION_ISA, "TIER", 0,
                                  "Force a tier: scalar, avx2, avx512 or neon"};
    if (self->takes_json) {
        *out++ = (struct argp_option){"json", OPTION_JSON, nullptr, 0, "Print JSON"};
    }
    if (self->takes_plugins) {
        *out++ = (struct argp_option){"plugin", OPTION_PLUGIN, "FILE", 0,
                                      "Load a filter from a shared object; may be repeated"};
    }
    *out = (struct argp_option){};
}

static void append_options(GArray *list, const struct argp_option *option) {
    for (; option && (option->name || option->key || option->doc); option++) {
        g_array_append_vals(list, option,
                            (option->name || option->key) && !(option->flags & OPTION_DOC));
    }
}

GArray *list_command_options(const command *self) {
    GArray *list = NEW_ARRAY(struct argp_option);
    append_options(list, self->argp->options);
    for (const struct argp_child *child = self->argp->children; child && child->argp; child++) {
        append_options(list, child->argp->options);
    }
    struct argp_option shared[MAX_SHARED_OPTIONS];
    get_shared_options(self, shared);
    append_options(list, shared);
    return list;
}

char get_short_name(const struct argp_option *option) {
    return (char)(option->key > ' ' && option->key <= '~' ? option->key : 0);
}

static bool requires_value(const struct argp_option *option) {
    return option->arg && !(option->flags & OPTION_ARG_OPTIONAL);
}

/* Returns whether the next argument is this option's value. An abbreviation is fatal: getopt would
 * accept --bits for --bits-per-key, and each new option would change what others mean. */
static bool check_long_option(const GArray *options, const char *argument) {
    size_t length = strcspn(argument, "=");
    g_autoptr(GString) matches = g_string_new(nullptr);
    FOR_EACH(const struct argp_option, option, options) {
        if (option->name && strncmp(option->name, argument, length) == 0) {
            if (option->name[length] == '\0') {
                return requires_value(option) && !argument[length];
            }
            append_list_item(matches, intern_printf("--%s", option->name));
        }
    }
    if (matches->len > 0) {
        fatal("unknown option '--%.*s'; options cannot be abbreviated (did you mean %s?)",
              (int)length, argument, matches->str);
    }
    return false;
}

static bool has_separate_value(const GArray *options, const char *letters) {
    for (; *letters; letters++) {
        FOR_EACH(const struct argp_option, option, options) {
            if (get_short_name(option) == *letters && option->arg) {
                return requires_value(option) && !letters[1];
            }
        }
    }
    return false;
}

static void reject_abbreviations(const command *self, int argc, char **argv) {
    g_autoptr(GArray) options = list_command_options(self);
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (argv[i][0] == '-') {
            i += argv[i][1] == '-' ? check_long_option(options, argv[i] + 2)
                                   : has_separate_value(options, argv[i] + 1);
        }
    }
}

common_options parse_options(const command *self, int argc, char **argv, void *input) {
    reject_abbreviations(self, argc, argv);
    struct argp_option shared[MAX_SHARED_OPTIONS];
    get_shared_options(self, shared);
    const struct argp common = {.options = shared, .parser = parse_common};
    const struct argp_child children[] = {{self->argp}, {&common}, {}};
    const struct argp root = {.parser = set_child_inputs, .children = children};

    parser_inputs inputs = {.command_input = input};
    if (argp_parse(&root, argc, argv, 0, nullptr, &inputs) != 0) {
        exit(EXIT_ERROR);
    }
    require_ok(bl_isa_resolve(BL_ISA_AUTO, &inputs.common.isa));
    if (g_strcmp0(g_getenv("BLOOMLAB_ISA"), bl_isa_name(inputs.common.isa)) == 0) {
        inputs.common.forced_isa = inputs.common.isa;
    }
    return inputs.common;
}
