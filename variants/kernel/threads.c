#include "variants/kernel/threads.h"

size_t bl_limit_threads(size_t requested, size_t item_count, size_t min_items) {
    size_t count = requested < BL_MAX_THREADS ? requested : BL_MAX_THREADS;
    count = count < item_count / min_items ? count : item_count / min_items;
    return count > 0 ? count : 1;
}

#ifdef __wasm__
void bl_run_parallel(size_t count, bl_task *task, void *context) {
    for (size_t i = 0; i < count; i++) {
        task(context, i);
    }
}
#else
#include <pthread.h>

typedef struct worker {
    pthread_t thread;
    bool is_started;
    bl_task *task;
    void *context;
    size_t index;
} worker;

static void *run_worker(void *argument) {
    const worker *self = argument;
    self->task(self->context, self->index);
    return nullptr;
}

void bl_run_parallel(size_t count, bl_task *task, void *context) {
    worker workers[BL_MAX_THREADS];
    for (size_t i = 1; i < count; i++) {
        workers[i] = (worker){.task = task, .context = context, .index = i};
        workers[i].is_started =
            pthread_create(&workers[i].thread, nullptr, run_worker, &workers[i]) == 0;
    }
    task(context, 0);
    for (size_t i = 1; i < count; i++) {
        if (workers[i].is_started) {
            pthread_join(workers[i].thread, nullptr);
        } else {
            task(context, i);
        }
    }
}
#endif
