/* Filters in front of several SQLite tables, as in a storage engine: a read tries the tables from
 * newest to oldest, and skips those whose filter says "absent".
 *
 * It times the reads without filters, asks `bloomlab advise` (on PATH) what to build, builds that,
 * and sets what happened beside what was predicted.
 *
 *   cc -O2 sqlite_tables.c $(pkg-config --cflags --libs bloomlab sqlite3) -o sqlite_tables
 *   ./sqlite_tables [ROWS_IN_EACH_TABLE]
 */
#include <bloomlab.h>
#include <err.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum : uint64_t { TABLES = 8, BITS_PER_KEY = 10, MAX_ROWS = 10'000'000 };

typedef struct store {
    sqlite3 *db;
    uint64_t rows; /* in each table */
    sqlite3_stmt *selects[TABLES];
    bl_filter *filters[TABLES];
} store;

typedef struct read_counts {
    uint64_t tries; /* of a table for a key */
    uint64_t queries;
    uint64_t found;
    double seconds;
} read_counts;

typedef struct prediction {
    char variant[BL_MAX_SPEC];
    double target_fpr;
    double saved_fraction;
    double cost_ns; /* of a try */
} prediction;

static double read_clock(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Scatters numbers over the keys, one to one. */
static uint64_t make_key(uint64_t number) {
    return number * 0x9e3779b97f4a7c15;
}

static int step(sqlite3_stmt *statement) {
    int result = sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE) {
        errx(2, "%s", sqlite3_errmsg(sqlite3_db_handle(statement)));
    }
    return result;
}

/* `sql` may name a table as t%d. */
static sqlite3_stmt *prepare(sqlite3 *db, const char *sql, unsigned table) {
    char *text = sqlite3_mprintf(sql, table);
    sqlite3_stmt *statement;
    if (!text || sqlite3_prepare_v2(db, text, -1, &statement, nullptr) != SQLITE_OK) {
        errx(2, "%s", sqlite3_errmsg(db));
    }
    sqlite3_free(text);
    return statement;
}

static void execute(sqlite3 *db, const char *sql, unsigned table) {
    sqlite3_stmt *statement = prepare(db, sql, table);
    step(statement);
    sqlite3_finalize(statement);
}

static void fill_tables(store *self) {
    execute(self->db, "BEGIN", 0);
    for (unsigned table = 0; table < TABLES; table++) {
        execute(self->db, "CREATE TABLE t%d (key INTEGER PRIMARY KEY, value BLOB)", table);
        sqlite3_stmt *insert = prepare(self->db, "INSERT INTO t%d VALUES (?, zeroblob(40))", table);
        for (uint64_t row = 0; row < self->rows; row++) {
            sqlite3_bind_int64(insert, 1, (int64_t)make_key(table * self->rows + row));
            step(insert);
            sqlite3_reset(insert);
        }
        sqlite3_finalize(insert);
        self->selects[table] = prepare(self->db, "SELECT value FROM t%d WHERE key = ?", table);
    }
    execute(self->db, "COMMIT", 0);
}

static void read_key(const store *self, uint64_t key, read_counts *counts) {
    /* One call hashes the key once, and overlaps the cache misses in all filters. */
    uint8_t may_contain[TABLES] = {};
    if (self->filters[0]) {
        bl_contains_in_filters((const bl_filter *const *)self->filters, TABLES, &key, sizeof key,
                               may_contain);
    }
    for (unsigned table = TABLES; table-- > 0;) {
        counts->tries++;
        if (self->filters[0] && !may_contain[table]) {
            continue;
        }
        /* "Maybe" is not "yes": the table has the last word. */
        counts->queries++;
        sqlite3_bind_int64(self->selects[table], 1, (int64_t)key);
        bool found = step(self->selects[table]) == SQLITE_ROW;
        sqlite3_reset(self->selects[table]);
        if (found) {
            counts->found++;
            return;
        }
    }
}

/* As many reads as a table has rows. Half are for keys that no table has. */
static read_counts read_keys(const store *self) {
    read_counts counts = {};
    double start = read_clock();
    for (uint64_t read = 0; read < self->rows; read++) {
        uint64_t number = (make_key(read) >> 24) % (2 * TABLES * self->rows);
        read_key(self, make_key(number), &counts);
    }
    counts.seconds = read_clock() - start;
    return counts;
}

