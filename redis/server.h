/* The part of the Redis module API that this module uses. No package ships the server's header, so
 * it is declared here; its ABI is stable, and Valkey has it too. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct server_context server_context;
typedef struct server_string server_string;
typedef struct server_key server_key;
typedef struct server_type server_type;
typedef struct server_io server_io;
typedef struct server_digest server_digest;
typedef struct server_command server_command;

enum { SERVER_OK = 0, SERVER_ERROR = 1 };
enum { OPEN_READ = 1, OPEN_WRITE = 2 };
enum { KEY_TYPE_EMPTY = 0 };
enum { CONFIG_IS_MEMORY = 1 << 7 };
enum { CONTEXT_IS_REPLICA = 1 << 3, CONTEXT_IS_REPLICATED = 1 << 12, CONTEXT_IS_LOADING = 1 << 13 };
enum {
    OPTION_HANDLES_IO_ERRORS = 1 << 0,
    OPTION_SIGNALS_MODIFIED_KEYS = 1 << 1,
    OPTION_HANDLES_ASYNC_LOAD = 1 << 2,
    VALKEY_OPTION_HANDLES_SLOT_MIGRATION = 1 << 5
};
enum {
    KEY_SPEC_READ_ONLY = 1 << 0,
    KEY_SPEC_READ_WRITE = 1 << 1,
    KEY_SPEC_ACCESS = 1 << 4,
    KEY_SPEC_INSERT = 1 << 6
};
enum { KEY_SEARCH_BY_INDEX = 2 };

typedef int command_handler(server_context *context, server_string **arguments, int count);

/* RedisModuleTypeMethods, version 3. */
typedef struct type_methods {
    uint64_t version;
    void *(*load_rdb)(server_io *io, int encoding_version);
    void (*save_rdb)(server_io *io, void *value);
    void (*rewrite_aof)(server_io *io, server_string *key, void *value);
    size_t (*get_memory_usage)(const void *value);
    void (*add_to_digest)(server_digest *digest, void *value);
    void (*free)(void *value);
    void *load_auxiliary;
    void *save_auxiliary;
    int auxiliary_triggers;
    size_t (*get_free_effort)(server_string *key, const void *value);
    void *unlink;
    void *(*copy)(server_string *source_key, server_string *target_key, const void *value);
    void *defragment;
} type_methods;

/* RedisModuleCommandKeySpec. Zeros in the `find_keys` fields mean one key. */
typedef struct key_spec {
    const char *notes;
    uint64_t flags;
    int search_type;
    union {
        int index;
        void *keyword_search[2];
    };
    int find_keys_type;
    int find_keys_arguments[3];
} key_spec;

typedef struct command_info_version {
    int version;
    size_t history_entry_size;
    size_t key_spec_size;
    size_t argument_size;
} command_info_version;

/* RedisModuleCommandInfo. */
typedef struct command_info {
    const command_info_version *version;
    const char *summary;
    const char *complexity;
    const char *since;
    void *history;
    const char *tips;
    int arity; /* counts the command's name; -N means N or more */
    const key_spec *key_specs;
    void *arguments;
} command_info;

/* X(return type, name after "RedisModule_", parameters...). All are in Redis 7.0. */
// clang-format off
#define SERVER_FUNCTIONS(X) \
    X(void, SetModuleAttribs, server_context *, const char *name, int version, int api_version) \
    X(void, SetModuleOptions, server_context *, int options) \
    X(int, CreateCommand, server_context *, const char *name, command_handler *, \
      const char *flags, int first_key, int last_key, int key_step) \
    X(server_command *, GetCommand, server_context *, const char *name) \
    X(int, SetCommandInfo, server_command *, const command_info *) \
    X(server_type *, CreateDataType, server_context *, const char *name, int encoding_version, \
      const type_methods *) \
    X(int, RegisterNumericConfig, server_context *, const char *name, long long initial, \
      unsigned flags, long long min, long long max, long long (*get)(const char *, void *), \
      int (*set)(const char *, long long, void *, server_string **), void *apply, void *data) \
    X(int, LoadConfigs, server_context *) \
    X(int, GetContextFlags, server_context *) \
    X(void, GetRandomBytes, void *, size_t) \
    X(void, Log, server_context *, const char *level, const char *format, ...) \
    X(void *, Alloc, size_t) \
    X(void *, TryAlloc, size_t) \
    X(void *, PoolAlloc, server_context *, size_t) \
    X(size_t, MallocSize, void *) \
    X(void, Free, void *) \
    X(server_key *, OpenKey, server_context *, server_string *name, int mode) \
    X(void, CloseKey, server_key *) \
    X(int, KeyType, server_key *) \
    X(server_type *, ModuleTypeGetType, server_key *) \
    X(void *, ModuleTypeGetValue, server_key *) \
    X(int, ModuleTypeSetValue, server_key *, server_type *, void *value) \
    X(int, SignalModifiedKey, server_context *, server_string *name) \
    X(int, Replicate, server_context *, const char *command, const char *format, ...) \
    X(int, ReplicateVerbatim, server_context *) \
    X(const char *, StringPtrLen, const server_string *, size_t *length) \
    X(int, StringToLongLong, const server_string *, long long *) \
    X(int, StringToDouble, const server_string *, double *) \
    X(int, WrongArity, server_context *) \
    X(int, ReplyWithError, server_context *, const char *) \
    X(int, ReplyWithSimpleString, server_context *, const char *) \
    X(int, ReplyWithStringBuffer, server_context *, const void *, size_t) \
    X(int, ReplyWithLongLong, server_context *, long long) \
    X(int, ReplyWithDouble, server_context *, double) \
    X(int, ReplyWithBool, server_context *, int) \
    X(int, ReplyWithNull, server_context *) \
    X(int, ReplyWithArray, server_context *, long) \
    X(int, ReplyWithMap, server_context *, long) \
    X(void, SaveUnsigned, server_io *, uint64_t) \
    X(uint64_t, LoadUnsigned, server_io *) \
    X(void, SaveStringBuffer, server_io *, const void *, size_t) \
    X(void *, LoadStringBuffer, server_io *, size_t *length) \
    X(int, IsIOError, server_io *) \
    X(void, EmitAOF, server_io *, const char *command, const char *format, ...) \
    X(void, DigestAddStringBuffer, server_digest *, const void *, size_t) \
    X(void, DigestAddLongLong, server_digest *, long long) \
    X(void, DigestEndSequence, server_digest *)
// clang-format on

typedef struct server_api {
#define DECLARE_FUNCTION(result, name, ...) result (*name)(__VA_ARGS__);
    SERVER_FUNCTIONS(DECLARE_FUNCTION)
#undef DECLARE_FUNCTION
    int (*SetCommandACLCategories)(server_command *, const char *); /* NULL before Redis 7.2 */
    bool is_valkey;
} server_api;

extern server_api server;

/* Fills `server`. Returns the name of a function that the server lacks, or NULL. */
const char *load_server_api(server_context *context);

bool is_resp3(server_context *context);

/* The module's functions fail by returning the text of an error reply, and otherwise return NULL.
 * This formats such a text, which is valid until the next call. */
[[gnu::format(printf, 1, 2), gnu::returns_nonnull]] const char *format_error(const char *format,
                                                                             ...);

#define RETURN_IF_ERROR(call)                                                                      \
    do {                                                                                           \
        const char *call_error = (call);                                                           \
        if (call_error != nullptr) {                                                               \
            return call_error;                                                                     \
        }                                                                                          \
    } while (false)
