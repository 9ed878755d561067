/* Mistakes that no build can see. The environment says which one to make. */
#include <stdlib.h>

struct point {
    long x;
    long y;
};

struct point *points;
void *anything;

static void *wrapper(size_t size)
{
    return malloc(size);
}

static __attribute__((constructor)) void make_mistake(void)
{
    size_t size = sizeof *points;

    if (getenv("RAGGED") != NULL) {
        points = malloc(size + 1);
    }
    if (getenv("UNTYPED") != NULL) {
        void *(*volatile indirect)(size_t) = wrapper;

        anything = indirect(size);
    }
}
