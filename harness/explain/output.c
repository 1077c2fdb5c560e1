#include "harness/explain/trace.h"

#include "harness/util/format.h"
#include "harness/util/spec.h"

static constexpr size_t max_printed_owners = 6;

typedef struct layout_terms {
    const char *position, *capitalized_position;
    const char *add_verb, *add_participle;
    const char *cell, *nonzero;
} layout_terms;

static const layout_terms *get_terms(const trace *self) {
    static const layout_terms bits = {.position = "bit",
                                      .capitalized_position = "Bit",
                                      .add_verb = "sets",
                                      .add_participle = "set",
                                      .cell = "bit",
                                      .nonzero = "set"};
    static const layout_terms counters = {.position = "counter",
                                          .capitalized_position = "Counter",
                                          .add_verb = "raises",
                                          .add_participle = "raised",
                                          .cell = "counter",
                                          .nonzero = "above 0"};
    static const layout_terms buckets = {.position = "bucket", .cell = "slot", .nonzero = "in use"};
    if (self->layout == LAYOUT_BUCKETS) {
        return &buckets;
    }
    return self->layout == LAYOUT_COUNTERS ? &counters : &bits;
}

static const char *get_plural_suffix(uint64_t count, const char *ending) {
    return count == 1 ? "" : ending;
}

static void print_count(uint64_t count, const char *noun, const char *plural_suffix) {
    printf("%s %s%s", format_integer(count).text, noun, get_plural_suffix(count, plural_suffix));
}

static bool is_repeated_position(const traced_key *key, size_t probe) {
    for (size_t i = 0; i < probe; i++) {
        if (key->positions[i] == key->positions[probe]) {
            return true;
        }
    }
    return false;
}

static void print_positions(const trace *self, const traced_key *key) {
    printf("%s%s ", get_terms(self)->position, get_plural_suffix(key->count, "s"));
    for (size_t i = 0; i < key->count; i++) {
        printf("%s%" G_GUINT64_FORMAT "%s", i > 0 ? ", " : "", key->positions[i],
               is_repeated_position(key, i) ? " again" : "");
    }
}

static void print_owners(const GPtrArray *owners) {
    for (size_t i = 0; i < MIN(owners->len, max_printed_owners); i++) {
        if (i > 0) {
            fputs(i + 1 == owners->len ? " and " : ", ", stdout);
        }
        print_key(owners->pdata[i]);
    }
    if (owners->len > max_printed_owners) {
        printf(" and %zu more", owners->len - max_printed_owners);
    }
    puts(".");
}

static void print_bucket_add(const trace *self, const traced_key *key) {
    fputs(" has fingerprint ", stdout);
    print_fingerprint(self, key->fingerprint);
    fputs(" and ", stdout);
    print_positions(self, key);
    if (key->first_bucket == BUCKET_NONE) {
        fputs(": ", stdout);
        print_styled(STYLE_RED, "refused");
        puts(", as no eviction frees a slot and the stash has no room for it.");
    } else if (key->first_bucket == BUCKET_STASH) {
        puts(": no eviction frees a slot, so its whole hash goes to the stash.");
    } else {
        printf(": it goes to bucket %" G_GINT64_FORMAT ".\n", key->first_bucket);
    }
    for (size_t i = 0; i < self->evictions->len; i++) {
        const eviction *move = &g_array_index(self->evictions, eviction, i);
        if (move->cause == key) {
            fputs("  To make room, ", stdout);
            print_key(move->key);
            printf(" moves from bucket %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ".\n",
                   move->from_bucket, move->to_bucket);
        }
    }
}

static void print_adds(const trace *self) {
    const layout_terms *terms = get_terms(self);
    for (size_t i = 0; i < self->added->len; i++) {
        print_key(self->added->pdata[i]);
        if (self->layout == LAYOUT_BUCKETS) {
            print_bucket_add(self, self->added->pdata[i]);
        } else {
            printf(" %s ", terms->add_verb);
            print_positions(self, self->added->pdata[i]);
            puts(".");
        }
    }
    uint64_t nonzero_count = 0;
    for (uint64_t index = 0; index < self->cell_count; index++) {
        if (trace_get_cell(self, index) == 0) {
            continue;
        }
        nonzero_count++;
        if (self->layout != LAYOUT_BUCKETS && trace_get_owners(self, index)->len > 1) {
            printf("%s %" G_GUINT64_FORMAT " is shared by ", terms->capitalized_position, index);
            print_owners(trace_get_owners(self, index));
        }
    }
    printf("With %s of ", format_integer(nonzero_count).text);
    print_count(self->cell_count, terms->cell, "s");
    printf(" %s, %s of absent keys will get a \"maybe\".\n", terms->nonzero,
           format_rate(trace_get_health(self).fpr).text);
}

