#include <stdlib.h>

/* A page has no environment, and libc's getenv would make the module import calls to read one. */
char *getenv([[maybe_unused]] const char *name) {
    return nullptr;
}
