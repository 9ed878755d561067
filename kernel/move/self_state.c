#include "kernel/move/self_state.h"
#include "kernel/arch/x86_64/instructions.h"
#include "kernel/move/mover.h"
#include "kernel/windows.h"
#include "lib/migrate/migration.h"
#include <string.h>

#define WIPES_AT_ONCE 64

#define MOST_VARIABLES 1024

_Static_assert(2 * (ENDPOINT_SLOTS + MOST_VARIABLES) * sizeof(struct pair) <
                   MIGRATION_SCRATCH_BYTES,
               "the scratch memory holds the tables of objects");

static uint64_t scratch_used RIFFLE_INSTANCE;
static uint64_t direct_maps[BANKS] RIFFLE_INSTANCE; /* the old base, and the new */

void *migration_allocate(size_t size)
{
    uint64_t offset = scratch_used;

    scratch_used += round_up(size, sizeof(uint64_t));
    return scratch_used <= WORKSPACE->scratch_size
               ? workspace_at(WORKSPACE, WORKSPACE->scratch_offset + offset)
               : NULL;
}

/* All of the scratch memory is wiped after the move. */
void migration_discard(void *, size_t)
{
}

/* The frames of the allocator and of a measurement hold no pointers, and stay as they are. */
uint64_t pointer_to_no_object(uint64_t value, bool)
{
    const struct frame *frames = direct_map(boot.frames);

    for (unsigned side = 0; side < BANKS; side++) { /* verification converts back */
        uint64_t offset = value - direct_maps[side];
        if (offset < boot.frame_count * PAGE_BYTES) {
            return offset == 0 || frames[offset / PAGE_BYTES].kind == FRAME_KERNEL
                       ? direct_maps[BANKS - 1 - side] + offset
                       : pointer_dangling();
        }
    }
    return pointer_unexplained("it points to no object");
}

static const char *outcome(void)
{
    return migration_result() == MIGRATE_DONE ? NULL : migrate_reason();
}

static bool open_bank(struct layout *layout, const struct bank *bank)
{
    bool is_open = layout_open(layout, workspace_at(WORKSPACE, bank->metadata_offset));

    layout->origin = bank->metadata_origin;
    return is_open;
}

static REHEARSED void pair_processes(void)
{
    const struct pair *model = pairs_find(&migration.image, (uintptr_t)&mover);
    struct pairs *pairs = &migration.heap;

    pairs->count = 0;
    for (unsigned slot = 0; slot < ENDPOINT_SLOTS; slot++) {
        const struct process *process = process_in_slot(slot);
        if (process != NULL) {
            physical_t place = direct_map_physical(process);
            struct pair *pair = &pairs->items[pairs->count++];
            *pair = *model;
            pair->from = direct_maps[0] + place.address;
            pair->to = direct_maps[1] + process_other_half(place).address;
            pair->name = 0;
        }
    }
    pairs_sort(pairs);
}

const char *self_state_prepare(const struct bank *from, const struct bank *to,
                               uint64_t new_direct_map)
{
    migration.lowest_address = HIDDEN_WINDOW;
    migration.address_end = UINT64_MAX - PAGE_BYTES;
    migration.is_zeroed = true;
    direct_maps[0] = (uintptr_t)boot.direct_map;
    direct_maps[1] = new_direct_map;
    if (!open_bank(&migration.from, from) || !open_bank(&migration.to, to)) {
        return "it was built without metadata";
    }
    image_pair();
    convert_prepare();
    if (!pairs_allocate(&migration.heap, ENDPOINT_SLOTS) || outcome() != NULL) {
        return outcome();
    }
    /* A rehearsal, as an emulator is slow to run code for the first time. Its results are wrong. */
    pair_processes();
    convert_objects(&migration.image);
    migration.reason[0] = '\0';
    for (size_t i = 0; i < migration.image.count; i++) {
        const struct pair *pair = &migration.image.items[i];
        if (pair->is_copied) {
            memset(layout_read(&migration.to, pair->to), 0, pair->to_size);
        }
    }
    return outcome();
}

const char *self_state_convert(struct move_statistics *statistics)
{
    migration.statistics = (struct move_statistics){0};
    pair_processes();
    convert_objects(&migration.image);
    convert_objects(&migration.heap);
    *statistics = migration.statistics;
    return outcome();
}

const char *self_state_verify(bool corrupts_first)
{
    uint64_t choice = random_word(&WORKSPACE->random);

    random_mix(&migration.random, &choice, sizeof choice);
    if (!corrupts_first || migrate_corrupt() == MIGRATE_DONE) {
        (void)migrate_verify();
    }
    return outcome();
}

void self_state_wipe(void)
{
    for (unsigned slot = 0; slot < ENDPOINT_SLOTS;) {
        interrupts_forbid();
        for (unsigned end = slot + WIPES_AT_ONCE; slot < end; slot++) {
            const struct process *process = process_in_slot(slot);
            if (process != NULL) {
                memset(direct_map(process_other_half(direct_map_physical(process))), 0,
                       PAGE_BYTES / 2);
            }
        }
        interrupts_allow();
    }
    memset(&migration, 0, sizeof migration);
    memset(direct_maps, 0, sizeof direct_maps);
    scratch_used = 0;
}
