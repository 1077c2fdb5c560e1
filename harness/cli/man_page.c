#include "harness/cli/options.h"

#include <bloomlab/variant.h>

static const char opening[] =
    ".TH BLOOMLAB 1 \"\" \"bloomlab " BL_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\nbloomlab \\- measure, choose and use Bloom filters and their relatives\n"
    ".SH SYNOPSIS\n.B bloomlab\n.I COMMAND\n.RI [ OPTION ...]\n"
    ".SH DESCRIPTION\n"
    "A filter tells that a key is certainly absent, or that it may be present.\n"
    "It never misses a key that was added.\n"
    ".PP\nData goes to standard output, and messages to standard error.\n"
    "A key is the bytes of a line.\n"
    "Numbers may be typed as 10M, 1e7, 1%, 300MB, 4GiB or 100us.\n";

static const char closing[] =
    ".SH ENVIRONMENT\n.TP\n.B BLOOMLAB_ISA\nForces a tier, as\n.B \\-\\-isa\ndoes.\n"
    ".SH EXIT STATUS\n.TP\n0\nDone.\n.TP\n1\nA check or a claim failed, or no key matched.\n"
    ".TP\n2\nAn error.\n"
    ".SH EXAMPLES\n.nf\n"
    "bloomlab build \\-o seen.bloom \\-\\-fpr 0.1% urls.txt\n"
    "bloomlab query \\-\\-invert seen.bloom new.txt\n"
    ".fi\n"
    ".SH SEE ALSO\nThe pages in\n.IR share/doc/bloomlab/docs ,\nand the C header\n"
    ".IR bloomlab.h .\n";

/* Keeps roff from reading any of the text as markup. */
static void print_text(const char *text) {
    fputs("\\&", stdout);
    for (; *text != '\0'; text++) {
        switch (*text) {
        case '\\':
            fputs("\\e", stdout);
            break;
        case '-':
            fputs("\\-", stdout);
            break;
        case '\'':
            fputs("\\(aq", stdout);
            break;
        case '`':
            fputs("\\(ga", stdout);
            break;
        case '\n':
            fputs("\n.br\n\\&", stdout);
            break;
        case '\v': /* argp's mark between the text above the options and the text below */
            fputs("\n.PP\n\\&", stdout);
            break;
        default:
            putchar(*text);
        }
    }
}

static void print_line(const char *before, const char *text) {
    fputs(before, stdout);
    print_text(text != nullptr ? text : "");
    puts("\\fR");
}

static void print_option(const struct argp_option *option) {
    char letter = get_short_name(option);
    fputs(".TP\n\\fB", stdout);
    if (letter != 0) {
        printf("\\-%c%s", letter, option->name != nullptr ? ", " : "");
    }
    if (option->name != nullptr) {
        fputs("\\-\\-", stdout);
        print_text(option->name);
    }
    print_line(" \\fI", option->arg);
    print_line("", option->doc);
}

static void print_command(const command *self) {
    printf(".SS bloomlab %s [OPTION...]", self->name);
    print_line(" ", self->argp->args_doc);
    print_line("", self->argp->doc != nullptr ? self->argp->doc : self->summary);
    g_autoptr(GArray) options = list_command_options(self);
    for (size_t i = 0; i < options->len; i++) {
        print_option(&g_array_index(options, struct argp_option, i));
    }
}

static void print_variants(void) {
    puts(".SH VARIANTS\nA\n.I SPEC\nis a name, or name:parameter=value,... as in classic:k=7.");
    for (size_t i = 0; bl_builtin_variant(i) != nullptr; i++) {
        const bl_variant *variant = bl_builtin_variant(i);
        print_line(".TP\n\\fB", variant->name);
        print_line("", variant->summary);
        for (size_t p = 0; p < BL_MAX_PARAMS && variant->params[p].name != nullptr; p++) {
            printf(".br\n\\fI%s\\fR:", variant->params[p].name);
            print_line(" ", variant->params[p].summary);
        }
    }
}

void print_man_page(void) {
    fputs(opening, stdout);
    puts(".SH COMMANDS");
    for (command_group group = 0; group < GROUP_END; group++) {
        for (const command *const *entry = all_commands; *entry != nullptr; entry++) {
            if ((*entry)->group == group) {
                print_command(*entry);
            }
        }
    }
    print_variants();
    fputs(closing, stdout);
}
