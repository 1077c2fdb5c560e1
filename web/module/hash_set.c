/* The memory of the benchmark's own hash set. */
#include "harness/util/hash_set.h"
#include "web/module/lab.h"

#include <math.h>

/* An 8-byte key is stored in its slot. Any other is stored beside the table, which points to it. */
LAB_EXPORT(double, lab_get_hash_set_bytes, double keys, size_t key_bytes) {
    double table = ceil(keys / GROUP_PLANNED_KEYS) * GROUP_BYTES;
    return table + (key_bytes == sizeof(uint64_t) ? 0 : keys * (double)key_bytes);
}
