#include "kernel/attest/hold.h"
#include "kernel/arch/x86_64/clock.h"
#include "kernel/process/queue.h"
#include "kernel/process/scheduler.h"

/* No held program can go before this address is released, which saves looking at each. */
static virtual_t lowest_awaited = USER_END;

static void hold(struct process *process, virtual_t address)
{
    if (!process->is_held) {
        if (process->state == STATE_RUNNABLE && !process->is_stopped) {
            queue_leave(process);
        }
        process->is_held = true;
        process->held_since_ns = clock_now();
        process->awaited_address = 0;
    }
    process->awaited_address = larger(process->awaited_address, address);
    lowest_awaited = smaller(lowest_awaited, address);
}

void hold_owner(const struct space *space, virtual_t address)
{
    FOR_EACH_THREAD (thread, space) {
        hold(thread, address);
    }
}

void hold_like(struct process *thread, const struct process *creator)
{
    if (creator->is_held) {
        hold(thread, creator->awaited_address);
    }
}

uint64_t hold_release_below(virtual_t address)
{
    uint64_t waited_ns = 0;

    if (address <= lowest_awaited) {
        return 0;
    }
    lowest_awaited = USER_END;
    for (unsigned slot = COMPONENT_SLOTS; slot < ENDPOINT_SLOTS; slot++) {
        struct process *process = process_in_slot(slot);
        if (process == NULL || !process->is_held) {
            continue;
        }
        if (process->awaited_address >= address) {
            lowest_awaited = smaller(lowest_awaited, process->awaited_address);
            continue;
        }
        process->is_held = false;
        if (process->endpoint == process->space->leader) {
            waited_ns += clock_now() - process->held_since_ns;
        }
        if (process->state == STATE_RUNNABLE) {
            scheduler_wake(process);
        }
    }
    return waited_ns;
}
