/* Selected lines on standard output. A result of false means that the reader closed the pipe or
 * that the output was cancelled; other errors are fatal. */
#pragma once

#include "harness/input/lines.h"

/* Shows the reader's progress, unless the output may reach the same terminal. */
void enable_progress_beside_output(line_reader *reader);

/* Writes the reader's CSV header, unless that is already written. */
bool write_header(line_reader *reader);
/* The same, then each of the first `count` records of the batch where results[i] is `expected`. */
bool write_records(line_reader *reader, size_t count, const uint8_t *results, uint8_t expected);

/* Syncs a file, or waits until the reader of a pipe or socket has read every line. */
bool wait_for_delivery(void);

/* From now on, these calls fail when a signal interrupts their wait. Async-signal-safe. */
void cancel_blocked_output(void);
