/* The C interface to Google Benchmark. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Runs one iteration and returns its timed seconds. Each trial starts again at index 0. */
typedef double iteration_function(void *context, uint64_t index);

/* Runs a trial of `iterations` and returns that count. Given 0, it runs ever longer trials until
 * one takes `min_seconds`. */
uint64_t run_iterations(iteration_function *iterate, void *context, uint64_t iterations,
                        double min_seconds);

#ifdef __cplusplus
}
#endif
