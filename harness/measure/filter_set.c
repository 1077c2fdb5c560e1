#include "harness/measure/filter_set.h"

#include <bloomlab/variant.h>
#include <malloc.h>

void filter_set_clear(filter_set *self) {
    g_clear_pointer(&self->filters, g_ptr_array_unref);
}

/* The members of the index-th filter. They overlap only where a file has too few keys. */
static key_range get_filter_members(const fixture *target, uint64_t index) {
    uint64_t count = target->members.count;
    return (key_range){index * count % (target->source.max_members - count + 1), count};
}

/* Appends the filter, even if it refuses a key. */
static bl_status append_filter(GPtrArray *filters, const fixture *target, const bl_info *plan,
                               bl_keys keys) {
    bl_filter *filter = nullptr;
    bl_status status = plan->can_add ? bl_create_from_plan(plan, &filter)
                                     : bl_build_keys(&target->config, keys, &filter);
    g_ptr_array_add(filters, filter);
    return status == BL_OK && plan->can_add && keys.count > 0 ? bl_add_keys(filter, keys, nullptr)
                                                              : status;
}

static void check_filter(const fixture *target, bl_filter *filter, key_range members,
                         sample *checks) {
    fixture view = *target;
    view.filter = filter;
    view.members = members;
    view.added_count = members.count;
    fixture_check_members(&view, FULL_BATCH, checks);
}

static bl_status run_build_pass(filter_set *self, const bl_info *plan, bool adds_keys,
                                pass_totals *totals) {
    const fixture *target = self->target;
    size_t count = CLAMP(16 * FULL_BATCH / target->members.count, 1, FILTER_SET_SIZE);
    uint64_t first = self->pass_count % FILTER_SET_SIZE * count;
    key_buffer buffers[FILTER_SET_SIZE] = {};
    bl_keys keys[FILTER_SET_SIZE] = {};
    for (size_t i = 0; adds_keys && i < count; i++) {
        keys[i] =
            generate_key_range(&buffers[i], &target->source, get_filter_members(target, first + i));
    }
    g_autoptr(GPtrArray) filters = g_ptr_array_new_full(FILTER_SET_SIZE, (GDestroyNotify)bl_free);
    bl_status status = BL_OK;
    cost_meter started = start_cost_meter(CLOCK_PROCESS_CPUTIME_ID);
    for (size_t i = 0; i < count && status == BL_OK; i++) {
        status = append_filter(filters, target, plan, keys[i]);
    }
    record_pass(totals, count, stop_cost_meter(started));
    if (adds_keys && status == BL_OK) {
        check_filter(target, filters->pdata[0], get_filter_members(target, first), &totals->checks);
    }
    for (size_t i = 0; i < count; i++) {
        key_buffer_clear(&buffers[i]);
    }
    return status;
}

/* Less the filters' tables. */
static double measure_heap_bytes(const GPtrArray *filters) {
    struct mallinfo2 heap = mallinfo2();
    double bytes = (double)(heap.uordblks + heap.hblkhd);
    FOR_EACH_POINTER(const bl_filter, filter, filters) {
        bytes -= (double)bl_bytes(filter);
    }
    return bytes;
}

static bl_status fill_filter_set(filter_set *self, const bl_info *plan, sample *checks) {
    /* The first filters reuse malloc's cached chunks, which it counts as in use already. */
    constexpr size_t unmeasured_count = 20;
    const fixture *target = self->target;
    self->filters = g_ptr_array_new_full(FILTER_SET_SIZE, (GDestroyNotify)bl_free);
    g_auto(key_buffer) buffer = {};
    double bytes_before = 0;
    for (size_t i = 0; i < FILTER_SET_SIZE; i++) {
        key_range members = get_filter_members(target, i);
        bl_status status = append_filter(self->filters, target, plan,
                                         generate_key_range(&buffer, &target->source, members));
        if (status != BL_OK) {
            return status;
        }
        check_filter(target, self->filters->pdata[i], members, checks);
        bytes_before = i + 1 == unmeasured_count ? measure_heap_bytes(self->filters) : bytes_before;
    }
    double growth = measure_heap_bytes(self->filters) - bytes_before;
    /* It is negative for a table that does not come from malloc. */
    self->overhead_bytes = growth > 0 ? growth / (FILTER_SET_SIZE - unmeasured_count) : NAN;
    return BL_OK;
}

static void run_multi_lookup_pass(const filter_set *self, workload work, pass_totals *totals) {
    constexpr size_t key_count = 256;
    const fixture *target = self->target;
    uint64_t indexes[key_count];
    work.hit_rate = 0;
    draw_lookup_indexes(
        target->members, get_absent_range(&target->source, FILTER_SET_SIZE * target->members.count),
        work, get_random_word(target->source.seed, self->pass_count), indexes, key_count);
    g_auto(key_buffer) buffer = {};
    bl_keys keys = generate_indexed_keys(&buffer, &target->source, indexes, key_count);
    uint8_t found[FILTER_SET_SIZE];
    cost_meter started = start_cost_meter(CLOCK_PROCESS_CPUTIME_ID);
    for (size_t i = 0; i < key_count; i++) {
        bl_key key = bl_key_at(keys, i);
        bl_contains_in_filters((const bl_filter *const *)self->filters->pdata, FILTER_SET_SIZE,
                               key.data, key.length, found);
    }
    record_pass(totals, key_count * FILTER_SET_SIZE, stop_cost_meter(started));
}

bl_status run_filter_set_pass(filter_set *self, workload work, pass_totals *totals) {
    const bl_info *plan = &self->target->info;
    self->pass_count++;
    if (work.operation != OP_MULTI_LOOKUP) {
        return run_build_pass(self, plan, work.operation == OP_BUILD, totals);
    }
    bl_status status = self->filters ? BL_OK : fill_filter_set(self, plan, &totals->checks);
    if (status == BL_OK) {
        run_multi_lookup_pass(self, work, totals);
    }
    return status;
}
