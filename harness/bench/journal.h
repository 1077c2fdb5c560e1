/* Starts, resumes or repeats a sweep, and writes its directory. A group's rows are appended before
 * run.json counts them, so a run that is killed at any moment can be resumed. Failures are fatal.
 */
#pragma once

#include "harness/bench/sweep.h"

typedef struct journal {
    /* Set by the caller: */
    request *requested;
    const char *directory;   /* null for a new one under results/ */
    const char *repeat_path; /* a run's directory or its run.json, or null */
    bool resume;
    uint64_t shard_index, shard_count; /* from 1; both 0 for a whole sweep */
    /* Set by journal_prepare: */
    sweep *plan;      /* of this shard alone */
    json_t *manifest; /* of the run that is resumed, or null */
    size_t groups_done;
} journal;

/* Completes the request from the earlier run, if there is one, and plans it. Writes nothing. */
void journal_prepare(journal *self);

/* Measures the groups that the directory lacks, and sets `directory`. SIGINT or SIGTERM ends the
 * process at once, with the finished groups saved. */
void journal_run(journal *self);

void journal_clear(journal *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(journal, journal_clear)
