#include "harness/measure/mixed.h"

#include "harness/measure/calls.h"

static uint64_t get_min_key_count(const mixed_state *self) {
    uint64_t count = self->target->members.count;
    return count - MAX(count / 10, 1);
}

static bool is_draining(const mixed_state *self) {
    return self->work.remove_fraction > self->work.add_fraction;
}

static bl_status refill_filter(mixed_state *self) {
    self->oldest = 0;
    self->add_credit = 0;
    self->key_count = is_draining(self) ? self->target->members.count : get_min_key_count(self);
    self->is_filled = true;
    bl_status status = fixture_clear(self->target);
    return status == BL_OK ? fixture_add_members(self->target, self->key_count) : status;
}

static uint64_t get_member_index(const mixed_state *self, uint64_t offset_from_oldest) {
    key_range members = self->target->members;
    return members.first + ((self->oldest + offset_from_oldest) % members.count);
}

/* False if the update would take the key count out of its range. The first one never does. */
static bool plan_update(mixed_state *self, uint8_t *kind, uint64_t *index) {
    self->add_credit +=
        self->work.add_fraction / (self->work.add_fraction + self->work.remove_fraction);
    if (is_draining(self) ? self->add_credit >= 1 : self->add_credit > 0) {
        self->add_credit--;
        *kind = OP_ADD;
        *index = get_member_index(self, self->key_count);
        return self->key_count++ < self->target->members.count;
    }
    *kind = OP_REMOVE;
    *index = get_member_index(self, 0);
    self->oldest++;
    return self->key_count-- > get_min_key_count(self);
}

/* Returns the count of calls. */
static size_t plan_calls(mixed_state *self, key_range absent, uint8_t *kinds, uint64_t *indexes) {
    uint64_t seed = get_random_word(self->seed, self->pass_count++);
    uint64_t kind_seed = get_random_word(~self->seed, self->pass_count);
    /* A member is drawn as its age, so that with a skew the newest keys are the most popular. */
    key_range ages = {0, get_min_key_count(self)};
    workload lookups = self->work;
    lookups.hit_rate = ages.count ? lookups.hit_rate : 0;
    draw_lookup_indexes(ages, absent, lookups, seed, indexes, FULL_BATCH);
    double update_fraction = self->work.add_fraction + self->work.remove_fraction;
    for (size_t i = 0; i < FULL_BATCH; i++) {
        if (get_random_fraction(kind_seed, i) >= update_fraction) {
            kinds[i] = OP_LOOKUP;
            if (indexes[i] < absent.first) {
                indexes[i] = get_member_index(self, self->key_count - 1 - indexes[i]);
            }
        } else if (!plan_update(self, &kinds[i], &indexes[i])) {
            self->is_filled = false;
            return i;
        }
    }
    return FULL_BATCH;
}

bl_status run_mixed_pass(mixed_state *self) {
    key_range absent = fixture_get_absent_keys(self->target);
    uint8_t kinds[FULL_BATCH];
    uint64_t indexes[FULL_BATCH];
    size_t count = 0;
    while (count == 0) {
        bl_status status = self->is_filled ? BL_OK : refill_filter(self);
        if (status != BL_OK) {
            return status;
        }
        count = plan_calls(self, absent, kinds, indexes);
    }
    g_auto(key_buffer) buffer = {};
    bl_keys keys = generate_indexed_keys(&buffer, &self->target->source, indexes, count);
    uint8_t succeeded[FULL_BATCH] = {};
    cost_meter started = start_cost_meter(CLOCK_PROCESS_CPUTIME_ID);
    call_mixed(self->target->filter, kinds, keys, succeeded);
    record_pass(self->totals, count, stop_cost_meter(started));
    for (size_t i = 0; i < count; i++) {
        if (kinds[i] == OP_ADD && !succeeded[i]) {
            return BL_FULL;
        }
        if (kinds[i] != OP_ADD && indexes[i] < absent.first) {
            self->totals->checks.checked++;
            self->totals->checks.false_negatives += !succeeded[i];
        }
    }
    return BL_OK;
}
