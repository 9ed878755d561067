/* What small.c, which hands out slots, shares with runs.c, which keeps the runs that they lie in.
 */
#ifndef LIBC_HEAP_CLASS_H
#define LIBC_HEAP_CLASS_H

#include "internal.h"

#define UNITS_PER_PAGE (PAGE_BYTES / SLOT_UNIT)

/*
 * There is a class for each number of slots that a frame can be cut into, with the greatest
 * capacity that gives that number. Up to EXACT_UNITS, that is every multiple of SLOT_UNIT.
 */
#define EXACT_UNITS 16
#define CLASSES     ((2 * EXACT_UNITS) - 1)

/* malloc picks one of so many slots, so no distance to the next object is likelier than that. */
#define POOL_BITS  6
#define POOL_SLOTS (1U << POOL_BITS)

/* A division is slow under emulation, so free multiplies by a reciprocal. */
#define RECIPROCAL_BITS 20

/* Linked through their headers, and taken in the order in which they came. */
struct run_list {
    uint64_t first;
    uint64_t last;
    uint32_t count;
};

struct RIFFLE_PINNED class
{
    /* Pinned, so that what malloc and free use lies together. */
    uint32_t capacity; /* zero until first used */
    uint32_t slots;    /* of a run */
    uint32_t pages;
    uint32_t reciprocal; /* of its pages and the gap behind them */
    uint32_t generations;
    uint32_t few; /* a run with no more slots left than this needs attention */
    uint32_t tag; /* a run's header is filed under its address plus this; see run_tag */
    /* The run that feeds the pool. Its pages are taken from a random one on, round and round. */
    uint32_t page;
    uint32_t pages_left;
    uint32_t shift; /* of this generation's slots */
    uint64_t run;
    uint64_t spare; /* the second slot of the last page that was taken, or zero */
    struct page_set armed;
    uint64_t pool[POOL_SLOTS]; /* a place is zero only if that run had no slot left for it */

    struct run_list fresh; /* armed, and not yet in use */
    struct run_list idle;  /* nearly dead, and waiting to be renewed */
    uint32_t batch;        /* doubles, so that a small program arms little and a large one seldom */
    uint64_t reserved;
    struct class *next; /* of those that have been used */
};

/* So a release by another family finds no header, and that check costs free nothing. */
static inline uint32_t run_tag(enum heap_family family, size_t class_index)
{
    return 1 + (family * CLASSES) + (uint32_t)class_index;
}

extern uint64_t __heap_slots_in_use; /* those of runs that have been started, and are not dead */
extern uint64_t __heap_dice;

void __heap_class_describe(struct class *class, uint32_t capacity, uint32_t tag);
bool __heap_runs_arm(struct class *class);
bool __heap_runs_start(struct class *class); /* makes another run feed the pool */
void __heap_runs_attend(struct class *class, struct header *run);

#endif
