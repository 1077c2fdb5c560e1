#include "redis/commands.h"

#include "redis/data_type.h"
#include "redis/dump.h"
#include "redis/info.h"
#include "redis/items.h"
#include "redis/options.h"

#include <string.h>

/* The server has checked the arity in `commands`, below. Each run_ function either replies, or
 * returns an error and changes nothing. */
typedef struct request {
    server_context *context;
    server_string **arguments; /* the command's name, the key, and the rest */
    int count;
} request;

static const char NOT_FOUND[] = "ERR not found";
static const char ALREADY_EXISTS[] = "ERR item exists";

/* Tells WATCH, client-side caches, replicas and the AOF of a change that the first
 * `argument_count` arguments made. */
static void propagate_change(request call, int argument_count) {
    server.SignalModifiedKey(call.context, call.arguments[1]);
    if (argument_count == call.count) {
        server.ReplicateVerbatim(call.context);
    } else {
        server.Replicate(call.context, server.StringPtrLen(call.arguments[0], nullptr), "v",
                         call.arguments + 1, (size_t)argument_count - 1);
    }
}

static const char *find_existing_filter(request call, filter_value **out) {
    RETURN_IF_ERROR(find_filter(call.context, call.arguments[1], OPEN_READ, out));
    return *out == nullptr ? NOT_FOUND : nullptr;
}

/* ---- Creating and adding ---- */

static const char *run_reserve(request call) {
    create_options options;
    filter_value *value = nullptr;
    RETURN_IF_ERROR(parse_reserve_options(call.arguments, call.count, &options));
    RETURN_IF_ERROR(find_value(call.context, call.arguments[1], OPEN_WRITE, &value));
    if (value != nullptr) {
        return ALREADY_EXISTS;
    }
    RETURN_IF_ERROR(create_value(call.context, &options, &value));
    store_value(call.context, call.arguments[1], value);
    propagate_change(call, call.count);
    server.ReplyWithSimpleString(call.context, "OK");
    return nullptr;
}

static const char *find_or_create_filter(request call, const create_options *options,
                                         filter_value **out) {
    RETURN_IF_ERROR(find_filter(call.context, call.arguments[1], OPEN_WRITE, out));
    if (*out != nullptr) {
        return (*out)->can_add ? nullptr : "ERR the filter is static, so it cannot take more items";
    }
    if (options->must_exist) {
        return NOT_FOUND;
    }
    RETURN_IF_ERROR(create_value(call.context, options, out));
    store_value(call.context, call.arguments[1], *out);
    return nullptr;
}

/* A refused item ends the reply with its error. Only the items before it are propagated, so that a
 * replica has the same bytes whatever its own limit. */
static const char *add_items(request call, const create_options *options, int first_item,
                             bool is_array) {
    filter_value *value = nullptr;
    item_batch batch;
    RETURN_IF_ERROR(find_or_create_filter(call, options, &value));
    RETURN_IF_ERROR(encode_items(call.context, value->key_encoding, call.arguments + first_item,
                                 (size_t)(call.count - first_item), &batch));
    const add_result result = add_keys(call.context, value, batch.keys, batch.results);
    if (is_array) {
        server.ReplyWithArray(call.context, (long)result.done + (result.error != nullptr));
    }
    for (size_t i = 0; i < result.done; i++) {
        server.ReplyWithBool(call.context, batch.results[i] == 0);
    }
    if (result.error != nullptr) {
        server.ReplyWithError(call.context, result.error);
    }
    if (result.is_changed) {
        propagate_change(call, first_item + (int)result.done);
    }
    return nullptr;
}

static const char *run_add(request call) {
    return add_items(call, &DEFAULT_OPTIONS, 2, false);
}

static const char *run_madd(request call) {
    return add_items(call, &DEFAULT_OPTIONS, 2, true);
}

static const char *run_insert(request call) {
    create_options options;
    int first_item = 0;
    RETURN_IF_ERROR(parse_insert_options(call.arguments, call.count, &options, &first_item));
    return add_items(call, &options, first_item, true);
}

/* ---- Reading ---- */

static const char *look_up_items(request call, bool is_array) {
    filter_value *value = nullptr;
    item_batch batch;
    const size_t count = (size_t)call.count - 2;
    RETURN_IF_ERROR(find_filter(call.context, call.arguments[1], OPEN_READ, &value));
    if (value != nullptr) {
        RETURN_IF_ERROR(
            encode_items(call.context, value->key_encoding, call.arguments + 2, count, &batch));
        bl_contains_keys(value->filter, batch.keys, batch.results);
    }
    if (is_array) {
        server.ReplyWithArray(call.context, (long)count);
    }
    for (size_t i = 0; i < count; i++) {
        server.ReplyWithBool(call.context, value != nullptr && batch.results[i] != 0);
    }
    return nullptr;
}

static const char *run_exists(request call) {
    return look_up_items(call, false);
}

static const char *run_mexists(request call) {
    return look_up_items(call, true);
}

static const char *run_card(request call) {
    filter_value *value = nullptr;
    RETURN_IF_ERROR(find_filter(call.context, call.arguments[1], OPEN_READ, &value));
    server.ReplyWithLongLong(call.context, value != nullptr ? (long long)value->item_count : 0);
    return nullptr;
}

