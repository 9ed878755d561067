/* The kernel's calls, by the right that they need. Failures are negated errors. */
#ifndef RIFFLE_KERNEL_H
#define RIFFLE_KERNEL_H

#include <riffle/abi.h>
#include <stddef.h>

/* Every call but the four that carry a message. */
int64_t kernel_trap(enum kernel_call call, uint64_t first, uint64_t second, uint64_t third,
                    uint64_t fourth, uint64_t fifth);

/* --- Any process --- */

/* Nanoseconds since boot. */
static inline uint64_t kernel_clock(void)
{
    return (uint64_t)kernel_trap(KERNEL_CLOCK, 0, 0, 0, 0, 0);
}

/* Fills `memory` from the kernel's generator; at most 256 bytes a call. */
static inline int kernel_random(void *memory, size_t size)
{
    return (int)kernel_trap(KERNEL_RANDOM, (uintptr_t)memory, size, 0, 0, 0);
}

static inline int kernel_system_info(struct system_info *info)
{
    return (int)kernel_trap(KERNEL_SYSTEM_INFO, (uintptr_t)info, 0, 0, 0, 0);
}

static inline void kernel_yield(void)
{
    kernel_trap(KERNEL_YIELD, 0, 0, 0, 0, 0);
}

/*
 * Under `heap=pages` these stand in for the slot instructions of <riffle/bounds.h>. Each returns
 * the page's record as it was, or zero. Closing a slot takes its page away.
 */
static inline uint64_t kernel_slot_close(uint64_t address)
{
    return (uint64_t)kernel_trap(KERNEL_SLOT_CLOSE, address, 0, 0, 0, 0);
}

static inline uint64_t kernel_slot_record(uint64_t address)
{
    return (uint64_t)kernel_trap(KERNEL_SLOT_RECORD, address, 0, 0, 0, 0);
}

/*
 * Says where kernel_process_interrupt takes this process, and enables upcalls. On an upcall the
 * kernel disables further ones, stores a struct registers just below `stack`, and jumps to `entry`
 * as if it were called with that struct's address. The FPU state is the entry's to save. A fork
 * keeps the registration, and an exec drops it.
 */
static inline int kernel_upcall_register(void (*entry)(struct registers *), void *stack)
{
    return (int)kernel_trap(KERNEL_UPCALL_REGISTER, (uintptr_t)entry, (uintptr_t)stack, 0, 0, 0);
}

/* Says that the upcall stack is free again. A pending upcall happens at once. */
static inline void kernel_upcall_enable(void)
{
    kernel_trap(KERNEL_UPCALL_ENABLE, 0, 0, 0, 0, 0);
}

/* Enables upcalls and loads all registers. Returns only on a bad pointer. */
static inline int kernel_upcall_return(const struct registers *registers)
{
    return (int)kernel_trap(KERNEL_UPCALL_RETURN, (uintptr_t)registers, 0, 0, 0, 0);
}

/* Stops the caller with FAULT_ABORT. A migrating instance rolls back, for this reason. */
static inline void kernel_abort(const char *reason, size_t length)
{
    kernel_trap(KERNEL_ABORT, (uintptr_t)reason, length, 0, 0, 0);
}

/* For root's programs alone. Copies the log's last bytes, and returns how many. */
static inline int64_t kernel_log_read(char text[LOG_BYTES])
{
    return kernel_trap(KERNEL_LOG_READ, (uintptr_t)text, 0, 0, 0, 0);
}

/* --- Any component --- */

/* Sets the component's one timer, on kernel_clock. Zero clears it. */
static inline void kernel_timer_set(uint64_t deadline_ns)
{
    kernel_trap(KERNEL_TIMER_SET, deadline_ns, 0, 0, 0, 0);
}

/* Asks for one MESSAGE_SLICE: when the CPU is idle, or once others have had a few milliseconds. */
static inline void kernel_slice_request(void)
{
    kernel_trap(KERNEL_SLICE_REQUEST, 0, 0, 0, 0, 0);
}

/* Tells the watchdog that a long piece of work has come closer to its end. */
static inline void kernel_progress(void)
{
    kernel_trap(KERNEL_PROGRESS, 0, 0, 0, 0, 0);
}

/* Writes one line of the system log, under the component's name. */
static inline int kernel_log(const char *text, size_t length)
{
    return (int)kernel_trap(KERNEL_LOG, (uintptr_t)text, length, 0, 0, 0);
}

/* About any process; ENDPOINT_NONE is the caller. */
static inline int kernel_process_info(endpoint_t process, struct process_info *info)
{
    return (int)kernel_trap(KERNEL_PROCESS_INFO, process, (uintptr_t)info, 0, 0, 0);
}

/* Use component_bulk and its relatives. Returns the physical address for BULK_DMA. */
static inline int64_t kernel_bulk_create(enum bulk_kind kind, uint64_t address, uint64_t size,
                                         uint64_t physical)
{
    return kernel_trap(KERNEL_BULK_CREATE, kind, address, size, physical, 0);
}

