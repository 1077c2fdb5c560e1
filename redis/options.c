#include "redis/options.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* RedisBloom's limits. VARIANT lifts the first two. */
constexpr long long MAX_CAPACITY = 1 << 30;
constexpr double MAX_ERROR_RATE = 0.25;
constexpr long long MAX_EXPANSION = 32'768;

const char WRONG_ARITY[] = "ERR wrong number of arguments";

bool is_keyword(const server_string *argument, const char *keyword) {
    size_t length = 0;
    const char *text = server.StringPtrLen(argument, &length);
    return length == strlen(keyword) && strcasecmp(text, keyword) == 0;
}

static bool is_error_rate(double rate) {
    return rate > 0 && rate < 1;
}

static bool parse_in_range(const server_string *argument, long long min, long long max,
                           long long *out) {
    return server.StringToLongLong(argument, out) == SERVER_OK && *out >= min && *out <= max;
}

static const char *parse_reserve_integer(const server_string *argument, const char *name,
                                         long long min, long long max, long long *out) {
    if (server.StringToLongLong(argument, out) != SERVER_OK) {
        return format_error("ERR bad %s", name);
    }
    return *out < min || *out > max
               ? format_error("ERR %s must be in the range [%lld, %lld]", name, min, max)
               : nullptr;
}

static const char *parse_variant(const server_string *argument, const char **out) {
    size_t length = 0;
    *out = server.StringPtrLen(argument, &length);
    return length > 0 && length < BL_MAX_SPEC && strlen(*out) == length
               ? nullptr
               : format_error("ERR bad variant: a spec is text of 1 to %d bytes", BL_MAX_SPEC - 1);
}

static const char *parse_reserve_keywords(server_string **arguments, int count,
                                          create_options *out) {
    bool has_expansion = false;
    bool is_non_scaling = false;
    for (int i = 4; i < count; i++) {
        if (is_keyword(arguments[i], "NONSCALING")) {
            is_non_scaling = true;
        } else if (is_keyword(arguments[i], "EXPANSION")) {
            has_expansion = true;
            RETURN_IF_ERROR(++i == count ? "ERR no expansion"
                                         : parse_reserve_integer(arguments[i], "expansion", 0,
                                                                 MAX_EXPANSION, &out->expansion));
        } else if (is_keyword(arguments[i], "VARIANT")) {
            RETURN_IF_ERROR(++i == count ? "ERR no variant"
                                         : parse_variant(arguments[i], &out->variant));
        } else {
            return format_error("ERR unknown argument '%.40s': expected EXPANSION, NONSCALING or "
                                "VARIANT",
                                server.StringPtrLen(arguments[i], nullptr));
        }
    }
    if (out->variant != nullptr && (has_expansion || is_non_scaling)) {
        return "ERR VARIANT cannot be combined with EXPANSION or NONSCALING: only the variant "
               "scalable grows, as in scalable:growth=4";
    }
    if (is_non_scaling && has_expansion && out->expansion != 0) {
        return "Nonscaling filters cannot expand";
    }
    out->expansion = is_non_scaling ? 0 : out->expansion;
    return nullptr;
}

const char *parse_reserve_options(server_string **arguments, int count, create_options *out) {
    *out = DEFAULT_OPTIONS;
    if (server.StringToDouble(arguments[2], &out->error_rate) != SERVER_OK) {
        return "ERR bad error rate";
    }
    if (!is_error_rate(out->error_rate)) {
        return "ERR error rate must be in the range (0.000000, 1.000000)";
    }
    RETURN_IF_ERROR(parse_reserve_keywords(arguments, count, out));
    const long long max_capacity = out->variant != nullptr ? BL_MAX_CAPACITY : MAX_CAPACITY;
    return parse_reserve_integer(arguments[3], "capacity", 1, max_capacity, &out->capacity);
}

/* An option of BF.INSERT that takes a value. */
static const char *parse_insert_value(const server_string *keyword, const server_string *value,
                                      create_options *out, bool *has_size) {
    if (is_keyword(keyword, "EXPANSION")) {
        return parse_in_range(value, 0, MAX_EXPANSION, &out->expansion) ? nullptr : "Bad expansion";
    }
    *has_size = true;
    if (is_keyword(keyword, "CAPACITY")) {
        return parse_in_range(value, 1, MAX_CAPACITY, &out->capacity) ? nullptr : "Bad capacity";
    }
    if (is_keyword(keyword, "ERROR")) {
        const bool is_number = server.StringToDouble(value, &out->error_rate) == SERVER_OK;
        return is_number && is_error_rate(out->error_rate) ? nullptr : "Bad error rate";
    }
    return "Unknown argument received";
}

const char *parse_insert_options(server_string **arguments, int count, create_options *out,
                                 int *first_item) {
    *out = DEFAULT_OPTIONS;
    bool has_size = false;
    bool is_non_scaling = false;
    int i = 2;
    for (; i < count - 1 && !is_keyword(arguments[i], "ITEMS"); i++) {
        if (is_keyword(arguments[i], "NOCREATE")) {
            out->must_exist = true;
        } else if (is_keyword(arguments[i], "NONSCALING")) {
            is_non_scaling = true;
        } else {
            RETURN_IF_ERROR(parse_insert_value(arguments[i], arguments[i + 1], out, &has_size));
            i++;
        }
    }
    *first_item = i + 1;
    out->expansion = is_non_scaling ? 0 : out->expansion;
    if (*first_item >= count) {
        return WRONG_ARITY;
    }
    return out->must_exist && has_size ? "ERR NOCREATE cannot be combined with CAPACITY or ERROR"
                                       : nullptr;
}

const char *create_value(server_context *context, const create_options *options,
                         filter_value **out) {
    bl_config config = {.variant = options->variant,
                        .capacity = (uint64_t)options->capacity,
                        .fpr = options->error_rate};
    char spec[BL_MAX_SPEC];
    if (options->variant == nullptr) {
        /* The range of scalable's growth. */
        const double growth = fmin(fmax((double)options->expansion, 1.25), 16);
        /* A large reservation is rarely outgrown by much. At 1%, this saves a sixth of the first
         * stage, and is ahead of the default until the filter holds 15 times its capacity. */
        const char *tighten = options->capacity >= 1'000'000 ? ",tighten=0.6" : "";
        (void)snprintf(spec, sizeof spec, "scalable:growth=%g%s", growth, tighten);
        config.variant = options->expansion == 0 ? "simd" : spec;
        config.fpr = fmin(config.fpr, MAX_ERROR_RATE);
    }
    *out = new_value();
    const char *error = create_filter(context, *out, &config);
    if (error != nullptr) {
        free_value(*out);
        *out = nullptr;
    }
    return error;
}
