/* The server's type for filter values: keys, persistence, COPY and memory usage. */
#pragma once

#include "redis/value.h"

[[nodiscard]] bool register_data_type(server_context *context);

/* Gives NULL for a missing key, and an error for a key of another type. */
const char *find_value(server_context *context, server_string *name, int mode, filter_value **out);
/* The same, with an error for a partly loaded value too. */
const char *find_filter(server_context *context, server_string *name, int mode, filter_value **out);

/* The key, which is missing, takes over the value. */
void store_value(server_context *context, server_string *name, filter_value *value);
