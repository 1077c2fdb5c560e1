/* Declarations common to the page's experiments.
 *
 * Exported calls take and return doubles, which JavaScript has, in place of 64-bit integers. A
 * result with several parts is a static struct of doubles, valid until the next call; its fields
 * are named again, in order, in web/src/library/. NULL means see bl_last_error(). */
#pragma once

#include <bloomlab.h>

/* Defines a function that JavaScript calls. */
#define LAB_EXPORT(type, name, ...)                                                                \
    [[clang::export_name(#name)]] type name(__VA_ARGS__);                                          \
    type name(__VA_ARGS__)

/* The stored keys are the integers from 0, so those from here on are known to be absent. */
constexpr uint64_t LAB_FIRST_ABSENT_KEY = UINT64_C(1) << 40;

constexpr double LAB_Z_95 = 1.959964;

/* A filter that holds the keys below config.capacity, or NULL. */
bl_filter *lab_build_filter(bl_config config);

/* How many of the keys from `first` to `first + count - 1` the filter reports as present. */
uint64_t lab_count_found(const bl_filter *filter, uint64_t first, uint64_t count);
