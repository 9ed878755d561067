/*
 * What the allocator offers beyond the malloc family. Its state belongs to one instance and is
 * never migrated: a new instance of a component starts with an empty heap.
 */
#ifndef RIFFLE_HEAP_H
#define RIFFLE_HEAP_H

#include <riffle/abi.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * Gets memory from vm now for `count` objects of `size` bytes, on top of earlier reservations.
 * Returns false if there is none. A reservation above a page serves that exact size only.
 * `alignment` is what aligned_alloc will be given, or zero for malloc.
 */
bool heap_reserve_aligned(size_t alignment, size_t size, size_t count);

/*
 * A sealed heap never calls vm: malloc fails once the reservations are used up. Lifting the seal
 * ends all reservations, and may call vm.
 */
void heap_seal(bool sealed);

/* Gives vm, if it may be called, what ended reservations left unused at the end of a plain heap. */
void heap_release_surplus(void);

/* Whether addresses that are nobody's lie between any two objects. Not under `heap=plain`. */
bool heap_leaves_gaps(void);

/* How the allocator reaches vm. The definition is weak, because vm has to serve itself. */
int64_t heap_call_vm(struct message *request);

#endif
