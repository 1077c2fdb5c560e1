#pragma once

#include "variants/kernel/isa.h"
#include "variants/kernel/table.h"

/* Adds one key. It moves nothing until it has found room, so a refusal loses no key. */
#define bl_cuckoo_add BL_ISA_SYMBOL(bl_cuckoo_add)
bl_status bl_cuckoo_add(const bl_table *table, uint64_t hash);

/* Its slow path, for either kind of bucket. */
#define bl_cuckoo_add_to_full_buckets BL_ISA_SYMBOL(bl_cuckoo_add_to_full_buckets)
bl_status bl_cuckoo_add_to_full_buckets(const bl_table *table, uint64_t hash);

/* Adds the batch's leading keys and returns how many; the next may be one that must be refused. */
#define bl_cuckoo_add_groups BL_ISA_SYMBOL(bl_cuckoo_add_groups)
size_t bl_cuckoo_add_groups(const bl_table *table, bl_keys keys);
