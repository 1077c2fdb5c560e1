/* The commands that write a filter file: build, add, remove and merge. */
#include "harness/filter_commands/filter_commands.h"
#include "harness/filter_commands/hash_list.h"
#include "harness/util/fatal.h"
#include "harness/util/format.h"

#include <math.h>

/* From this FPR on, an absent key is more often reported present than absent. */
constexpr double MAX_IMPLIED_FPR = 0.5;

/* ---- Checks before a save ---- */

static const char *describe_file_state(const char *path) {
    bool exists = is_replaced_on_save(path) && g_file_test(path, G_FILE_TEST_EXISTS);
    return exists ? "the file is unchanged" : "nothing was written";
}

static void require_one_target(const bl_info *info, const char *path, double target_fpr) {
    const file_format *format = get_file_format(info->format);
    if (!format->stores_target && target_fpr == 0) {
        fatal("%s is in the %s format, which stores no target FPR; give one with --fpr", path,
              format->name);
    }
    if (format->stores_target && target_fpr != 0) {
        fatal("--fpr is only for Parquet filters; %s stores its own target FPR of %s", path,
              format_rate(info->shape.fpr).text);
    }
}

static void report_stuck_counters(const bl_health_report *health, const char *path) {
    if (health->stuck != 0) {
        print_notice("%s: counters stuck at their maximum: %s. A key whose counters are all stuck "
                     "stays present after removal",
                     path, format_integer(health->stuck).text);
    }
}

/* A `target_fpr` of 0 means the filter's own target. */
static void save_within_target(const bl_filter *filter, const char *path, double target_fpr) {
    bl_info info = get_filter_info(filter);
    bl_health_report health;
    require_ok(bl_health(filter, &health));
    if (target_fpr != 0 ? health.fpr > target_fpr : health.overfull) {
        g_autofree char *key_count =
            isfinite(health.estimated_keys)
                ? g_strconcat("about ", format_count(health.estimated_keys).text, nullptr)
                : g_strdup("so many");
        g_autofree char *target =
            target_fpr != 0 ? g_strdup(format_rate(target_fpr).text)
                            : g_strdup_printf("%s for %s keys", format_rate(info.shape.fpr).text,
                                              format_integer(info.shape.capacity).text);
        fatal("%s would be overfull: %s keys give a false-positive rate of %s, above the target of "
              "%s; %s. Build it again from all the keys with a larger -n%s",
              path, key_count, format_rate(health.fpr).text, target, describe_file_state(path),
              get_file_format(info.format)->growth_advice);
    }
    report_stuck_counters(&health, path);
    filter_file_save(filter, path);
    filter_file_unlock();
}

/* ---- add and remove ---- */

/* The keys for each call of bl_add_bulk, or 0 where plain adds are faster. They overlap with
 * reading, so partitioning gains only if each key misses the cache several times. */
static size_t get_bulk_key_count(const bl_info *info) {
    constexpr size_t min_table_bytes = 64 << 20;
    constexpr double min_lines_per_key = 4;
    constexpr size_t max_key_count = 16 << 20;
    /* The variants that merge are those that partition, and they refuse no key. */
    bool is_faster = info->can_merge && info->bytes >= min_table_bytes &&
                     info->lines_present >= min_lines_per_key;
    return is_faster ? MIN(info->bytes / 64, max_key_count) : 0;
}

static void add_in_bulk(bl_filter *filter, line_reader *lines, size_t key_count, unsigned threads) {
    g_auto(hash_list) list = {};
    for (bool has_more = true; has_more; list.count = 0) {
        has_more = hash_next_lines(&list, lines, filter, key_count);
        require_ok(bl_add_bulk(filter, (bl_keys){BL_KEY_HASH, list.hashes, list.count},
                               &(bl_bulk_options){.threads = threads}));
    }
}

static void add_lines(bl_filter *filter, const char *path, line_reader *lines, unsigned threads) {
    bl_info info = get_filter_info(filter);
    size_t bulk_key_count = get_bulk_key_count(&info);
    if (bulk_key_count != 0) {
        add_in_bulk(filter, lines, bulk_key_count, threads);
        return;
    }
    for (bl_keys keys; (keys = line_reader_read_batch(lines)).count != 0;) {
        size_t added;
        bl_status status = bl_add_keys(filter, keys, &added);
        if (status != BL_OK && info.can_grow) {
            line_reader_fail(lines, added,
                             "does not fit in %s: %s; %s. Build it again from all the keys with a "
                             "higher --fpr",
                             path, bl_last_error(), describe_file_state(path));
        }
        if (status != BL_OK) {
            line_reader_fail(lines, added,
                             "does not fit in %s: %s; %s. Build it again with a larger -n. If keys "
                             "repeat, use sort -u or --variant counting: every copy is stored, and "
                             "more than `bucket` copies of a key may not fit at any size",
                             path, bl_strerror(status), describe_file_state(path));
        }
    }
}

void add_to_filter_file(const char *path, key_input keys, double target_fpr) {
    filter_file_lock_for_update(path, true);
    g_autoptr(bl_filter) filter = filter_file_load(path);
    bl_info info = get_filter_info(filter);
    if (!info.can_add) {
        fatal("%s is a %s filter, which is static; build it again from all the keys", path,
              info.spec);
    }
    require_one_target(&info, path, target_fpr);
    g_autoptr(line_reader) lines = open_added_keys(keys, filter, path);
    line_reader_enable_progress(lines);
    add_lines(filter, path, lines, 1);
    save_within_target(filter, path, target_fpr);
}

