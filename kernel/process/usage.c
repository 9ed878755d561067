#include "kernel/process/usage.h"
#include "kernel/boot_info.h"
#include "kernel/calls.h"
#include "kernel/memory/copy.h"
#include "kernel/process/component.h"
#include <string.h>

static struct registers at_last_fault;

void usage_note_fault(const struct process *process)
{
    at_last_fault = process->registers;
}

/*
 * Interrupts are off in the kernel, so a tick that falls there is taken before the program's next
 * instruction. Its registers are then still as `syscall` or the fault left them.
 */
static bool was_in_kernel(const struct process *program)
{
    return program->registers.rcx == program->registers.rip ||
           memcmp(&program->registers, &at_last_fault, sizeof at_last_fault) == 0;
}

/* The program at the start of the chain of calls that a component is serving, or NULL. */
static struct process *client_of(const struct process *server)
{
    for (;;) {
        struct process *client = process_find(server->component->last_sender);
        if (client == NULL || client->component == NULL) {
            return client;
        }
        if (client->callee != server) {
            return NULL;
        }
        server = client; /* calls form no cycle, so this ends */
    }
}

static void add(struct cpu_time *time, uint64_t elapsed_ns, bool is_system)
{
    time->total_ns += elapsed_ns;
    time->system_ns += is_system ? elapsed_ns : 0;
}

static void charge(struct process *process, uint64_t elapsed_ns, bool is_system)
{
    struct process *leader =
        process->component != NULL ? process : process_find(process->space->leader);

    add(&process->time, elapsed_ns, is_system);
    if (leader != NULL) {
        add(&leader->program_time, elapsed_ns, is_system);
    }
}

void usage_charge(struct process *interrupted, uint64_t elapsed_ns)
{
    if (interrupted->space == NULL) {
        return; /* the mover's time is nobody's */
    }
    bool is_program = interrupted->component == NULL;
    struct process *client = is_program ? NULL : client_of(interrupted);

    charge(interrupted, elapsed_ns, is_program && was_in_kernel(interrupted));
    if (client != NULL) {
        charge(client, elapsed_ns, true);
    }
}

void usage_sample_load(unsigned runnable)
{
    static const unsigned seconds[LOAD_AVERAGES] = {60, 300, 900};

    for (unsigned index = 0; index < LOAD_AVERAGES; index++) {
        uint64_t *load = &boot.system.load[index];
        *load = (*load * (seconds[index] - 1) + runnable * LOAD_OF_ONE) / seconds[index];
    }
}

int64_t serve_kernel_process_usage(struct process *, endpoint_t endpoint, virtual_t address)
{
    const struct process *process = process_find(endpoint);

    if (process == NULL) {
        return -ESRCH;
    }
    struct process_usage usage = {
        .user_ns = process->program_time.total_ns - process->program_time.system_ns,
        .system_ns = process->program_time.system_ns,
        .peak_pages = process->space->usage.peak_pages,
    };
    return copy_out(address, &usage, sizeof usage);
}
