/* Planning the stages of a scalable filter. Stage i holds growth^i times the first one's keys, at
 * tighten^i times its FPR, so the FPRs of any number of stages add up to less than the target. */
#pragma once

#include <bloomlab/variant.h>

enum { BL_CHAIN_GROWTH, BL_CHAIN_TIGHTEN };

/* Keys that the stage takes before the next one opens. */
uint64_t bl_get_stage_keys(const bl_shape *chain, size_t index);

/* BL_FULL, with the cause, if the chain cannot have this stage and still meet its target. */
[[nodiscard]] bl_status bl_plan_stage(const bl_shape *chain, size_t index, bl_isa isa,
                                      bl_info *out);

/* The descriptor's methods. A chain's `bits` are those of its first stage. */
bl_status bl_chain_choose_size(bl_shape *chain);
double bl_chain_get_fpr(const bl_shape *chain, uint64_t keys);
double bl_chain_get_lines(const bl_shape *chain, bool present);
bl_status bl_chain_describe_grown(bl_info *plan, uint64_t key_count);
