/* What placing code again keeps in the caller's room. It holds no pointer. */
#ifndef LIB_PLACER_CODE_ROOM_H
#define LIB_PLACER_CODE_ROOM_H

#include "../state.h"

#include <riffle/placer_code.h>

/* Where a body was, counted from the first. */
struct __attribute__((packed)) body_row {
    uint32_t offset;
    uint32_t section;
};

/* One of the records of .eh_frame that describe a section's code. */
struct __attribute__((packed)) description_row {
    uint32_t record; /* its offset in .eh_frame */
    uint32_t start;  /* of the code, in its section */
    uint32_t next;   /* the section's next row, counting from 1, or 0 */
};

/* After it come the last layout's bodies by address, each section's first row, and the rows. */
struct __attribute__((packed, aligned(8))) room {
    struct placer_span last;
    uint32_t unwind_section; /* which need not be loaded. Zero if there is none */
    uint32_t description_count;
};

static inline uint32_t first_body(const struct placer_state *state)
{
    return state->first_items[REGION_TEXT] + state->head_counts[REGION_TEXT];
}

static inline uint32_t body_count(const struct placer_state *state)
{
    return state->first_items[REGION_TEXT + 1] - first_body(state);
}

static inline struct body_row *last_bodies(const struct room *room)
{
    return (struct body_row *)(room + 1);
}

static inline uint32_t *first_descriptions(const struct placer_state *state,
                                           const struct room *room)
{
    return (uint32_t *)(last_bodies(room) + body_count(state));
}

static inline struct description_row *description_rows(const struct placer_state *state,
                                                       const struct room *room)
{
    return (struct description_row *)(first_descriptions(state, room) + state->section_count);
}

/* A byte of code. In a function's entry, the section has ENTRY_ITEM. */
struct code_place {
    uint32_t section;
    uint32_t offset;
};

/* layout.c. Looks in the last layout's bodies, and among the code that stays. */
bool placer_code_locate(const struct placer *placer, const struct room *room, uint64_t address,
                        struct code_place *place);

/* rules.c. Runs the record at that offset of the unwind tables, up to `distance` into its code. */
bool placer_code_read_rules(const uint8_t *tables, uint64_t size, uint32_t record,
                            uint32_t distance, struct placer_frame *frame);

#endif