void remove_from_filter_file(const char *path, key_input keys) {
    filter_file_lock_for_update(path, true);
    g_autoptr(bl_filter) filter = filter_file_load(path);
    bl_info info = get_filter_info(filter);
    if (!info.can_remove) {
        fatal("%s is a %s filter, which cannot remove keys; counting, cuckoo and quotient can",
              path, info.spec);
    }
    g_autoptr(line_reader) lines = open_keys(keys, &info, path);
    line_reader_enable_progress(lines);
    for (bl_keys batch; (batch = line_reader_read_batch(lines)).count != 0;) {
        size_t removed;
        if (bl_remove_keys(filter, batch, &removed) != BL_OK) {
            line_reader_fail(lines, removed,
                             "is absent from %s; %s. Remove a key only as often as it was added",
                             path, describe_file_state(path));
        }
    }
    /* Removal only lowers the FPR, so it may repair a file that is overfull, step by step. */
    bl_health_report health;
    require_ok(bl_health(filter, &health));
    report_stuck_counters(&health, path);
    filter_file_save(filter, path);
}

/* ---- build ---- */

/* With config.capacity at 0, this validates only the other settings. */
static bl_info plan_filter(bl_config config) {
    bool has_implied_fpr = config.capacity != 0 && config.fpr == 0;
    config.capacity = MAX(config.capacity, 1);
    bl_info info;
    require_ok(bl_plan(&config, &info));
    if (has_implied_fpr && info.shape.fpr >= MAX_IMPLIED_FPR) {
        fatal("%s keys in %s would give a false-positive rate of %s; raise --memory or "
              "--bits-per-key, or give --fpr instead",
              format_integer(config.capacity).text, format_bytes((double)info.bytes).text,
              format_rate(info.shape.fpr).text);
    }
    return info;
}

static bl_filter *build_from_hashes(bl_config config, const char *path, line_reader *lines,
                                    bool stores_duplicates) {
    /* The filter cannot be sized yet, so a minimal one with the same hash function is used. */
    g_autoptr(bl_filter) hasher = nullptr;
    require_ok(bl_create(&(bl_config){.capacity = 1, .seed = config.seed, .format = config.format},
                         &hasher));
    g_auto(hash_list) keys =
        stores_duplicates ? hash_all_lines(lines, hasher) : hash_distinct_lines(lines, hasher);
    if (config.capacity == 0 && keys.count == 0) {
        fatal("%s has no keys; %s. To build an empty filter, give its capacity with -n",
              line_reader_get_name(lines), describe_file_state(path));
    }
    if (config.capacity != 0 && keys.count > config.capacity) {
        fatal("there are %s distinct keys, but -n is %s; %s. Leave -n out",
              format_integer(keys.count).text, format_integer(config.capacity).text,
              describe_file_state(path));
    }
    bl_config sized = config;
    sized.capacity = MAX(config.capacity, keys.count);
    plan_filter(sized);
    bl_filter *filter;
    if (bl_build_hash(&config, keys.hashes, keys.count, &filter) != BL_OK) {
        fatal("%s; %s", bl_last_error(), describe_file_state(path));
    }
    return filter;
}

void build_filter_file(const char *path, key_input keys, bl_config config) {
    config.key_encoding = keys.format.encoding;
    bl_info info = plan_filter(config);
    g_autoptr(line_reader) lines = open_keys(keys, &info, path);
    line_reader_enable_progress(lines);
    for (size_t i = 0; i < MAX(keys.path_count, 1); i++) {
        require_distinct_files(keys.path_count != 0 ? keys.paths[i] : "-", path);
    }
    filter_file_check_output(path);
    g_autoptr(bl_filter) filter = nullptr;
    if (info.forgets && config.capacity == 0) {
        fatal("a window filter needs -n, the number of latest adds that it holds");
    }
    if (config.capacity != 0 && info.can_add) {
        require_ok(bl_create(&config, &filter));
        add_lines(filter, path, lines, config.threads);
    } else {
        filter = build_from_hashes(config, path, lines, info.can_remove);
    }
    filter_file_lock(path, true);
    save_within_target(filter, path, 0);
}

/* ---- merge ---- */

void merge_filter_files(const char *path, const GPtrArray *input_paths, double target_fpr) {
    filter_file_check_output(path);
    for (unsigned i = 0; i < input_paths->len && !is_replaced_on_save(path); i++) {
        require_distinct_files(input_paths->pdata[i], path);
    }
    filter_file_lock(path, true);
    const char *first_path = input_paths->pdata[0];
    g_autoptr(bl_filter) merged = filter_file_load(first_path);
    bl_info info = get_filter_info(merged);
    if (!info.can_merge) {
        fatal("%s is a %s filter, which cannot merge; build one filter from all the keys",
              first_path, info.spec);
    }
    require_one_target(&info, first_path, target_fpr);
    for (unsigned i = 1; i < input_paths->len; i++) {
        const char *shard_path = input_paths->pdata[i];
        g_autoptr(bl_filter) shard = filter_file_view(shard_path);
        if (bl_merge(merged, shard) != BL_OK) {
            fatal("cannot merge %s and %s: %s. Build each shard with the same options, and with -n "
                  "set to the total key count",
                  first_path, shard_path, bl_last_error());
        }
        filter_file_check_view();
    }
    save_within_target(merged, path, target_fpr);
}
