#include "harness/measure/fixture.h"

#include "harness/util/spec.h"

#include <fcntl.h>
#include <malloc.h>
#include <math.h>
#include <unistd.h>

bl_status fixture_init(fixture *self, bl_config config, key_source source, uint64_t key_count) {
    *self = (fixture){.config = config,
                      .source = source,
                      .members = {0, key_count},
                      .allocator_bytes = NAN,
                      .peak_bytes = NAN,
                      .accepted_keys = NAN,
                      .refusal_fill = NAN};
    return bl_plan_grown(&config, key_count, &self->info);
}

void fixture_release(fixture *self) {
    g_clear_pointer(&self->filter, bl_free);
    self->added_count = 0;
}

/* Runs the step and, if it creates the fixture's first filter, records the memory that it took. */
static bl_status track_memory(fixture *self, bl_status (*step)(fixture *)) {
    if (!self->measures_memory || self->filter || self->resident_bytes) {
        return step(self);
    }
    uint64_t resident_before = get_resident_memory();
    size_t allocated_before = bl_get_allocated_bytes();
    bl_status status = step(self);
    if (status == BL_OK) {
        uint64_t resident = get_resident_memory();
        /* A small table may fit in pages that the process had already. */
        self->resident_bytes =
            MAX(resident, resident_before + bl_bytes(self->filter)) - resident_before;
        self->allocator_bytes = (double)(bl_get_allocated_bytes() - allocated_before);
    }
    return status;
}

static bl_status create_or_clear(fixture *self) {
    self->added_count = 0;
    bl_status status = self->filter ? BL_OK : bl_create(&self->config, &self->filter);
    return status == BL_OK ? bl_clear(self->filter) : status;
}

bl_status fixture_clear(fixture *self) {
    /* Unlike a built-in one, a custom filter that has grown may keep its size when it is cleared.
     */
    bool has_grown = self->info.can_grow && self->added_count > self->config.capacity;
    if (!self->info.can_add || (has_grown && self->config.custom)) {
        fixture_release(self);
    }
    return self->info.can_add ? track_memory(self, create_or_clear) : BL_OK;
}

bl_status fixture_add_members(fixture *self, uint64_t key_count) {
    g_auto(key_buffer) buffer = {};
    bl_status status = self->filter ? BL_OK : create_or_clear(self);
    while (status == BL_OK && self->added_count < key_count) {
        key_range batch = {self->members.first + self->added_count,
                           MIN(key_count - self->added_count, FULL_BATCH)};
        size_t added = 0;
        status =
            bl_add_keys(self->filter, generate_key_range(&buffer, &self->source, batch), &added);
        self->added_count += status == BL_OK ? batch.count : added;
    }
    if (status == BL_FULL || status == BL_TOO_MANY_COPIES) {
        bl_health_report health;
        self->accepted_keys = (double)self->added_count;
        self->refusal_fill = bl_health(self->filter, &health) == BL_OK ? health.fill : NAN;
    }
    return status;
}

static bl_status add_remaining_members(fixture *self) {
    return fixture_add_members(self, self->members.count);
}

static double read_peak_memory(void) {
    return 1024 * (double)read_system_number("/proc/self/status", "^VmHWM:\\s*(\\d+)");
}

/* Resets the process's peak resident memory to the current amount, and returns it; or NaN. */
static double reset_peak_memory(void) {
    malloc_trim(0);
    int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    bool is_reset = file >= 0 && write(file, "5", 1) == 1;
    if (file >= 0) {
        close(file);
    }
    return is_reset ? read_peak_memory() : NAN;
}

static bl_status build_static_filter(fixture *self) {
    if (self->filter) {
        return BL_OK;
    }
    g_auto(key_buffer) buffer = {};
    bl_keys keys = generate_key_range(&buffer, &self->source, self->members);
    /* The kernel's count of resident pages is too coarse for fewer keys. */
    constexpr uint64_t min_peak_keys = 100'000;
    bool measures_peak =
        self->measures_memory && keys.count >= min_peak_keys && isnan(self->peak_bytes);
    double resident_before = measures_peak ? reset_peak_memory() : NAN;
    cost_meter started = start_cost_meter(CLOCK_PROCESS_CPUTIME_ID);
    bl_status status = bl_build_keys(&self->config, keys, &self->filter);
    self->build_cost = stop_cost_meter(started);
    if (status == BL_OK && !isnan(resident_before)) {
        self->peak_bytes =
            fmax(read_peak_memory() - resident_before, (double)bl_bytes(self->filter));
    }
    self->added_count = status == BL_OK ? keys.count : 0;
    return status;
}

bl_status fixture_fill(fixture *self) {
    return track_memory(self, self->info.can_add ? add_remaining_members : build_static_filter);
}

static double compute_textbook_fpr(const bl_info *info, uint64_t key_count) {
    double k = get_planned_param(info, "k");
    /* A Bloom filter that can remove has a 4-bit counter where the formula has a bit. */
    double positions = (double)info->shape.bits / (info->can_remove ? 4 : 1);
    return k > 0 && positions > 0 ? pow(-expm1(-k * (double)key_count / positions), k) : NAN;
}

sample fixture_make_sample(const fixture *self) {
    uint64_t bytes = self->filter ? bl_bytes(self->filter) : 0;
    bool is_filled = self->filter && self->added_count == self->members.count;
    return (sample){.seed = self->config.seed,
                    .bytes = is_filled ? bytes : MAX(bytes, self->info.bytes),
                    .allocator_bytes = self->allocator_bytes,
                    .events = UNKNOWN_EVENTS,
                    .latency = {NAN, NAN, NAN, NAN},
                    .peak_bytes = self->peak_bytes,
                    .overhead_bytes = NAN,
                    .accepted_keys = self->accepted_keys,
                    .refusal_fill = self->refusal_fill,
                    .table_fpr = NAN,
                    .model_fpr = self->info.model_fpr,
                    .textbook_fpr = compute_textbook_fpr(&self->info, self->members.count)};
}

key_range fixture_get_present_keys(const fixture *self) {
    uint64_t count =
        self->info.forgets ? MIN(self->added_count, self->info.shape.capacity) : self->added_count;
    return (key_range){self->members.first + self->added_count - count, count};
}

key_range fixture_get_absent_keys(const fixture *self) {
    return get_absent_range(&self->source, self->members.first + self->members.count);
}

uint64_t fixture_count_positives(const fixture *self, key_range range) {
    g_auto(key_buffer) buffer = {};
    uint64_t positives = 0;
    for (uint64_t done = 0; done < range.count; done += FULL_BATCH) {
        key_range batch = {range.first + done, MIN(range.count - done, FULL_BATCH)};
        uint8_t found[FULL_BATCH] = {};
        bl_contains_keys(self->filter, generate_key_range(&buffer, &self->source, batch), found);
        for (size_t i = 0; i < batch.count; i++) {
            positives += found[i] != 0;
        }
    }
    return positives;
}

void fixture_check_members(const fixture *self, uint64_t max_count, sample *counts) {
    constexpr uint64_t run_length = 16 * FULL_BATCH;
    key_range present = fixture_get_present_keys(self);
    uint64_t stride = run_length * ((present.count + max_count - 1) / max_count);
    for (uint64_t offset = 0; offset < present.count; offset += stride) {
        key_range range = {present.first + offset,
                           MIN(present.count - offset, MIN(run_length, max_count))};
        counts->checked += range.count;
        counts->false_negatives += range.count - fixture_count_positives(self, range);
    }
}
