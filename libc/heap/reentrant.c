/* newlib's own code allocates under these names. */
#include <malloc.h>
#include <stdlib.h>

void *_malloc_r(struct _reent *reent, size_t size)
{
    (void)reent;
    return malloc(size);
}

void _free_r(struct _reent *reent, void *object)
{
    (void)reent;
    free(object);
}

void *_calloc_r(struct _reent *reent, size_t count, size_t size)
{
    (void)reent;
    return calloc(count, size);
}

void *_realloc_r(struct _reent *reent, void *object, size_t size)
{
    (void)reent;
    return realloc(object, size);
}

void *_memalign_r(struct _reent *reent, size_t alignment, size_t size)
{
    (void)reent;
    return memalign(alignment, size);
}

size_t _malloc_usable_size_r(struct _reent *reent, void *object)
{
    (void)reent;
    return malloc_usable_size(object);
}
