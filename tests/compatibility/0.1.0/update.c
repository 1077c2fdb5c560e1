#include <bloomlab.h>

int main(void) {
    const char *path = "ids.bloom";
    const uint64_t ids[] = {7, 11, 13};
    bl_file_lock *lock = NULL;
    bl_filter *filter = NULL;
    bl_health_report health;

    bl_status status = bl_lock(path, true, &lock);
    if (!status) status = bl_load(path, &filter);
    if (!status) status = bl_add_many_u64(filter, ids, 3, NULL);
    if (!status) status = bl_health(filter, &health);
    if (!status) status = health.overfull ? BL_FULL : bl_save(filter, path);
    puts(status ? bl_strerror(status) : "saved");
    bl_free(filter);
    bl_unlock(lock);
    return status != BL_OK;
}