static const char *run_info(request call) {
    filter_value *value = nullptr;
    if (call.count > 3) {
        return WRONG_ARITY;
    }
    RETURN_IF_ERROR(find_existing_filter(call, &value));
    return reply_with_info(call.context, value, call.count == 3 ? call.arguments[2] : nullptr);
}

/* ---- Dumps ---- */

static const char *parse_cursor(const server_string *argument, uint64_t *out) {
    long long cursor = 0;
    if (server.StringToLongLong(argument, &cursor) != SERVER_OK) {
        return "ERR Second argument must be numeric";
    }
    *out = (uint64_t)cursor;
    return cursor < 0 ? "ERR cursor must be non-negative" : nullptr;
}

static const char *run_scandump(request call) {
    filter_value *value = nullptr;
    uint64_t cursor = 0;
    dump_chunk chunk;
    RETURN_IF_ERROR(find_existing_filter(call, &value));
    RETURN_IF_ERROR(parse_cursor(call.arguments[2], &cursor));
    RETURN_IF_ERROR(dump_next_chunk(value, cursor, &chunk));
    server.ReplyWithArray(call.context, 2);
    server.ReplyWithLongLong(call.context, (long long)chunk.cursor);
    server.ReplyWithStringBuffer(call.context, chunk.data != nullptr ? (char *)chunk.data : "",
                                 chunk.bytes);
    server.Free(chunk.data);
    return nullptr;
}

static const char *run_loadchunk(request call) {
    filter_value *value = nullptr;
    dump_chunk chunk = {};
    chunk.data = (uint8_t *)server.StringPtrLen(call.arguments[3], &chunk.bytes);
    RETURN_IF_ERROR(parse_cursor(call.arguments[2], &chunk.cursor));
    RETURN_IF_ERROR(find_value(call.context, call.arguments[1], OPEN_WRITE, &value));
    if (value == nullptr) {
        value = new_value();
        const char *error = load_chunk(call.context, value, chunk);
        if (error != nullptr) {
            free_value(value);
            return error;
        }
        store_value(call.context, call.arguments[1], value);
    } else {
        RETURN_IF_ERROR(value->filter != nullptr ? ALREADY_EXISTS
                                                 : load_chunk(call.context, value, chunk));
    }
    propagate_change(call, call.count);
    server.ReplyWithSimpleString(call.context, "OK");
    return nullptr;
}

/* ---- Registration ---- */

static int reply_if_error(server_context *context, const char *error) {
    if (error == nullptr) {
        return SERVER_OK;
    }
    return error == WRONG_ARITY ? server.WrongArity(context)
                                : server.ReplyWithError(context, error);
}

/* X(name, arity, flags, summary) */
// clang-format off
#define COMMANDS(X) \
    X(reserve, -4, "write deny-oom", "Creates an empty filter") \
    X(add, 3, "write deny-oom fast", "Adds an item, and creates a missing filter") \
    X(madd, -3, "write deny-oom fast", "Adds items, and creates a missing filter") \
    X(insert, -4, "write deny-oom", "Adds items, with options for creating a missing filter") \
    X(exists, 3, "readonly fast", "Tells whether an item may have been added") \
    X(mexists, -3, "readonly fast", "Tells for each item whether it may have been added") \
    X(card, 2, "readonly fast", "Counts the adds that returned 1") \
    X(info, -2, "readonly", "Describes a filter") \
    X(scandump, 3, "readonly", "Gives the next chunk of a filter's file") \
    X(loadchunk, 4, "write deny-oom", "Loads the next chunk of a filter's file")
// clang-format on

#define DEFINE_HANDLER(name, ...)                                                                  \
    static int handle_##name(server_context *context, server_string **arguments, int count) {      \
        return reply_if_error(context, run_##name((request){context, arguments, count}));          \
    }
COMMANDS(DEFINE_HANDLER)

static bool register_command(server_context *context, const char *name, command_handler *handler,
                             int arity, const char *flags, const char *summary) {
    if (server.CreateCommand(context, name, handler, flags, 1, 1, 1) != SERVER_OK) {
        server.Log(context, "warning", "cannot register %s: is another Bloom filter module loaded?",
                   name);
        return false;
    }
    const bool is_write = strstr(flags, "write") != nullptr;
    /* An add's reply tells what the filter held, so it needs read permission too. */
    const key_spec key_specs[] = {
        {.flags = KEY_SPEC_ACCESS |
                  (is_write ? KEY_SPEC_READ_WRITE | KEY_SPEC_INSERT : KEY_SPEC_READ_ONLY),
         .search_type = KEY_SEARCH_BY_INDEX,
         .index = 1},
        {},
    };
    const command_info info = {
        .version = &(command_info_version){.version = 1, .key_spec_size = sizeof(key_spec)},
        .summary = summary,
        .arity = arity,
        .key_specs = key_specs};
    server_command *command = server.GetCommand(context, name);
    return server.SetCommandInfo(command, &info) == SERVER_OK &&
           (server.SetCommandACLCategories == nullptr ||
            server.SetCommandACLCategories(command, is_write ? "write" : "read") == SERVER_OK);
}

bool register_commands(server_context *context) {
    bool is_registered = true;
#define REGISTER(name, ...)                                                                        \
    is_registered =                                                                                \
        is_registered && register_command(context, "bf." #name, handle_##name, __VA_ARGS__);
    COMMANDS(REGISTER)
    return is_registered;
}
