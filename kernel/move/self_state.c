#include "kernel/move/self_state.h"
#include "kernel/arch/x86_64/instructions.h"
#include "kernel/move/mover.h"
#include "kernel/windows.h"
#include "lib/migrate/migration.h"
#include <string.h>

#define WIPES_AT_ONCE 64

static uint64_t scratch_used RIFFLE_INSTANCE;
static struct pair process_model RIFFLE_INSTANCE;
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

/*
 * A pointer into the direct map is converted by its frame's kind, with no search. The frames of the
 * allocator and of a measurement hold no pointers, and stay as they are.
 */
uint64_t pointer_to_no_object(uint64_t value, bool)
{
    const struct frame *frames = direct_map(boot.frames);
    bool is_old = value - direct_maps[0] < boot.frame_count * PAGE_BYTES; /* verifying turns round */
    uint64_t offset = value - direct_maps[!is_old];

    if (offset >= boot.frame_count * PAGE_BYTES) {
        return pointer_unexplained("it points to no object");
    }
    enum frame_kind kind = frames[offset / PAGE_BYTES].kind;
    if (kind == FRAME_PROCESS) {
        return offset % PROCESS_ROOM == 0 ? direct_maps[is_old] + (offset ^ PROCESS_ROOM)
                                          : pointer_unexplained("it points into a process");
    }
    return offset == 0 || kind == FRAME_KERNEL ? direct_maps[is_old] + offset : pointer_dangling();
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

/* Converts each process of the first so many slots; or, once turned round, compares it. */
static REHEARSED void visit_processes(unsigned slots, bool compares)
{
    struct pair pair = process_model;
    struct pairs one = {.items = &pair, .count = 1};

    for (unsigned slot = 0; slot < slots; slot++) {
        const struct process *process = process_in_slot(slot);
        if (process == NULL) {
            continue;
        }
        physical_t place = direct_map_physical(process);
        uint64_t old = direct_maps[0] + place.address;
        uint64_t new = direct_maps[1] + process_other_half(place).address;
        pair.from = compares ? new : old;
        pair.to = compares ? old : new;
        if (compares) {
            verify_objects(&one);
        } else {
            convert_objects(&one);
        }
    }
}

static void wipe_other_half(const struct process *process)
{
    if (process != NULL) {
        memset(direct_map(process_other_half(direct_map_physical(process))), 0, PROCESS_ROOM);
    }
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
    if (outcome() != NULL) {
        return outcome();
    }
    process_model = *pairs_find(&migration.image, (uintptr_t)&mover);
    process_model.name = 0; /* so a failure names the type */

    /* A rehearsal, as an emulator is slow to run code for the first time. Its results are wrong. */
    visit_processes(ENDPOINT_FIRST + 1, false); /* the manager is never freed */
    convert_objects(&migration.image);
    migration.reason[0] = '\0';
    for (size_t i = 0; i < migration.image.count; i++) {
        const struct pair *pair = &migration.image.items[i];
        if (pair->is_copied) {
            memset(layout_read(&migration.to, pair->to), 0, pair->to_size);
        }
    }
    wipe_other_half(process_in_slot(ENDPOINT_FIRST));
    return outcome();
}

const char *self_state_convert(struct move_statistics *statistics)
{
    migration.statistics = (struct move_statistics){0};
    convert_objects(&migration.image);
    visit_processes(ENDPOINT_SLOTS, false);
    *statistics = migration.statistics;
    return outcome();
}

const char *self_state_verify(bool corrupts_first)
{
    uint64_t choice = random_word(&WORKSPACE->random);

    random_mix(&migration.random, &choice, sizeof choice);
    if (!corrupts_first || migrate_corrupt() == MIGRATE_DONE) {
        (void)migrate_verify();
        visit_processes(ENDPOINT_SLOTS, true);
    }
    return outcome();
}

void self_state_wipe(void)
{
    for (unsigned slot = 0; slot < ENDPOINT_SLOTS;) {
        interrupts_forbid();
        for (unsigned end = slot + WIPES_AT_ONCE; slot < end; slot++) {
            wipe_other_half(process_in_slot(slot));
        }
        interrupts_allow();
    }
    memset(&migration, 0, sizeof migration);
    memset(direct_maps, 0, sizeof direct_maps);
    memset(&process_model, 0, sizeof process_model);
    scratch_used = 0;
}
