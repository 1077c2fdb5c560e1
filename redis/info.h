/* The reply of BF.INFO. */
#pragma once

#include "redis/value.h"

/* `keyword` names one field, or is NULL for the usual five. */
const char *reply_with_info(server_context *context, const filter_value *value,
                            const server_string *keyword);
