/* Times the library's calls on files for a default filter of N keys, each beside the least that the
 * system must do for it. It writes in the current directory. scripts/time-commands runs it. */
#include <bloomlab.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define PATH "calls.bloom"

constexpr size_t RUNS = 7;

static bl_filter *filter;
static bl_filter *other;
static uint8_t *image;
static uint8_t *second_image;
static size_t bytes;

static void require(bool holds) {
    if (!holds) {
        err(2, "a call failed (%s)", bl_last_error());
    }
}

static void run_save(void) {
    require(bl_save(filter, PATH) == BL_OK);
}

static void write_and_rename(void) {
    FILE *file = fopen("draft", "wb");
    require(file != nullptr && fwrite(image, 1, bytes, file) == bytes && fflush(file) == 0 &&
            fsync(fileno(file)) == 0 && fclose(file) == 0 && rename("draft", PATH) == 0);
    int directory = open(".", O_RDONLY);
    require(directory >= 0 && fsync(directory) == 0 && close(directory) == 0);
}

static void open_filter(bl_status (*call)(const char *, bl_filter **)) {
    bl_filter *opened;
    require(call(PATH, &opened) == BL_OK);
    bl_free(opened);
}

static void run_load(void) {
    open_filter(bl_load);
}

static void run_map(void) {
    open_filter(bl_map);
}

static void read_whole_file(void) {
    FILE *file = fopen(PATH, "rb");
    require(file != nullptr && fread(second_image, 1, bytes, file) == bytes && fclose(file) == 0);
}

static void map_and_compare(void) {
    int fd = open(PATH, O_RDONLY);
    require(fd >= 0);
    void *mapped = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fd, 0);
    require(mapped != MAP_FAILED && memcmp(mapped, image, bytes) == 0);
    require(munmap(mapped, bytes) == 0 && close(fd) == 0);
}

static void save_memory(void) {
    require(bl_save_memory(filter, second_image, bytes) == BL_OK);
}

static void load_memory(void) {
    bl_filter *loaded;
    require(bl_load_memory(image, bytes, &loaded) == BL_OK);
    bl_free(loaded);
}

static void run_merge(void) {
    require(bl_merge(other, filter) == BL_OK);
}

static void run_copy(void) {
    memcpy(second_image, image, bytes);
}

static void run_health(void) {
    bl_health_report report;
    require(bl_health(filter, &report) == BL_OK);
}

static double measure_microseconds(void (*call)(void)) {
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    call();
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (1e6 * (double)(end.tv_sec - start.tv_sec)) +
           (1e-3 * (double)(end.tv_nsec - start.tv_nsec));
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_row(const char *name, void (*call)(void), const char *floor_name,
                      void (*floor)(void)) {
    double times[2][RUNS];
    for (size_t run = 0; run < RUNS; run++) {
        times[0][run] = measure_microseconds(call);
        times[1][run] = measure_microseconds(floor);
    }
    qsort(times[0], RUNS, sizeof(double), compare_times);
    qsort(times[1], RUNS, sizeof(double), compare_times);
    printf("%-15s %10.1f us   %-21s %10.1f us\n", name, times[0][RUNS / 2], floor_name,
           times[1][RUNS / 2]);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        errx(2, "usage: time_file_calls N");
    }
    bl_config config = {.capacity = strtoull(argv[1], nullptr, 10)};
    require(bl_create(&config, &filter) == BL_OK);
    for (uint64_t key = 0; key < config.capacity; key++) {
        bl_add_u64(filter, key);
    }
    bytes = bl_saved_bytes(filter);
    image = malloc(bytes);
    second_image = malloc(bytes);
    require(image != nullptr && second_image != nullptr && bl_clone(filter, &other) == BL_OK &&
            bl_save_memory(filter, image, bytes) == BL_OK);

    printf("a file of %zu bytes\n", bytes);
    print_row("bl_save", run_save, "write, sync, rename", write_and_rename);
    print_row("bl_load", run_load, "read", read_whole_file);
    print_row("bl_map", run_map, "mmap, memcmp", map_and_compare);
    print_row("bl_save_memory", save_memory, "memcpy", run_copy);
    print_row("bl_load_memory", load_memory, "memcpy", run_copy);
    print_row("bl_merge", run_merge, "memcpy", run_copy);
    print_row("bl_health", run_health, "memcpy", run_copy);
}
