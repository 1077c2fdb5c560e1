#include "redis/server.h"

#include <stdarg.h>
#include <stdio.h>

server_api server;

const char *load_server_api(server_context *context) {
    /* A context starts with the address of RedisModule_GetApi. */
    typedef int function_getter(const char *name, void *out);
    function_getter *get_function = *(function_getter **)context;
    const char *missing_name = nullptr;
#define LOAD_FUNCTION(result, name, ...)                                                           \
    if (get_function("RedisModule_" #name, &server.name) != SERVER_OK) {                           \
        missing_name = "RedisModule_" #name;                                                       \
    }
    SERVER_FUNCTIONS(LOAD_FUNCTION)
    get_function("RedisModule_SetCommandACLCategories", &server.SetCommandACLCategories);
    server.is_valkey = get_function("ValkeyModule_Alloc", &(void *){}) == SERVER_OK;
    return missing_name;
}

bool is_resp3(server_context *context) {
    constexpr int context_is_resp3 = 1 << 22;
    return (server.GetContextFlags(context) & context_is_resp3) != 0;
}

const char *format_error(const char *format, ...) {
    static char text[512];
    va_list arguments;
    va_start(arguments);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text;
}
