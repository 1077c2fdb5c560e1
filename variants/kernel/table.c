#include "variants/kernel/table.h"

#include "variants/kernel/hash.h"

#include <stdatomic.h>
#include <unistd.h>

/* Cached, since some C libraries execute CPUID for it, which takes microseconds in a VM. */
static size_t get_l2_bytes(void) {
    constexpr long small_l2 = 512 << 10;
    static atomic_long cached_bytes;
    long bytes = atomic_load_explicit(&cached_bytes, memory_order_relaxed);
    if (bytes == 0) {
#ifdef _SC_LEVEL2_CACHE_SIZE
        bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
#endif
        bytes = bytes > 0 ? bytes : small_l2;
        atomic_store_explicit(&cached_bytes, bytes, memory_order_relaxed);
    }
    return (size_t)bytes;
}

void bl_table_init(bl_table *table, const bl_shape *shape, uint8_t *data) {
    size_t bytes = (size_t)((shape->bits + 7) / 8);
    /* Below these sizes the CPU overlaps the misses by itself, and prefetching only costs time. */
    *table = (bl_table){.word_secret = bl_make_word_secret(shape->seed),
                        .prefetch_one = bytes > get_l2_bytes() / 2,
                        .prefetch_many = bytes > get_l2_bytes() * 2,
                        .bytes = bytes,
                        .shape = *shape};
    table->data = data;
}
