/* System calls that saving, loading and locking share. */
#pragma once

#include <bloomlab.h>
#include <limits.h>

#define BL_DESCRIPTOR_DIRECTORY "/proc/self/fd"

/* Records "cannot <action>: <errno's text>" and returns BL_IO. */
bl_status bl_fail_io(const char *action);

/* These leave errno as it was, so that it still tells of an earlier failure. */
void bl_close(int fd);
void bl_close_stream(FILE *stream);

/* A name in an open directory. The file itself need not exist. */
typedef struct bl_directory_entry {
    int directory;
    char name[NAME_MAX + 1];
    int descriptor; /* of this process, if the path leads to one as /dev/stdout does; otherwise -1
                     */
} bl_directory_entry;

/* Where a path leads after any symbolic links, dangling ones too. The caller closes the directory.
 */
[[nodiscard]] bl_status bl_resolve_path(const char *path, bl_directory_entry *out);

/* A hidden name beside the entry's own: ".NAME.suffix", with a long NAME cut short. */
void bl_make_sibling_name(const bl_directory_entry *entry, const char *suffix,
                          char out[static NAME_MAX + 1]);
