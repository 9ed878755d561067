/*
 * How the allocator tells RIFFLE_CHECK what it does. It holds its lock meanwhile. A component has
 * no environment, and so none of this.
 */
#ifndef CHECK_WATCH_H
#define CHECK_WATCH_H

#include <stdbool.h>
#include <stddef.h>

#ifdef RIFFLE_COMPONENT
#define HEAP_IS_WATCHED false
#else
#define HEAP_IS_WATCHED __builtin_expect(__heap_is_watched, false)
#endif

extern bool __heap_is_watched;
extern const void *__heap_given; /* the pointer that a report of a bad release is about */

void __heap_watch(const void *released, const void *made, size_t size, const void *frame);

/* The allocator shows each of its variables that may hold a live object's address. */
typedef void record_visitor(const void *start, size_t size);
void __heap_visit_records(record_visitor *visit);

/* Before a call looks at the pointer that it is to release. */
static inline void watch_given(const void *object)
{
    if (HEAP_IS_WATCHED) {
        __heap_given = object;
    }
}

/*
 * After a call's work. Either object may be NULL, and `made` is returned. The stack that is noted
 * begins with the caller of the function that this stands in, which must not be inlined.
 */
__attribute__((always_inline)) static inline void *watch_done(const void *released, void *made,
                                                              size_t size)
{
    if (HEAP_IS_WATCHED) {
        __heap_watch(released, made, size, __builtin_frame_address(0));
    }
    return made;
}

#endif