/* Gives back the frames of whole pages of bulk memory, which read as zeros again. Not for drivers.
 */
static inline int kernel_bulk_discard(void *pages, uint64_t size)
{
    return (int)kernel_trap(KERNEL_BULK_DISCARD, (uintptr_t)pages, size, 0, 0, 0);
}

/* `width` is 1, 2 or 4. -EPERM for a port that the component was not given. */
static inline int64_t kernel_port_read(uint16_t port, unsigned width)
{
    return kernel_trap(KERNEL_PORT_READ, port, width, 0, 0, 0);
}

static inline int kernel_port_write(uint16_t port, unsigned width, uint32_t value)
{
    return (int)kernel_trap(KERNEL_PORT_WRITE, port, width, value, 0, 0);
}

/*
 * Asks for the next interrupt of a line. A line may be shared: it stays masked until every
 * driver that was told of an interrupt has called this again.
 */
static inline int kernel_irq_enable(unsigned line)
{
    return (int)kernel_trap(KERNEL_IRQ_ENABLE, line, 0, 0, 0, 0);
}

/* Has so many frames kept for this component's moves, in place of its last claim. */
static inline int kernel_move_claim(uint64_t frames)
{
    return (int)kernel_trap(KERNEL_MOVE_CLAIM, frames, 0, 0, 0, 0);
}

/* Tells later instances where this one's migration root is. Until then it can't be moved. */
static inline int kernel_move_publish(const void *root)
{
    return (int)kernel_trap(KERNEL_MOVE_PUBLISH, (uintptr_t)root, 0, 0, 0, 0);
}

/* --- RIGHT_ASSIGN, RIGHT_ENTROPY and RIGHT_POWER --- */

/*
 * Adds the ports, device memory and IRQs in `resources` to a driver's rights, if its manifest
 * names `pci_device`. With `resources` NULL, only checks that.
 */
static inline int kernel_device_assign(endpoint_t driver, uint32_t pci_device,
                                       const struct rights *resources)
{
    return (int)kernel_trap(KERNEL_DEVICE_ASSIGN, driver, pci_device, (uintptr_t)resources, 0, 0);
}

/* At most 256 bytes a call. */
static inline int kernel_entropy_add(const void *bytes, size_t size)
{
    return (int)kernel_trap(KERNEL_ENTROPY_ADD, (uintptr_t)bytes, size, 0, 0, 0);
}

static inline int kernel_power_off(void)
{
    return (int)kernel_trap(KERNEL_POWER_OFF, 0, 0, 0, 0, 0);
}

/* --- RIGHT_MEMORY --- */

/* Returns the handle of an empty space. */
static inline int64_t kernel_space_create(void)
{
    return kernel_trap(KERNEL_SPACE_CREATE, 0, 0, 0, 0, 0);
}

/* Returns the handle of a copy-on-write copy. */
static inline int64_t kernel_space_clone(space_t space)
{
    return kernel_trap(KERNEL_SPACE_CLONE, space, 0, 0, 0, 0);
}

/* -EBUSY while a process runs in it. */
static inline int kernel_space_destroy(space_t space)
{
    return (int)kernel_trap(KERNEL_SPACE_DESTROY, space, 0, 0, 0, 0);
}

/* Applies the changes in order, and stops at the first that fails, which may be partly done. */
static inline int kernel_space_change(space_t space, const struct space_change *changes,
                                      size_t count)
{
    return (int)kernel_trap(KERNEL_SPACE_CHANGE, space, (uintptr_t)changes, count, 0, 0);
}

/* --- RIGHT_MEMORY or RIGHT_PROCESS --- */

static inline int kernel_space_info(space_t space, struct space_info *info)
{
    return (int)kernel_trap(KERNEL_SPACE_INFO, space, (uintptr_t)info, 0, 0, 0);
}

/* These obey the pages' access and bounds. Without RIGHT_MEMORY, not on a component's space. */
static inline int kernel_space_read(space_t space, uint64_t address, void *to, size_t size)
{
    return (int)kernel_trap(KERNEL_SPACE_READ, space, address, (uintptr_t)to, size, 0);
}

static inline int kernel_space_write(space_t space, uint64_t address, const void *from, size_t size)
{
    return (int)kernel_trap(KERNEL_SPACE_WRITE, space, address, (uintptr_t)from, size, 0);
}

/* --- RIGHT_PROCESS. The caller supervises what it makes: it alone controls it, and gets its faults
 * --- */

/* Returns the endpoint of a new program, which is stopped. -EAGAIN if no slot is left. */
static inline int64_t kernel_process_create(const struct process_start *start)
{
    return kernel_trap(KERNEL_PROCESS_CREATE, (uintptr_t)start, 0, 0, 0, 0);
}

/* Copies `parent`, whose call the caller has not answered. The copy waits for a reply too. */
static inline int64_t kernel_process_fork(endpoint_t parent, space_t space)
{
    return kernel_trap(KERNEL_PROCESS_FORK, parent, space, 0, 0, 0);
}

