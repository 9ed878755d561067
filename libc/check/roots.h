/* The memory in which a program may keep a pointer, apart from the heap. */
#ifndef CHECK_ROOTS_H
#define CHECK_ROOTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void word_visitor(const uint64_t *words, size_t count);

/*
 * Stops every other thread for good, and shows each root to `visit`. False without memory. The
 * caller holds the heap's lock, so that no thread stops inside the allocator.
 */
bool __roots_visit(uint64_t live_stack, word_visitor *visit);

#endif
