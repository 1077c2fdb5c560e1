/* Loading, locking and saving filter files. Errors are fatal and name the file. A path of "-" is
 * standard input or output. */
#pragma once

#include "harness/input/lines.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(bl_filter, bl_free)

typedef struct file_format {
    const char *name;
    bl_format id;
    bool stores_target;        /* records the capacity and the target FPR */
    bool holds_column;         /* its keys are the values of a typed column */
    const char *growth_advice; /* ends the message about an overfull filter */
} file_format;

const file_format *parse_file_format(const char *name);
const file_format *get_file_format(bl_format id);
bl_info get_filter_info(const bl_filter *filter);

/* A reader of keys in the filter's encoding. It is fatal if `keys` has another. */
line_reader *open_keys(key_input keys, const bl_info *filter, const char *filter_path);
/* The same for keys that will be added: a filter with no encoding records that of `keys`. */
line_reader *open_added_keys(key_input keys, bl_filter *filter, const char *filter_path);

/* A writable copy. */
bl_filter *filter_file_load(const char *path);
/* A read-only filter, memory-mapped if it is large. Another process can overwrite a mapped file, so
 * call filter_file_check_view between computing a result from the latest view and using it. */
bl_filter *filter_file_view(const char *path);
void filter_file_check_view(void);

/* False for a pipe, a device or an open descriptor, which a save writes through. */
bool is_replaced_on_save(const char *path);
/* Fails before any long work if the path cannot be saved to, or holds anything but a filter. */
void filter_file_check_output(const char *path);

/* A process locks one path, until it unlocks or exits. Without `wait`, a lock that stays
 * busy for two seconds is an error. */
void filter_file_lock(const char *path, bool wait);
/* Also checks that the file can be loaded and then replaced. */
void filter_file_lock_for_update(const char *path, bool wait);
void filter_file_unlock(void);

void filter_file_save(const bl_filter *filter, const char *path);
