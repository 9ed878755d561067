/*
 * The heap as C++'s new and delete use it. Each family has runs of its own, so the header of a run
 * or of a large object is enough to tell how an object was made.
 */
#include "internal.h"

#include "libc/check/watch.h"

#include <stdlib.h>

bool __heap_tells_families(void)
{
    /* Volatile, as the compiler takes functions of two names to have two addresses. */
    void *(*volatile allocate)(size_t) = malloc;
    void (*volatile deallocate)(void *) = free;
    return allocate == __heap_own_malloc && deallocate == __heap_own_free &&
           heap_mode() != HEAP_PLAIN;
}

__attribute__((noinline)) void *__heap_new(enum heap_family family, size_t alignment, size_t size)
{
    HOLD_LOCK(&__heap_lock);
    if (alignment > HEAP_SIZE_MAX || (alignment & (alignment - 1)) != 0) {
        return __heap_exhausted();
    }
    size_t capacity = capacity_for(alignment, size);
    void *object = capacity <= PAGE_BYTES ? __heap_small_new(family, capacity, size)
                                          : __heap_large_new(family, alignment, size);
    return watch_done(NULL, object, size);
}

/* Without the bounds-MMU only the capacity is known, and an alignment may have raised that. */
static bool could_be_size_of(struct heap_slot slot, size_t size)
{
    if (__heap_mode == HEAP_BOUNDS) {
        return size == slot.size;
    }
    size_t needed = capacity_for(0, size);
    bool may_be_raised = (slot.capacity & (slot.capacity - 1)) == 0;
    return needed <= slot.capacity &&
           (may_be_raised || __heap_small_capacity(needed) == slot.capacity);
}

__attribute__((noinline)) void __heap_delete(enum heap_family family, void *object, size_t size)
{
    HOLD_LOCK(&__heap_lock);
    const char *function = family == FAMILY_NEW ? "delete" : "delete[]";
    uint64_t address = (uintptr_t)object;
    if (object == NULL) {
        return;
    }
    watch_given(object);
    if (address < HEAP_LARGE_START) {
        struct heap_slot slot = __heap_small_delete(family, function, address);
        if (size != HEAP_SIZE_UNTOLD && !could_be_size_of(slot, size)) {
            __heap_refuse_size(function, size, address, slot.size);
        }
    } else {
        size_t own_size = __heap_large_free(family, function, address);
        if (size != HEAP_SIZE_UNTOLD && size != own_size) {
            __heap_refuse_size(function, size, address, own_size);
        }
    }
    watch_done(object, NULL, 0);
}
