/* The entry point of the Redis and Valkey module; docs/redis.md is its manual. */
#include "redis/commands.h"
#include "redis/data_type.h"
#include "redis/memory.h"

[[gnu::visibility("default")]] command_handler RedisModule_OnLoad;

int RedisModule_OnLoad(server_context *context, server_string **, int argument_count) {
    constexpr int api_version = 1;
    const char *missing_function = load_server_api(context);
    if (missing_function != nullptr) {
        server.Log(context, "warning", "bloomlab needs Redis 7.0 or later: the server lacks %s",
                   missing_function);
        return SERVER_ERROR;
    }
    if (argument_count > 0) {
        server.Log(context, "warning",
                   "bloomlab takes no module arguments; its setting is bloomlab.max-filter-size");
        return SERVER_ERROR;
    }
    bl_isa isa;
    if (bl_isa_resolve(BL_ISA_AUTO, &isa) != BL_OK) {
        server.Log(context, "warning", "bloomlab: %s", bl_last_error());
        return SERVER_ERROR;
    }
    server.SetModuleAttribs(context, "bloomlab", MODULE_VERSION, api_version);
    /* Without this, Valkey refuses CLUSTER MIGRATESLOTS for keys of every type. */
    const int valkey_options = server.is_valkey ? VALKEY_OPTION_HANDLES_SLOT_MIGRATION : 0;
    server.SetModuleOptions(context, OPTION_HANDLES_IO_ERRORS | OPTION_SIGNALS_MODIFIED_KEYS |
                                         OPTION_HANDLES_ASYNC_LOAD | valkey_options);
    if (!register_commands(context) || !register_data_type(context) ||
        !register_allocator(context)) {
        return SERVER_ERROR;
    }
    randomize_revisions();
    server.Log(context, "notice", "release " BL_VERSION ", using %s", bl_isa_name(isa));
    return SERVER_OK;
}