static void print_cell_evidence(const trace *self, const traced_key *key, answer result) {
    const layout_terms *terms = get_terms(self);
    if (result == ANSWER_ABSENT) {
        printf("  %s %" G_GUINT64_FORMAT " is 0, and adding the key would have %s it.\n",
               terms->capitalized_position, trace_find_first_zero(self, key),
               terms->add_participle);
        return;
    }
    for (size_t i = 0; i < key->count; i++) {
        if (!is_repeated_position(key, i)) {
            printf("  %s %" G_GUINT64_FORMAT " was %s by ", terms->capitalized_position,
                   key->positions[i], terms->add_participle);
            print_owners(trace_get_owners(self, key->positions[i]));
        }
    }
}

static void print_bucket_evidence(const trace *self, const traced_key *key, answer result) {
    fputs("  Its fingerprint is ", stdout);
    print_fingerprint(self, key->fingerprint);
    for (size_t i = 0; i < key->count; i++) {
        const GPtrArray *owners = trace_get_owners(self, key->positions[i]);
        for (size_t j = 0; owners != nullptr && j < owners->len; j++) {
            const traced_key *owner = owners->pdata[j];
            if (owner->bucket >= 0 && owner->fingerprint == key->fingerprint) {
                printf(", which bucket %" G_GINT64_FORMAT " holds for ", owner->bucket);
                print_key(owner);
                puts(".");
                return;
            }
        }
    }
    puts(result == ANSWER_ABSENT ? ", which neither bucket holds."
                                 : ", and its hash is in the stash.");
}

static void print_query(const trace *self, const traced_key *key) {
    answer result = trace_get_answer(self, key);
    print_key(key);
    fputs(" reads ", stdout);
    print_positions(self, key);
    fputs(": ", stdout);
    if (result == ANSWER_ABSENT) {
        print_styled(STYLE_RED, "certainly absent");
    } else {
        print_styled(STYLE_GREEN, "maybe present");
    }
    if (result == ANSWER_FALSE_POSITIVE) {
        fputs(", but it was never added: ", stdout);
        print_styled(STYLE_YELLOW, "a false positive");
    }
    puts(".");
    if (self->layout == LAYOUT_BUCKETS) {
        print_bucket_evidence(self, key, result);
    } else {
        print_cell_evidence(self, key, result);
    }
}

static void print_search_result(search_result search) {
    if (search.absent_count == 0) {
        puts("The list has no word that was not added, so none can be a false positive.");
    } else if (search.positive_count == 0) {
        printf("No false positive among %s absent word%s. Add keys or take bits away.\n",
               format_integer(search.absent_count).text,
               get_plural_suffix(search.absent_count, "s"));
    } else {
        printf("Of %s absent word%s in the list, %s got through (%s). The first:\n",
               format_integer(search.absent_count).text,
               get_plural_suffix(search.absent_count, "s"),
               format_integer(search.positive_count).text,
               format_rate((double)search.positive_count / (double)search.absent_count).text);
    }
}

static void print_heading(const trace *self) {
    const char *name = self->info.variant->name;
    const uint64_t group_count = self->cell_count / self->group_cells;
    if (self->layout == LAYOUT_BUCKETS) {
        fputs("A cuckoo filter with ", stdout);
        print_count(group_count, "bucket", "s");
        fputs(" of ", stdout);
        print_count(self->group_cells, "slot", "s");
        printf(", and %" G_GUINT64_FORMAT "-bit fingerprints.\n\n", self->cell_bits);
        return;
    }
    const bool is_classic = self->layout == LAYOUT_BITS;
    printf("A %s%sBloom filter with ", is_classic ? "" : name, is_classic ? "" : " ");
    if (self->layout == LAYOUT_BLOCKS) {
        print_count(group_count, "block", "s");
        printf(" of %" G_GUINT64_FORMAT " bits", self->group_cells);
    } else {
        print_count(self->cell_count, get_terms(self)->cell, "s");
    }
    fputs(" and ", stdout);
    print_count((uint64_t)get_planned_param(&self->info, "k"), "hash", "es");
    puts(".\n");
}

void print_trace(const trace *self) {
    print_heading(self);
    render_table(self);
    if (self->added->len == 0) {
        puts("It is empty. Try --add cat --add dog --query ram.");
    } else {
        print_adds(self);
    }
    for (size_t i = 0; i < self->queries->len; i++) {
        if (self->queries->pdata[i] != self->search.first) {
            putchar('\n');
            print_query(self, self->queries->pdata[i]);
        }
    }
    if (self->search.ran) {
        putchar('\n');
        print_search_result(self->search);
    }
    if (self->search.first) {
        print_query(self, self->search.first);
    }
}
