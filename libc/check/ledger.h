/*
 * Every live object, and the last FREES_REMEMBERED dead ones, with the stacks that made and freed
 * them. It is apart from the allocator, in pages of its own, and under the heap's lock.
 */
#ifndef CHECK_LEDGER_H
#define CHECK_LEDGER_H

#include "libc/report/memory.h"

#define FREES_REMEMBERED (1U << 20)
#define NOTED_FRAMES     24

/* Equal stacks have one number. Zero is a stack that there was no memory for. */
typedef uint32_t stack_number;

struct entry {
    uint64_t address; /* zero in an empty place */
    uint64_t size;
    stack_number made;
    union {
        stack_number freed;
        uint32_t next_reached; /* these two are for the search for leaks */
        uint32_t objects;
    };
    int32_t maker; /* the process, which a fork tells from its parent */
    uint32_t is_reached;
};

struct ledger {
    struct pages live; /* a hash table of entries */
    size_t live_count;
    struct pages dead;   /* a ring of entries */
    uint64_t dead_count; /* since the start */
    struct pages stacks;
    struct pages stack_index;
    bool has_gaps; /* a live object is missing, for lack of memory */
};

extern struct ledger __ledger;

static inline size_t entries_in(struct pages pages)
{
    return pages.size / sizeof(struct entry);
}

/* Spreads a word's bits over the upper half of the result. */
static inline uint64_t scramble(uint64_t word)
{
    return (word ^ (word >> 32)) * 0x9e3779b97f4a7c15UL;
}

/* stacks.c. The first notes the callers of the running function that has this frame. */
stack_number __stack_note(const void *frame);
void __stack_report(stack_number number);

#endif
