/* Other forms of realloc. Being apart from it, they call the program's own if it has one. */
#include <errno.h>
#include <stdlib.h>

void *reallocarray(void *object, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) {
        errno = ENOMEM;
        return NULL;
    }
    return realloc(object, total);
}

void *reallocf(void *object, size_t size)
{
    void *moved = realloc(object, size);
    if (moved == NULL && size != 0) {
        free(object);
    }
    return moved;
}
