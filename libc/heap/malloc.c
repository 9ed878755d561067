/* The malloc family: checks the arguments, and hands each call to the boot's mode. */
#include "internal.h"

#include "libc/check/watch.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static void *checked_allocate(size_t alignment, size_t size, bool is_growable)
{
    size_t capacity = capacity_for(alignment, size);
    return capacity <= PAGE_BYTES ? __heap_small_allocate(capacity, size)
                                  : __heap_large_allocate(alignment, size, is_growable);
}

static void *allocate(size_t size)
{
    return heap_mode() != HEAP_PLAIN ? checked_allocate(0, size, false)
                                     : __heap_plain_allocate(size);
}

static void release(void *object)
{
    uint64_t address = (uintptr_t)object;
    if (heap_mode() == HEAP_PLAIN) {
        plain_free(object);
    } else if (address < HEAP_LARGE_START) {
        __heap_small_free(address);
    } else {
        __heap_large_free(FAMILY_MALLOC, "free", address);
    }
}

static size_t checked_size(const char *function, uint64_t address)
{
    if (address < HEAP_LARGE_START) {
        struct heap_slot slot = record_find(heap_record(address), address);
        if (slot.state == SLOT_LIVE) {
            return slot.size - gap();
        }
    } else {
        size_t size;
        if (__heap_large_size(address, &size)) {
            return size;
        }
    }
    __heap_refuse(function, address);
}

/*
 * An object moves, so that a stale pointer is caught. The exception is a large one that has grown
 * before: copying it at every step would make a growing array quadratic.
 */
static void *checked_reallocate(void *object, size_t size)
{
    uint64_t address = (uintptr_t)object;
    size_t old_size = checked_size("realloc", address);
    bool grows = address >= HEAP_LARGE_START && size > old_size;
    if (grows && __heap_large_grow(address, size)) {
        return object;
    }
    void *moved = checked_allocate(0, size, grows);
    if (moved != NULL) {
        memcpy(moved, object, size < old_size ? size : old_size);
        release(object);
    }
    return moved;
}

static bool total_size(size_t count, size_t size, size_t *total)
{
    return !__builtin_mul_overflow(count, size, total) && *total <= HEAP_SIZE_MAX;
}

static void *reallocate(void *object, size_t size)
{
    if (object == NULL) {
        return allocate(size);
    }
    if (heap_mode() != HEAP_PLAIN) {
        return checked_reallocate(object, size);
    }
    return size <= PLAIN_SIZE_MAX ? plain_realloc(object, size) : __heap_exhausted();
}

/* These two are apart, so that with one thread the three busiest calls need no frame. */
__attribute__((noinline)) static void *reallocate_locked(void *object, size_t size)
{
    HOLD_LOCK(&__heap_lock);
    watch_given(object);
    void *moved = reallocate(object, size);
    return watch_done(moved != NULL ? object : NULL, moved, size);
}

__attribute__((noinline)) static void release_locked(void *object)
{
    HOLD_LOCK(&__heap_lock);
    watch_given(object);
    release(object);
    watch_done(object, NULL, 0);
}

static bool needs_frame(void)
{
    return __is_threaded || HEAP_IS_WATCHED;
}

void *malloc(size_t size)
{
    return needs_frame() ? reallocate_locked(NULL, size) : allocate(size);
}

void free(void *object)
{
    if (object == NULL) {
        return;
    }
    if (needs_frame()) {
        release_locked(object);
    } else {
        release(object);
    }
}

void *__heap_own_malloc(size_t size) __attribute__((alias("malloc")));
void __heap_own_free(void *object) __attribute__((alias("free")));

__attribute__((noinline)) void *calloc(size_t count, size_t size)
{
    HOLD_LOCK(&__heap_lock);
    size_t total;
    if (!total_size(count, size, &total)) {
        return __heap_exhausted();
    }
    if (heap_mode() != HEAP_PLAIN) {
        return watch_done(NULL, checked_allocate(0, total, false), total);
    }
    void *object = __heap_plain_allocate(total);
    return watch_done(NULL, object != NULL ? memset(object, 0, total) : NULL, total);
}

/* A size of zero gives an object of no bytes, so NULL always means that the old one is intact. */
void *realloc(void *object, size_t size)
{
    return needs_frame() ? reallocate_locked(object, size) : reallocate(object, size);
}

__attribute__((noinline)) void *memalign(size_t alignment, size_t size)
{
    HOLD_LOCK(&__heap_lock);
    if (alignment == 0 || (alignment & (alignment - 1)) != 0) {
        errno = EINVAL;
        return NULL;
    }
    if (size > HEAP_SIZE_MAX || alignment > HEAP_SIZE_MAX) {
        return __heap_exhausted();
    }
    if (heap_mode() != HEAP_PLAIN) {
        return watch_done(NULL, checked_allocate(alignment, size, false), size);
    }
    return size + alignment <= PLAIN_SIZE_MAX ? watch_done(NULL, plain_memalign(alignment, size), size) : __heap_exhausted();
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

void *valloc(size_t size)
{
    return memalign(PAGE_BYTES, size);
}

void *pvalloc(size_t size)
{
    return size <= HEAP_SIZE_MAX ? valloc((size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES)
                                 : __heap_exhausted();
}

int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0) {
        return EINVAL;
    }
    void *object = memalign(alignment, size);
    if (object == NULL) {
        return ENOMEM;
    }
    *result = object;
    return 0;
}

size_t malloc_usable_size(void *object)
{
    HOLD_LOCK(&__heap_lock);
    if (object == NULL) {
        return 0;
    }
    return heap_mode() == HEAP_PLAIN ? plain_malloc_usable_size(object)
                                     : checked_size("malloc_usable_size", (uintptr_t)object);
}

int malloc_trim(size_t padding)
{
    HOLD_LOCK(&__heap_lock);
    return heap_mode() == HEAP_PLAIN ? plain_malloc_trim(padding) : __heap_small_reclaim();
}

bool heap_reserve_aligned(size_t alignment, size_t size, size_t count)
{
    size_t total;
    if (size > HEAP_SIZE_MAX || alignment > HEAP_SIZE_MAX || !total_size(count, size + 1, &total)) {
        return false;
    }
    if (heap_mode() == HEAP_PLAIN) {
        return __heap_plain_reserve(size + alignment, count);
    }
    size_t capacity = capacity_for(alignment, size);
    return capacity <= PAGE_BYTES ? __heap_small_reserve(capacity, count)
                                  : __heap_large_reserve(alignment, size, count);
}

bool heap_leaves_gaps(void)
{
    return heap_mode() != HEAP_PLAIN;
}

void heap_seal(bool sealed)
{
    __heap_sealed = sealed;
    if (!sealed) {
        __heap_plain_end_reservations();
        __heap_small_end_reservations();
        __heap_large_end_reservations();
    }
}
