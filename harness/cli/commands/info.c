#include "harness/cli/options.h"

#include "harness/filter_commands/filter_file.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"
#include "harness/util/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

extern const command info_command;

static const char *describe_capacity(const bl_info *info) {
    if (info->forgets) {
        return "latest adds; older keys expire";
    }
    return info->can_grow ? "keys at first; it grows" : "keys";
}

static void print_info_text(const bl_info *info, const bl_health_report *health) {
    const file_format *format = get_file_format(info->format);
    printf("variant         %s\n", info->spec);
    printf("format          %s\n", format->name);
    if (info->key_encoding != BL_ENCODING_UNRECORDED) {
        printf("key type        %s\n", bl_key_encoding_name(info->key_encoding));
    }
    printf("seed            %" PRIu64 "\n", info->shape.seed);
    printf("table           %s (%s bytes)\n", format_bytes((double)info->bytes).text,
           format_integer(info->bytes).text);
    if (format->stores_target) {
        printf("capacity        %s %s\n", format_integer(info->shape.capacity).text,
               describe_capacity(info));
        printf("promised FPR    %s\n", format_rate(info->shape.fpr).text);
    }
    printf("estimated keys  %s\n",
           isfinite(health->estimated_keys)
               ? format_integer((uint64_t)llround(health->estimated_keys)).text
               : "too many to estimate");
    printf("fill            %.1f%%\n", 100 * health->fill);
    printf("FPR now         %s%s\n", format_rate(health->fpr).text,
           format->stores_target && health->overfull ? " (overfull)" : "");
    if (health->stuck != 0) {
        printf("stuck counters  %s\n", format_integer(health->stuck).text);
    }
}

static void print_info_json(const bl_info *info, const bl_health_report *health) {
    const file_format *format = get_file_format(info->format);
    /* A string, because JSON readers round numbers above 2^53. */
    g_autofree char *seed = g_strdup_printf("%" PRIu64, info->shape.seed);
    json_t *document = json_pack("{ss ss ss sI}", "variant", info->spec, "format", format->name,
                                 "seed", seed, "bytes", (json_int_t)info->bytes);
    json_object_update_new(document, json_pack("{so so so sI}", "estimated_keys",
                                               json_new_number(round(health->estimated_keys)),
                                               "fill", json_new_number(health->fill), "model_fpr",
                                               json_new_number(health->fpr), "stuck",
                                               (json_int_t)health->stuck));
    json_object_update_new(document, json_pack("{ss? sb}", "key_type",
                                               bl_key_encoding_name(info->key_encoding), "forgets",
                                               info->forgets));
    if (format->stores_target) {
        json_object_update_new(document,
                               json_pack("{sI so sb}", "capacity", (json_int_t)info->shape.capacity,
                                         "promised_fpr", json_new_number(info->shape.fpr),
                                         "overfull", health->overfull));
    }
    print_json(document);
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    const char **path = state->input;
    if (key != ARGP_KEY_ARG || *path != nullptr) {
        return ARGP_ERR_UNKNOWN;
    }
    *path = argument;
    return 0;
}

static const struct argp argp = {
    .parser = parse_option,
    .args_doc = "FILTER",
    .doc = "Check a filter file, and show its settings, how full it is and the false-positive rate "
           "to expect now.",
};

static int run_info(int argc, char **argv) {
    const char *path = nullptr;
    common_options common = parse_options(&info_command, argc, argv, (void *)&path);
    if (path == nullptr) {
        fatal("a FILTER file is required; see --help");
    }
    g_autoptr(bl_filter) filter = filter_file_view(path);
    bl_info info = get_filter_info(filter);
    bl_health_report health;
    require_ok(bl_health(filter, &health));
    filter_file_check_view();
    (common.json ? print_info_json : print_info_text)(&info, &health);
    return EXIT_SUCCESS;
}

const command info_command = {
    .name = "info",
    .summary = "Show a filter file's settings and health",
    .group = GROUP_USE,
    .argp = &argp,
    .takes_json = true,
    .run = run_info,
};
