#include "redis/data_type.h"

#include "redis/dump.h"

/* In an RDB file a value is its (cursor, chunk) pairs, then cursor 0. */
constexpr int RDB_ENCODING_VERSION = 1;

static server_type *filter_type;

const char *find_value(server_context *context, server_string *name, int mode, filter_value **out) {
    server_key *key = server.OpenKey(context, name, mode);
    const bool is_filter = server.ModuleTypeGetType(key) == filter_type;
    const bool is_valid = is_filter || server.KeyType(key) == KEY_TYPE_EMPTY;
    *out = is_filter ? server.ModuleTypeGetValue(key) : nullptr;
    server.CloseKey(key);
    return is_valid ? nullptr : "WRONGTYPE Operation against a key holding the wrong kind of value";
}

const char *find_filter(server_context *context, server_string *name, int mode,
                        filter_value **out) {
    RETURN_IF_ERROR(find_value(context, name, mode, out));
    const filter_value *value = *out;
    if (value != nullptr && value->filter == nullptr) {
        return format_error("ERR the filter is incomplete: BF.LOADCHUNK has received %zu of its "
                            "%zu bytes",
                            value->file.received_bytes, value->file.bytes);
    }
    return nullptr;
}

void store_value(server_context *context, server_string *name, filter_value *value) {
    server_key *key = server.OpenKey(context, name, OPEN_WRITE);
    server.ModuleTypeSetValue(key, filter_type, value);
    server.CloseKey(key);
}

static void save_rdb_chunk(void *io, dump_chunk chunk) {
    server.SaveUnsigned(io, chunk.cursor);
    server.SaveStringBuffer(io, chunk.data, chunk.bytes);
}

static void save_rdb(server_io *io, void *value) {
    visit_chunks(value, save_rdb_chunk, io);
    server.SaveUnsigned(io, 0);
}

static const char *load_rdb_chunks(server_io *io, filter_value *value) {
    dump_chunk chunk = {.cursor = server.LoadUnsigned(io)};
    do {
        chunk.data = server.LoadStringBuffer(io, &chunk.bytes);
        if (server.IsIOError(io)) {
            return "ERR the value is truncated";
        }
        const char *error = load_chunk(nullptr, value, chunk);
        server.Free(chunk.data);
        RETURN_IF_ERROR(error);
        chunk.cursor = server.LoadUnsigned(io);
    } while (chunk.cursor != 0 && value->filter == nullptr);
    return chunk.cursor != 0 || server.IsIOError(io) ? "ERR the value has no end marker" : nullptr;
}

static void *load_rdb(server_io *io, int encoding_version) {
    filter_value *value = new_value();
    const char *error = encoding_version == RDB_ENCODING_VERSION
                            ? load_rdb_chunks(io, value)
                            : format_error("ERR encoding version %d needs a later bloomlab "
                                           "than " BL_VERSION,
                                           encoding_version);
    if (error != nullptr) {
        server.Log(nullptr, "warning", "bloomlab cannot load a filter: %s", error);
        free_value(value);
        return nullptr;
    }
    return value;
}

typedef struct aof_target {
    server_io *io;
    server_string *key;
} aof_target;

static void emit_aof_chunk(void *state, dump_chunk chunk) {
    const aof_target *target = state;
    server.EmitAOF(target->io, "BF.LOADCHUNK", "slb", target->key, (long long)chunk.cursor,
                   chunk.data, chunk.bytes);
}

static void rewrite_aof(server_io *io, server_string *key, void *value) {
    visit_chunks(value, emit_aof_chunk, &(aof_target){.io = io, .key = key});
}

static void digest_chunk(void *digest, dump_chunk chunk) {
    server.DigestAddLongLong(digest, (long long)chunk.cursor);
    server.DigestAddStringBuffer(digest, chunk.data, chunk.bytes);
}

static void add_to_digest(server_digest *digest, void *value) {
    visit_chunks(value, digest_chunk, digest);
    server.DigestEndSequence(digest);
}

static void *copy_value(server_string *, server_string *, const void *source_value) {
    const filter_value *source = source_value;
    filter_value *value = new_value();
    if (source->filter == nullptr || clone_filter(value, source) != nullptr) {
        free_value(value);
        return nullptr;
    }
    return value;
}

static size_t get_memory_usage(const void *value) {
    return get_value_bytes(value);
}

/* UNLINK frees in the background above an effort of 64, which this makes 4 MiB. 0 means always. */
static size_t get_free_effort(server_string *, const void *value) {
    return 1 + (get_value_bytes(value) >> 16);
}

static void free_stored_value(void *value) {
    free_value(value);
}

bool register_data_type(server_context *context) {
    const type_methods methods = {.version = 3,
                                  .load_rdb = load_rdb,
                                  .save_rdb = save_rdb,
                                  .rewrite_aof = rewrite_aof,
                                  .get_memory_usage = get_memory_usage,
                                  .add_to_digest = add_to_digest,
                                  .free = free_stored_value,
                                  .get_free_effort = get_free_effort,
                                  .copy = copy_value};
    /* The name has exactly nine characters. */
    filter_type = server.CreateDataType(context, "bloomlab-", RDB_ENCODING_VERSION, &methods);
    return filter_type != nullptr;
}
