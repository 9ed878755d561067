#include "kernel/process/process.h"
#include "kernel/arch/x86_64/strings.h"
#include "kernel/arch/x86_64/trap.h"
#include "kernel/attest/follow.h"
#include "kernel/cpu.h"
#include "kernel/memory/copy.h"
#include "kernel/process/queue.h"
#include <string.h>

_Static_assert(sizeof(struct process) <= PROCESS_ROOM, "a frame holds two, however padded");

struct cpu cpu;

static struct process *processes[ENDPOINT_SLOTS];
static uint32_t generations[ENDPOINT_SLOTS];
static unsigned lowest_free = COMPONENT_SLOTS; /* no slot for a program is free below this */

struct process *process_in_slot(unsigned slot)
{
    return processes[slot];
}

struct process *process_find(endpoint_t endpoint)
{
    struct process *process = processes[ENDPOINT_SLOT(endpoint)];

    return process != NULL && process->endpoint == endpoint ? process : NULL;
}

struct process *process_allocate(unsigned first, unsigned end)
{
    unsigned slot = first < COMPONENT_SLOTS ? first : lowest_free;

    while (slot < end && processes[slot] != NULL) {
        slot++;
    }
    if (slot == end) {
        return NULL;
    }
    physical_t frame = frame_allocate_zeroed(FRAME_PROCESS, slot < COMPONENT_SLOTS ? POOL_COMPONENTS
                                                                                   : POOL_FAVOURED);
    if (frame.address == 0) {
        return NULL;
    }
    struct process *process = direct_map(frame);
    process->endpoint =
        slot < FIXED_SLOTS ? slot : slot | ++generations[slot] << ENDPOINT_SLOT_BITS;
    process->supervisor = cpu.current != NULL ? cpu.current->endpoint : ENDPOINT_NONE;
    process->scheduling_class = CLASS_FAVOURED;
    process->rank = CLASS_FAVOURED;
    process->is_stopped = true;
    processes[slot] = process;
    lowest_free = larger(lowest_free, slot);
    return process;
}

void process_free(struct process *process)
{
    unsigned slot = ENDPOINT_SLOT(process->endpoint);

    follow_note(process, 0);
    queue_leave(process);
    fpu_reset(process);
    selectors_reset(process);
    process_set_space(process, NULL);
    if (cpu.current == process) {
        cpu.current = NULL;
    }
    processes[slot] = NULL;
    if (slot >= COMPONENT_SLOTS) {
        lowest_free = smaller(lowest_free, slot);
    }
    /* Its pointers must not outlast their layout. */
    physical_t frame = {direct_map_physical(process).address / PAGE_BYTES * PAGE_BYTES};
    zero_page(direct_map(frame));
    frame_free(frame);
}

static void leave_space(struct process *process)
{
    struct process *previous = process->previous_thread;
    struct process *next = process->next_thread;

    process->space->users--;
    if (process->component == NULL) {
        *(previous != NULL ? &previous->next_thread : &process->space->threads) = next;
    }
    if (next != NULL) {
        next->previous_thread = previous;
    }
}

static void enter_space(struct process *process, struct space *space)
{
    if (space->users++ == 0) {
        space->leader = process->endpoint;
    }
    if (process->component != NULL) {
        return;
    }
    process->previous_thread = NULL;
    process->next_thread = space->threads;
    if (space->threads != NULL) {
        space->threads->previous_thread = process;
    }
    space->threads = process;
}

void process_set_space(struct process *process, struct space *space)
{
    if (process->space != NULL) {
        leave_space(process);
    }
    process->space = space;
    memset(process->loans, 0, sizeof process->loans);
    if (space != NULL) {
        enter_space(process, space);
    }
}

int process_read_start(virtual_t address, enum frame_pool pool, struct process_start *start)
{
    int result = copy_in(start, address, sizeof *start);

    if (result != 0) {
        return result;
    }
    const struct space *space = space_find(start->space);
    if (space == NULL) {
        return -ESRCH;
    }
    if (space->users != 0) {
        return -EBUSY;
    }
    bool is_of_its_kind = (space->pool == POOL_COMPONENTS) == (pool == POOL_COMPONENTS);
    return !is_of_its_kind || start->entry >= USER_END ? -EINVAL : 0;
}

void process_begin(struct process *process, const struct process_start *start)
{
    process_set_space(process, space_find(start->space));
    process->registers = trap_initial_registers(start);
    process->state = STATE_RUNNABLE;
    process->thread_pointer = 0;
    process->is_watched = false;
    process->upcall_entry = 0;
    process->upcalls_enabled = false;
    process->opens_tables = false;
    follow_note(process, start->entry);
    fpu_reset(process);
    selectors_reset(process);
}
