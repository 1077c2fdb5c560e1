/* Typed iteration, construction and grouping for GLib's arrays. */
#pragma once

#include <glib.h>

/* `item` points to each element of a GArray, which must not grow inside the loop. */
#define FOR_EACH(type, item, array)                                                                \
    for (type *item = (void *)(array)->data; item < (type *)(array)->data + (array)->len; item++)

/* `item` is each pointer of a GPtrArray, which must not grow inside the loop. */
#define FOR_EACH_POINTER(type, item, array)                                                        \
    for (type * item, **item##_cursor = (void *)(array)->pdata;                                    \
         (void **)item##_cursor < (array)->pdata + (array)->len &&                                 \
         (item = *(void **)item##_cursor);                                                         \
         item##_cursor++)

#define NEW_ARRAY(type) g_array_new(false, true, sizeof(type))
#define NEW_OWNING_ARRAY(free_function)                                                            \
    g_ptr_array_new_with_free_func((GDestroyNotify)(free_function))
/* A heap copy of an initializer, for g_free. */
#define NEW(type, ...) ((type *)g_memdup2(&(type){__VA_ARGS__}, sizeof(type)))

/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A null array has none. */
static inline bool has_pointer(const GPtrArray *array, const void *item) {
    return array && g_ptr_array_find((GPtrArray *)array, item, nullptr);
}

/* Appends `item` unless the array has that pointer. Returns whether it was appended. */
static inline bool add_unique_pointer(GPtrArray *array, const void *item) {
    bool is_new = !has_pointer(array, item);
    if (is_new) {
        g_ptr_array_add(array, (void *)item);
    }
    return is_new;
}

/* A multimap is a GHashTable whose values are GPtrArrays. Returns the key's array, which is empty
 * if the key is new. */
static inline GPtrArray *get_multimap_values(GHashTable *multimap, const void *key) {
    if (!g_hash_table_contains(multimap, key)) {
        g_hash_table_insert(multimap, (void *)key, g_ptr_array_new());
    }
    return g_hash_table_lookup(multimap, key);
}

/* Null functions compare keys by address. The keys are not freed. */
static inline GHashTable *multimap_new(GHashFunc hash, GEqualFunc equal) {
    return g_hash_table_new_full(hash, equal, nullptr, (GDestroyNotify)g_ptr_array_unref);
}

/* Splits the items into arrays with the same key address, in order of first appearance. */
static inline GPtrArray *group_pointers(const GPtrArray *items,
                                        const void *(*get_key)(const void *item)) {
    g_autoptr(GHashTable) by_key = multimap_new(nullptr, nullptr);
    GPtrArray *groups = NEW_OWNING_ARRAY(g_ptr_array_unref);
    FOR_EACH_POINTER(void, item, items) {
        GPtrArray *group = get_multimap_values(by_key, get_key(item));
        if (group->len == 0) {
            g_ptr_array_add(groups, g_ptr_array_ref(group));
        }
        g_ptr_array_add(group, item);
    }
    return groups;
}
