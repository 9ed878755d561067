/*
 * The workspace: all that the kernel needs to place itself again, and all that would give its
 * layout away. It is one run of frames outside the direct map, and is mapped only while the mover
 * runs. So no stray access in a kernel call can reach it, and a move needs no memory but a few page
 * tables.
 *
 * After this header come the kernel's build, scratch memory and two banks. A bank holds one
 * placement. The one that is not running is all zeros between moves.
 */
#ifndef KERNEL_MOVE_WORKSPACE_H
#define KERNEL_MOVE_WORKSPACE_H

#include "kernel/boot_info.h"

#define WORKSPACE_ADDRESS       0xffffff0000000000UL
#define MOVER_STACK_BYTES       0x8000UL
#define KERNEL_STACK_BYTES      0x8000UL
#define MIGRATION_SCRATCH_BYTES 0x20000UL
#define STOWED_BYTES            0x1000UL
#define BANKS                   2
#define BANK_MAX_PARTS          (PLACER_MAX_SEGMENTS + 2)

/* Pages of the workspace, and where the kernel has them while it runs. */
struct RIFFLE_PINNED bank_part {
    uint64_t offset; /* like every offset here, from the start of the workspace */
    uint64_t address;
    uint64_t size;
    uint64_t access; /* enum page_access */
};

struct RIFFLE_PINNED bank {
    struct placer_request request;
    struct bank_part parts[BANK_MAX_PARTS]; /* the image's segments, the stack, and its shadow */
    uint64_t part_count;
    uint64_t entry;
    uint64_t direct_map;
    uint64_t stack_top; /* with ANCHOR_BYTES of room above */
    uint64_t end;       /* an offset */

    /* These two are not mapped with the rest. */
    uint64_t symbols_offset;
    uint64_t symbol_count;
    uint64_t metadata_offset;
    uint64_t metadata_origin; /* where the image would have had it */
};

struct RIFFLE_PINNED workspace {
    uint8_t mover_stack[MOVER_STACK_BYTES]; /* first, so that it overflows into nothing */
    uint8_t mover_shadow[MOVER_STACK_BYTES];
    uint64_t mover_stack_pointer; /* while the mover is interrupted, or else zero */

    physical_t start;
    uint64_t build_size;
    uint64_t scratch_offset;
    uint64_t scratch_size;
    uint64_t banks_offset;
    uint64_t bank_size;
    uint64_t memory_end;
    uint64_t secret_remainder; /* where the hidden region starts in its first table */
    struct random random;      /* not the kernel's own, whose state an attacker might read */

    struct bank banks[BANKS];
    uint64_t running_bank;

    /* For the conversion. */
    uint64_t scratch_used;
    uint16_t process_type;
    uint8_t stowed[STOWED_BYTES];

    /* What the old layout leaves for the new. */
    uint64_t new_secret;
    struct move_report report;
};

static inline void *workspace_at(struct workspace *workspace, uint64_t offset)
{
    return (uint8_t *)workspace + offset;
}

static inline void *workspace_build(struct workspace *workspace)
{
    return workspace + 1;
}

static inline uint64_t bank_offset(const struct workspace *workspace, unsigned bank)
{
    return workspace->banks_offset + bank * workspace->bank_size;
}

/* The distance from the bank's stack to its shadow, which the bank then forgets. */
static inline uint64_t bank_take_shadow(struct bank *bank)
{
    struct bank_part *shadow = &bank->parts[bank->part_count - 1];
    uint64_t distance = shadow->address - shadow[-1].address;

    shadow->address = 0;
    return distance;
}

/* bank.c, which the boot stub has too. */
uint64_t bank_bytes(const struct placer *planned);
struct placer_request bank_draw_request(struct random *random, unsigned index);

/* Places the build by the bank's request, and maps nothing. Returns NULL, or why not. */
const char *bank_fill(struct workspace *workspace, unsigned index);

#endif
