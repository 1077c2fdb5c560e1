/* The scalable Bloom filter (Almeida, Baquero, Preguiça and Hutchison, 2007): a chain of ordinary
 * filters. The core hashes each key once, and every stage gets that hash. */
#include "variants/kernel/error.h"
#include "variants/kernel/memory.h"
#include "variants/kernel/methods.h"
#include "variants/scalable/stages.h"

#include <inttypes.h>

/* Keys go into the last stage; growth never moves a stage. */
typedef struct bl_chain {
    bl_shape shape;
    bl_isa isa;
    uint64_t last_stage_keys; /* the stages before it hold their capacity */
    uint64_t last_stage_capacity;
    size_t stage_count; /* at least 1 */
    bl_filter *stages[BL_MAX_PARTS];
} bl_chain;

static bl_filter *get_last_stage(const bl_chain *chain) {
    return chain->stages[chain->stage_count - 1];
}

static void set_last_stage_keys(bl_chain *chain, uint64_t keys) {
    chain->last_stage_keys = keys;
    chain->last_stage_capacity = bl_get_stage_keys(&chain->shape, chain->stage_count - 1);
}

static bl_status add_stage(bl_chain *chain) {
    bl_info info;
    BL_TRY(bl_plan_stage(&chain->shape, chain->stage_count, chain->isa, &info));
    BL_TRY(bl_create_from_plan(&info, &chain->stages[chain->stage_count]));
    chain->stage_count++;
    set_last_stage_keys(chain, 0);
    return BL_OK;
}

/* The newest stage first, since it has the most keys. */
static bool is_in_stages_from(const bl_chain *chain, size_t first, uint64_t hash) {
    for (size_t i = chain->stage_count; i-- > first;) {
        if (bl_contains_hash(chain->stages[i], hash)) {
            return true;
        }
    }
    return false;
}

static bool contains_hash(const void *self, uint64_t hash) {
    return is_in_stages_from(self, 0, hash);
}

static void prefetch_stages(const void *self, uint64_t hash) {
    const bl_chain *chain = self;
    for (size_t i = 0; i < chain->stage_count; i++) {
        bl_prefetch_hash(chain->stages[i], hash);
    }
}

static bl_status add_absent(bl_chain *chain, uint64_t hash) {
    if (chain->last_stage_keys >= chain->last_stage_capacity) {
        BL_TRY(add_stage(chain));
    }
    chain->last_stage_keys++;
    return bl_add_hash(get_last_stage(chain), hash);
}

static bl_status add_hash(void *self, uint64_t hash) {
    return contains_hash(self, hash) ? BL_OK : add_absent(self, hash);
}

static void find_in_first_stages(const bl_chain *chain, size_t stages, const uint64_t *hashes,
                                 size_t count, uint8_t *found) {
    memset(found, 0, count);
    for (size_t stage = 0; stage < stages; stage++) {
        uint8_t in_stage[BL_HASH_CHUNK];
        bl_contains_many_hash(chain->stages[stage], hashes, count, in_stage);
        for (size_t i = 0; i < count; i++) {
            found[i] |= in_stage[i];
        }
    }
}

static void contains_many(const void *self, const void *hashes, size_t count, uint8_t *found,
                          bl_key_type) {
    const bl_chain *chain = self;
    find_in_first_stages(chain, chain->stage_count, hashes, count, found);
}

/* The last stage has room for every key, so it takes those that the others lack in one batch. */
static void add_unseen_without_growth(bl_chain *chain, bl_keys keys, uint8_t *seen) {
    const uint64_t *hashes = keys.items;
    uint64_t absent[BL_HASH_CHUNK];
    uint8_t in_last[BL_HASH_CHUNK + 1] = {};
    size_t count = 0;
    find_in_first_stages(chain, chain->stage_count - 1, hashes, keys.count, seen);
    for (size_t i = 0; i < keys.count; i++) {
        absent[count] = hashes[i];
        count += seen[i] == 0;
    }
    bl_add_unseen_keys(get_last_stage(chain), (bl_keys){BL_KEY_HASH, absent, count}, in_last,
                       nullptr);
    size_t added = 0;
    for (size_t i = 0, next = 0; i < keys.count; i++) {
        const uint8_t earlier = seen[i];
        seen[i] = earlier | in_last[next];
        next += earlier == 0;
        added += seen[i] == 0;
    }
    chain->last_stage_keys += added;
}

static bl_status add_unseen(void *self, bl_keys keys, uint8_t *seen, size_t *done) {
    bl_chain *chain = self;
    const uint64_t *hashes = keys.items;
    if (chain->last_stage_keys + keys.count <= chain->last_stage_capacity) {
        add_unseen_without_growth(chain, keys, seen);
        return bl_report_done(BL_OK, done, keys.count);
    }
    /* Only this stage and later ones can change under the batch lookup's answers. */
    const size_t first_open = chain->stage_count - 1;
    contains_many(chain, hashes, keys.count, seen, BL_KEY_HASH);
    for (size_t i = 0; i < keys.count; i++) {
        seen[i] = seen[i] != 0 || is_in_stages_from(chain, first_open, hashes[i]);
        const bl_status status = seen[i] != 0 ? BL_OK : add_absent(chain, hashes[i]);
        if (status != BL_OK) {
            return bl_report_done(status, done, i);
        }
    }
    return bl_report_done(BL_OK, done, keys.count);
}

