/* The malloc family: checks the arguments, sets errno, and leaves the rest to the boot's mode. */
#include "internal.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

static void *or_no_memory(void *object)
{
    if (object == NULL) {
        errno = ENOMEM;
    }
    return object;
}

static bool total_size(size_t count, size_t size, size_t *total)
{
    return !__builtin_mul_overflow(count, size, total) && *total <= HEAP_SIZE_MAX;
}

void *malloc(size_t size)
{
    return or_no_memory(size <= HEAP_SIZE_MAX ? plain_malloc(size) : NULL);
}

void free(void *object)
{
    plain_free(object);
}

void *calloc(size_t count, size_t size)
{
    size_t total;
    return or_no_memory(total_size(count, size, &total) ? plain_calloc(1, total) : NULL);
}

void *realloc(void *object, size_t size)
{
    return or_no_memory(size <= HEAP_SIZE_MAX ? plain_realloc(object, size) : NULL);
}

void *reallocarray(void *object, size_t count, size_t size)
{
    size_t total;
    return total_size(count, size, &total) ? realloc(object, total) : or_no_memory(NULL);
}

void *memalign(size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
        errno = EINVAL;
        return NULL;
    }
    if (size > HEAP_SIZE_MAX || alignment > HEAP_SIZE_MAX) {
        return or_no_memory(NULL);
    }
    return or_no_memory(plain_memalign(alignment, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

void *valloc(size_t size)
{
    return memalign(PAGE_BYTES, size);
}

int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *)) {
        return EINVAL;
    }
    int saved_errno = errno;
    void *object = memalign(alignment, size);
    int error = object == NULL ? errno : 0;
    errno = saved_errno;
    if (object != NULL) {
        *result = object;
    }
    return error;
}

size_t malloc_usable_size(void *object)
{
    return plain_malloc_usable_size(object);
}

bool heap_reserve_aligned(size_t alignment, size_t size, size_t count)
{
    size_t total;
    return size <= HEAP_SIZE_MAX && total_size(count, size + 1, &total) &&
           __heap_plain_reserve(size + alignment, count);
}

void heap_seal(bool sealed)
{
    __heap_sealed = sealed;
    if (!sealed) {
        __heap_plain_end_reservations();
    }
}