static prediction ask_for_advice(const store *self, read_counts plain) {
    char command[256];
    snprintf(command, sizeof command,
             "bloomlab advise --json --static --filters %d -n %" PRIu64 " --memory %" PRIu64
             " --hit-rate %.4f --lookup-cost %.0fns --lookups-per-add %.3f",
             (int)TABLES, self->rows, self->rows * BITS_PER_KEY / 8,
             (double)plain.found / (double)plain.tries, plain.seconds * 1e9 / (double)plain.queries,
             (double)plain.tries / (double)(TABLES * self->rows));
    puts(command);
    fflush(stdout);
    /* NOLINTNEXTLINE(bugprone-command-processor, cert-env33-c): the command holds only numbers. */
    FILE *output = popen(command, "r");
    char *json = nullptr;
    size_t size = 0;
    if (!output || getdelim(&json, &size, '\0', output) < 0 || pclose(output) != 0) {
        errx(2, "bloomlab advise failed");
    }
    sqlite3_stmt *best = prepare(self->db,
                                 "SELECT value ->> 'variant', value ->> 'target_fpr',"
                                 "  value ->> 'lookups_saved', value ->> 'cost_ns'"
                                 " FROM json_each(?, '$.ranking')"
                                 " WHERE value ->> 'target_fpr' IS NOT NULL",
                                 0);
    sqlite3_bind_text(best, 1, json, -1, free);
    if (step(best) != SQLITE_ROW) {
        errx(2, "the advice names no filter");
    }
    prediction advice = {.target_fpr = sqlite3_column_double(best, 1),
                         .saved_fraction = sqlite3_column_double(best, 2),
                         .cost_ns = sqlite3_column_double(best, 3)};
    snprintf(advice.variant, sizeof advice.variant, "%s", sqlite3_column_text(best, 0));
    sqlite3_finalize(best);
    return advice;
}

/* A filter that can add is created from the plan that all tables share. */
static bl_status build_filter(const bl_config *config, const bl_info *plan, const uint64_t *keys,
                              size_t count, bl_filter **out) {
    if (!plan->can_add) {
        return bl_build_u64(config, keys, count, out);
    }
    bl_status status = bl_create_from_plan(plan, out);
    return status == BL_OK ? bl_add_many_u64(*out, keys, count, nullptr) : status;
}

/* Returns the seconds in build_filter. An engine has a table's keys at hand as it writes them, so
 * reading them back is not counted. */
static double build_filters(store *self, const prediction *advice) {
    bl_config config = {
        .variant = advice->variant, .capacity = self->rows, .fpr = advice->target_fpr};
    bl_info plan;
    if (bl_plan(&config, &plan) != BL_OK) {
        errx(2, "%s", bl_last_error());
    }
    uint64_t *keys = calloc(self->rows, sizeof *keys);
    if (!keys) {
        err(2, "cannot allocate the keys");
    }
    double seconds = 0;
    for (unsigned table = 0; table < TABLES; table++) {
        sqlite3_stmt *scan = prepare(self->db, "SELECT key FROM t%d", table);
        size_t count = 0;
        while (count < self->rows && step(scan) == SQLITE_ROW) {
            keys[count++] = (uint64_t)sqlite3_column_int64(scan, 0);
        }
        sqlite3_finalize(scan);
        double start = read_clock();
        bl_status status = build_filter(&config, &plan, keys, count, &self->filters[table]);
        if (status != BL_OK) {
            errx(2, "%s", bl_strerror(status));
        }
        seconds += read_clock() - start;
    }
    free(keys);
    return seconds;
}

static void report(const store *self, const prediction *advice, read_counts plain,
                   read_counts filtered) {
    double tries = (double)plain.tries;
    printf("%s, %zu bytes for each of %d tables; %" PRIu64 " of %" PRIu64 " reads found a row\n\n",
           advice->variant, bl_bytes(self->filters[0]), (int)TABLES, filtered.found, self->rows);
    printf("%-16s %12s %12s %12s\n", "", "no filters", "predicted", "measured");
    printf("%-16s %12" PRIu64 " %12.0f %12" PRIu64 "\n", "queries", plain.queries,
           tries * (1 - advice->saved_fraction), filtered.queries);
    printf("%-16s %12d %12.0f %12" PRIu64 "\n", "queries saved", 0, tries * advice->saved_fraction,
           plain.queries - filtered.queries);
    printf("%-16s %12.1f %12.1f %12.1f\n", "milliseconds", plain.seconds * 1e3,
           tries * advice->cost_ns * 1e-6, filtered.seconds * 1e3);
}

int main(int argc, char **argv) {
    char *end = nullptr;
    store self = {.rows = argc > 1 ? strtoull(argv[1], &end, 10) : 100'000};
    if (argc > 2 || (end && *end) || self.rows < 1000 || self.rows > MAX_ROWS) {
        errx(2, "give the rows in each table, from 1000 to %d", (int)MAX_ROWS);
    }
    /* An empty name is a temporary file, which SQLite deletes. */
    if (sqlite3_open("", &self.db) != SQLITE_OK) {
        errx(2, "%s", sqlite3_errmsg(self.db));
    }
    fill_tables(&self);

    read_counts plain = read_keys(&self);
    prediction advice = ask_for_advice(&self, plain);
    double building = build_filters(&self, &advice);
    read_counts filtered = read_keys(&self);
    filtered.seconds += building;
    if (filtered.found != plain.found) {
        errx(1, "the filters hid a row");
    }
    report(&self, &advice, plain, filtered);

    for (unsigned table = 0; table < TABLES; table++) {
        bl_free(self.filters[table]);
        sqlite3_finalize(self.selects[table]);
    }
    sqlite3_close(self.db);
}