static bl_status add_many(void *self, const void *items, size_t count, size_t *done,
                          bl_key_type type) {
    uint8_t seen[BL_HASH_CHUNK];
    return add_unseen(self, (bl_keys){type, items, count}, seen, done);
}

static void drop_stages_from(bl_chain *chain, size_t first) {
    while (chain->stage_count > first) {
        bl_free(chain->stages[--chain->stage_count]);
    }
}

static void free_chain(void *self) {
    drop_stages_from(self, 0);
    bl_free_memory(self);
}

static bl_chain *allocate_chain(const bl_shape *shape, bl_isa isa) {
    bl_chain *chain = bl_malloc(sizeof *chain);
    if (chain != nullptr) {
        *chain = (bl_chain){.shape = *shape, .isa = isa};
    }
    return chain;
}

static bl_status create_chain(const bl_shape *shape, bl_isa isa, void **self) {
    bl_chain *chain = allocate_chain(shape, isa);
    const bl_status status = chain != nullptr ? add_stage(chain) : BL_NO_MEMORY;
    if (status != BL_OK) {
        bl_free_memory(chain);
        return status;
    }
    *self = chain;
    return BL_OK;
}

static void clear_chain(void *self) {
    bl_chain *chain = self;
    drop_stages_from(chain, 1);
    bl_clear(chain->stages[0]);
    set_last_stage_keys(chain, 0);
}

static size_t get_bytes(const void *self) {
    const bl_chain *chain = self;
    size_t total = 0;
    for (size_t i = 0; i < chain->stage_count; i++) {
        total += bl_bytes(chain->stages[i]);
    }
    return total;
}

static void get_health(const void *self, bl_health_report *report) {
    const bl_chain *chain = self;
    const double all_bytes = (double)get_bytes(chain);
    for (size_t i = 0; i < chain->stage_count; i++) {
        const bl_filter *stage = chain->stages[i];
        bl_health_report part = {};
        (void)bl_health(stage, &part);
        /* For each key that reached this stage, some others were let through by earlier ones. */
        report->estimated_keys += part.estimated_keys / (1 - report->fpr);
        report->fill += part.fill * (double)bl_bytes(stage) / all_bytes;
        report->fpr += (1 - report->fpr) * part.fpr;
    }
}

static void list_stages(const void *self, bl_parts *parts) {
    const bl_chain *chain = self;
    parts->count = chain->stage_count;
    parts->state = chain->last_stage_keys;
    memcpy((void *)parts->filters, (const void *)chain->stages, parts->count * sizeof(bl_filter *));
}

static bl_status check_stages(const bl_shape *shape, const bl_parts *parts) {
    bl_info stage = {};
    for (size_t i = 0; i < parts->count; i++) {
        bl_describe(parts->filters[i], &stage);
        if (!stage.can_share || stage.shape.seed != shape->seed) {
            return bl_fail(BL_DAMAGED, "%s with seed=%" PRIu64 " cannot be stage %zu of this chain",
                           stage.spec, stage.shape.seed, i);
        }
    }
    /* The last stage will be filled with the keys that the chain's parameters give it. */
    const uint64_t planned_keys = bl_get_stage_keys(shape, parts->count - 1);
    if (stage.shape.capacity < planned_keys || stage.shape.capacity < parts->state) {
        return bl_fail(BL_DAMAGED,
                       "the last stage has capacity=%" PRIu64 ", but holds %" PRIu64
                       " keys and is to hold %" PRIu64,
                       stage.shape.capacity, parts->state, planned_keys);
    }
    return BL_OK;
}

static bl_status assemble_chain(const bl_shape *shape, bl_isa isa, const bl_parts *parts,
                                void **self) {
    BL_TRY(check_stages(shape, parts));
    bl_chain *chain = *self = allocate_chain(shape, isa);
    if (chain == nullptr) {
        return bl_fail(BL_NO_MEMORY, "not enough memory for a chain of stages");
    }
    chain->stage_count = parts->count;
    memcpy((void *)chain->stages, (const void *)parts->filters, parts->count * sizeof(bl_filter *));
    set_last_stage_keys(chain, parts->state);
    return BL_OK;
}

const bl_builtin bl_builtin_scalable = {
    .variant =
        {
            .abi_version = BL_ABI_VERSION,
            .name = "scalable",
            .summary = "A chain of Bloom filters that grows within one total FPR",
            .formula =
                "sum of the stages' FPRs; stage i gets 0.99 * target * (1 - tighten) * tighten^i",
            .params = {{.name = "growth",
                        .summary = "keys in a stage, over those in the one before",
                        .min = 1.25,
                        .max = 16,
                        .fractional = true,
                        .fallback = 2},
                       {.name = "tighten",
                        .summary = "FPR of a stage, over that of the one before",
                        .min = 0.25,
                        .max = 0.99,
                        .fractional = true,
                        .fallback = 0.85}},
            .model = bl_chain_get_fpr,
            .size = bl_chain_choose_size,
            .lines = bl_chain_get_lines,
            .grows = true,
            .create = create_chain,
            .free = free_chain,
            .bytes = get_bytes,
            .clear = clear_chain,
            .ops = {.add_hash = add_hash,
                    .contains_hash = contains_hash,
                    .add_many = add_many,
                    .contains_many = contains_many,
                    .add_unseen = add_unseen,
                    .prefetch_hash = prefetch_stages},
            .health = get_health,
        },
    .list_parts = list_stages,
    .assemble = assemble_chain,
    .is_in_format_1 = true,
    .describe_grown = bl_chain_describe_grown,
};