/* Restarts a process in another space, under the same endpoint. Its call ends unanswered. */
static inline int kernel_process_exec(endpoint_t process, const struct process_start *start)
{
    return (int)kernel_trap(KERNEL_PROCESS_EXEC, process, (uintptr_t)start, 0, 0, 0);
}

/* Works in any state. The space stays. */
static inline int kernel_process_destroy(endpoint_t process)
{
    return (int)kernel_trap(KERNEL_PROCESS_DESTROY, process, 0, 0, 0, 0);
}

/* A stopped process gets no CPU time. A call that it has made goes on. */
static inline int kernel_process_stop(endpoint_t process)
{
    return (int)kernel_trap(KERNEL_PROCESS_STOP, process, 0, 0, 0, 0);
}

/* Undoes a stop or a fault; the faulting instruction runs again. */
static inline int kernel_process_continue(endpoint_t process)
{
    return (int)kernel_trap(KERNEL_PROCESS_CONTINUE, process, 0, 0, 0, 0);
}

/* The same after a FAULT_FILE_IN_CALL, but the call fails with -EFAULT instead. */
static inline int kernel_process_refuse(endpoint_t process)
{
    return (int)kernel_trap(KERNEL_PROCESS_CONTINUE, process, 1, 0, 0, 0);
}

/*
 * Makes the process take an upcall before its next instruction, or as soon as it enables them.
 * If a server is holding its call, that server gets MESSAGE_CANCEL. Returns 1 if upcalls are
 * enabled, and 0 if not.
 */
static inline int kernel_process_interrupt(endpoint_t process)
{
    return (int)kernel_trap(KERNEL_PROCESS_INTERRUPT, process, 0, 0, 0, 0);
}

static inline int kernel_process_usage(endpoint_t process, struct process_usage *usage)
{
    return (int)kernel_trap(KERNEL_PROCESS_USAGE, process, (uintptr_t)usage, 0, 0, 0);
}

/* Sets the user ID that kernel_process_info reports to other servers. */
static inline int kernel_process_set_user(endpoint_t process, uint32_t user)
{
    return (int)kernel_trap(KERNEL_PROCESS_SET_USER, process, user, 0, 0, 0);
}

static inline int kernel_process_registers(endpoint_t process, struct registers *registers)
{
    return (int)kernel_trap(KERNEL_PROCESS_REGISTERS, process, (uintptr_t)registers, 0, 0, 0);
}

/* --- RIGHT_MANAGE --- */

/* Starts a component in a fixed slot, or in any if `slot` is zero. Returns its endpoint. */
static inline int64_t kernel_component_create(uint32_t slot, const char name[COMPONENT_NAME_SIZE],
                                              const struct rights *rights,
                                              const struct process_start *start)
{
    return kernel_trap(KERNEL_COMPONENT_CREATE, slot, (uintptr_t)name, (uintptr_t)rights,
                       (uintptr_t)start, 0);
}

/*
 * Starts a new instance beside `component`, and returns. MESSAGE_MOVE_ENDED follows, after
 * `timeout_ns` at the latest. One move at a time.
 */
static inline int kernel_move_begin(endpoint_t component, const struct process_start *start,
                                    uint64_t timeout_ns)
{
    return (int)kernel_trap(KERNEL_MOVE_BEGIN, component, (uintptr_t)start, timeout_ns, 0, 0);
}

/* Collects the report of the move that ended, which allows the next. */
static inline int kernel_move_report(struct move_report *report)
{
    return (int)kernel_trap(KERNEL_MOVE_REPORT, (uintptr_t)report, 0, 0, 0, 0);
}

static inline void kernel_panic(const char *text, size_t length)
{
    kernel_trap(KERNEL_PANIC, (uintptr_t)text, length, 0, 0, 0);
}

/* --- RIGHT_SUCCESSOR. Such an instance may call vm until it freezes the old one, and nobody else
 * --- */

static inline int kernel_move_source(struct move_source *source)
{
    return (int)kernel_trap(KERNEL_MOVE_SOURCE, (uintptr_t)source, 0, 0, 0, 0);
}

/* Waits until the old instance is at the top of its loop, and holds it there. */
static inline int kernel_move_freeze(void)
{
    return (int)kernel_trap(KERNEL_MOVE_FREEZE, 0, 0, 0, 0, 0);
}

/* Lets the old instance go on, so that this one can reserve more and try again. */
static inline int kernel_move_thaw(void)
{
    return (int)kernel_trap(KERNEL_MOVE_THAW, 0, 0, 0, 0, 0);
}

/* Takes over the endpoint, with its queues, held calls, rights, IRQs, timer and bulk memory. */
static inline int kernel_move_commit(const struct move_commit *commit)
{
    return (int)kernel_trap(KERNEL_MOVE_COMMIT, (uintptr_t)commit, 0, 0, 0, 0);
}

#endif
