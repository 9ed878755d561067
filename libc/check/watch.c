#include "libc/check/watch.h"

bool __heap_is_watched;
const void *__heap_given;

void __heap_watch(const void *, const void *, size_t, const void *)
{
    __heap_given = NULL;
}
