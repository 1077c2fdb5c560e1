/* The BF.* commands. */
#pragma once

#include "redis/server.h"

[[nodiscard]] bool register_commands(server_context *context);
