#include <bloomlab.h>
#include <stdio.h>

int main(void) {
    bl_config config = {.capacity = 1000000, .fpr = 0.001};
    bl_filter *filter = nullptr;
    bl_filter *loaded = nullptr;
    if (bl_create(&config, &filter) || bl_add(filter, "apple", 5) ||
        bl_save(filter, "fruit.bloom") || bl_load("fruit.bloom", &loaded)) {
        fprintf(stderr, "%s\n", bl_last_error());
        return 1;
    }
    printf("apple: %s\n", bl_contains(loaded, "apple", 5) ? "maybe" : "no");
    printf("pear: %s\n", bl_contains(loaded, "pear", 4) ? "maybe" : "no");
    bl_free(filter);
    bl_free(loaded);
}
