/* The arguments of BF.RESERVE and BF.INSERT, and the filter that they ask for. Ranges, defaults and
 * error texts are RedisBloom's. */
#pragma once

#include "redis/value.h"

typedef struct create_options {
    double error_rate;
    long long capacity;
    long long expansion; /* 0: non-scaling */
    const char *variant; /* a spec, or NULL */
    bool must_exist;
} create_options;

static const create_options DEFAULT_OPTIONS = {.error_rate = 0.01, .capacity = 100, .expansion = 2};

/* Stands for the server's own error about the number of arguments. */
extern const char WRONG_ARITY[];

/* Ignores case. */
bool is_keyword(const server_string *argument, const char *keyword);

const char *parse_reserve_options(server_string **arguments, int count, create_options *out);
const char *parse_insert_options(server_string **arguments, int count, create_options *out,
                                 int *first_item);

const char *create_value(server_context *context, const create_options *options,
                         filter_value **out);
