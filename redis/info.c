#include "redis/info.h"

#include "redis/dump.h"
#include "redis/options.h"

#include <math.h>
#include <string.h>

typedef enum info_field {
    FIELD_CAPACITY,
    FIELD_SIZE,
    FIELD_FILTERS,
    FIELD_ITEMS,
    FIELD_EXPANSION,
    FIELD_FPR, /* from here on, only when asked for */
    FIELD_VARIANT,
    FIELD_END,
} info_field;

static const struct {
    const char *keyword;
    const char *label;
} fields[FIELD_END] = {
    [FIELD_CAPACITY] = {.keyword = "CAPACITY", .label = "Capacity"},
    [FIELD_SIZE] = {.keyword = "SIZE", .label = "Size"},
    [FIELD_FILTERS] = {.keyword = "FILTERS", .label = "Number of filters"},
    [FIELD_ITEMS] = {.keyword = "ITEMS", .label = "Number of items inserted"},
    [FIELD_EXPANSION] = {.keyword = "EXPANSION", .label = "Expansion rate"},
    [FIELD_FPR] = {.keyword = "FPR", .label = "False positive rate"},
    [FIELD_VARIANT] = {.keyword = "VARIANT", .label = "Variant"},
};

/* Of scalable, the only variant that grows. */
static double get_growth(const bl_info *info) {
    return info->shape.params[0];
}

static uint32_t count_stages(const bl_filter *filter, const bl_info *info) {
    file_header header = {.stage_count = 1};
    if (info->can_grow) {
        (void)bl_save_range(filter, 0, &header, sizeof header);
    }
    return header.stage_count;
}

/* The items that the filter holds before it is full, or adds a stage. */
static uint64_t get_capacity(const bl_filter *filter, const bl_info *info) {
    if (!info->can_grow) {
        return info->shape.capacity;
    }
    constexpr double min_stage_keys = 64;
    double stage_keys = fmax((double)info->shape.capacity, min_stage_keys);
    uint64_t capacity = 0;
    for (uint32_t i = count_stages(filter, info); i > 0; i--) {
        capacity += (uint64_t)fmin(stage_keys, (double)BL_MAX_CAPACITY);
        stage_keys *= get_growth(info);
    }
    return capacity;
}

static double measure_fpr(const bl_filter *filter) {
    bl_health_report health;
    (void)bl_health(filter, &health);
    return health.fpr;
}

static int reply_with_field(server_context *context, const filter_value *value, info_field field) {
    bl_info info;
    bl_describe(value->filter, &info);
    switch (field) {
    case FIELD_CAPACITY:
        return server.ReplyWithLongLong(context, (long long)get_capacity(value->filter, &info));
    case FIELD_SIZE:
        return server.ReplyWithLongLong(context, (long long)get_value_bytes(value));
    case FIELD_FILTERS:
        return server.ReplyWithLongLong(context, count_stages(value->filter, &info));
    case FIELD_ITEMS:
        return server.ReplyWithLongLong(context, (long long)value->item_count);
    case FIELD_EXPANSION:
        return info.can_grow ? server.ReplyWithLongLong(context, llround(get_growth(&info)))
                             : server.ReplyWithNull(context);
    case FIELD_FPR:
        return server.ReplyWithDouble(context, measure_fpr(value->filter));
    default:
        return server.ReplyWithStringBuffer(context, info.spec, strlen(info.spec));
    }
}

static void reply_with_map(server_context *context, const filter_value *value, info_field first,
                           info_field end) {
    server.ReplyWithMap(context, end - first);
    for (info_field field = first; field < end; field++) {
        server.ReplyWithSimpleString(context, fields[field].label);
        reply_with_field(context, value, field);
    }
}

const char *reply_with_info(server_context *context, const filter_value *value,
                            const server_string *keyword) {
    if (keyword == nullptr) {
        reply_with_map(context, value, FIELD_CAPACITY, FIELD_FPR);
        return nullptr;
    }
    info_field field = FIELD_CAPACITY;
    while (field < FIELD_END && !is_keyword(keyword, fields[field].keyword)) {
        field++;
    }
    if (field == FIELD_END) {
        return "Invalid information value";
    }
    /* In RESP2, RedisBloom gives a single field without its label. */
    if (is_resp3(context)) {
        reply_with_map(context, value, field, field + 1);
    } else {
        server.ReplyWithArray(context, 1);
        reply_with_field(context, value, field);
    }
    return nullptr;
}
