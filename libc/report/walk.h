/* A walk from a function to its callers. It never faults, whatever the stack holds. */
#ifndef REPORT_WALK_H
#define REPORT_WALK_H

#include "libc/report/symbols.h"

/* The registers of the function that the walk has reached. */
struct walk {
    uint64_t rip;
    uint64_t rsp;
    uint64_t rbp;
    bool is_interrupted;           /* otherwise it is in a call, and `rip` a return address */
    const struct symbols *symbols; /* if not NULL, they help past functions that have no frame */

    /* Private: stack that is known to be readable. */
    uint64_t safe_start;
    uint64_t safe_end;
};

/* The first step leads to the caller of the running function that has this frame. */
struct walk __walk_from_frame(const void *frame, const struct symbols *symbols);

/* False at the end. */
bool __walk_step(struct walk *walk);

/* One byte back from a return address is still in the call, whose line the reader wants. */
static inline uint64_t walk_place(const struct walk *walk)
{
    return walk->rip - !walk->is_interrupted;
}

#endif
