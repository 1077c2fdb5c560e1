#include "variants/kernel/memory.h"

#include "variants/kernel/table.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static void *(*allocate_memory)(size_t) = malloc;
static void (*release_memory)(void *) = free;
static atomic_size_t allocated_bytes;

void bl_set_allocator(void *(*allocate)(size_t bytes), void (*release)(void *memory)) {
    allocate_memory = allocate;
    release_memory = release;
}

void *bl_malloc(size_t bytes) {
    return allocate_memory(bytes);
}

void bl_free_memory(void *memory) {
    if (memory != nullptr) {
        release_memory(memory);
    }
}

static size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

/* AddressSanitizer guards the ends of heap blocks only. */
#if defined(__linux__) && !__has_feature(address_sanitizer)
#include <sys/mman.h>

constexpr size_t HUGE_PAGE = (size_t)2 << 20;
constexpr size_t MAX_BASE_PAGE = (size_t)64 << 10;

static bool is_mapped(size_t bytes) {
    return bytes >= HUGE_PAGE && allocate_memory == malloc;
}

/* The part past the last whole huge page stays on small pages, so no memory is held idle. */
static void *map_table(size_t bytes) {
    const size_t length = round_up(bytes, MAX_BASE_PAGE);
    uint8_t *mapped = mmap(nullptr, length + HUGE_PAGE, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
        return nullptr;
    }
    const size_t head_bytes = round_up((uintptr_t)mapped, HUGE_PAGE) - (uintptr_t)mapped;
    if (head_bytes > 0) {
        munmap(mapped, head_bytes);
    }
    munmap(mapped + head_bytes + length, HUGE_PAGE - head_bytes);
    madvise(mapped + head_bytes, length, MADV_HUGEPAGE);
    return mapped + head_bytes;
}

static void unmap_table(void *table, size_t bytes) {
    munmap(table, round_up(bytes, MAX_BASE_PAGE));
}
#else
#define is_mapped(bytes) false
#define map_table(bytes) nullptr
#define unmap_table(table, bytes)
#endif

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#endif

/* The byte before the table has its distance from the start of the block. posix_memalign would take
 * longer than filling a small filter. */
static void *allocate_aligned(size_t bytes) {
    uint8_t *block = allocate_memory(bytes + BL_LINE_BYTES);
    if (block == nullptr) {
        return nullptr;
    }
    const size_t offset = round_up((uintptr_t)block + 1, BL_LINE_BYTES) - (uintptr_t)block;
    block[offset - 1] = (uint8_t)offset;
    ASAN_POISON_MEMORY_REGION(block + offset + bytes, BL_LINE_BYTES - offset);
    return memset(block + offset, 0, bytes);
}

size_t bl_get_allocated_bytes(void) {
    return atomic_load_explicit(&allocated_bytes, memory_order_relaxed);
}

void *bl_allocate_table(size_t bytes) {
    if (bytes > SIZE_MAX / 2) {
        return nullptr;
    }
    void *table = is_mapped(bytes) ? map_table(bytes) : allocate_aligned(bytes);
    atomic_fetch_add_explicit(&allocated_bytes, table != nullptr ? bytes : 0, memory_order_relaxed);
    return table;
}

void bl_release_table(void *table, size_t bytes) {
    if (table == nullptr) {
        return;
    }
    atomic_fetch_sub_explicit(&allocated_bytes, bytes, memory_order_relaxed);
    if (is_mapped(bytes)) {
        unmap_table(table, bytes);
    } else {
        release_memory((uint8_t *)table - ((uint8_t *)table)[-1]);
    }
}
