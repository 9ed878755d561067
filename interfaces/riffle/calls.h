/*
 * The kernel's calls. A call is a `syscall` with its number in the low half of rax, and returns a
 * value or a negated error in rax. <riffle/kernel.h> makes a stub of each row, and the kernel a
 * handler's declaration, its dispatch and its check of rights.
 */
#ifndef RIFFLE_CALLS_H
#define RIFFLE_CALLS_H

#include <riffle/abi.h>
#include <riffle/bounds.h>
#include <riffle/measure.h>
#include <riffle/pager.h>
#include <riffle/tags.h>
#include <stddef.h>

/* In place of the rights, of which any one will do. */
#define ANY_PROCESS 0

/*
 * These take an endpoint in the high half of rax, and a message in the other registers. Their
 * stubs, in <riffle/ipc.h>, are written in assembly. A row has the constant, the name, the rights
 * and the description.
 */
/* clang-format off */
#define KERNEL_MESSAGE_CALLS(ROW)                                                                  \
    ROW(KERNEL_CALL, ipc_call, ANY_PROCESS,                                                        \
        "Sends a request, and waits for its reply.")                                               \
    ROW(KERNEL_RECEIVE, ipc_receive, RIGHT_COMPONENT,                                              \
        "Replies, unless the endpoint is ENDPOINT_NONE, and then waits for a message.")            \
    ROW(KERNEL_REPLY, ipc_reply, RIGHT_COMPONENT,                                                  \
        "Answers a call that was put off.")                                                        \
    ROW(KERNEL_SEND, ipc_send, RIGHT_COMPONENT,                                                    \
        "Queues a message that has no buffers, and gets no reply.")
/* clang-format on */

/*
 * The rest take up to four arguments, in rdi, rsi, rdx and r10. After the rights a row has the type
 * of the result, and the arguments. Each is a VALUE, or a pointer to what the kernel READS or
 * FILLS, or an ADDRESS that it only notes.
 */
/* clang-format off */
#define KERNEL_CALLS(ROW)                                                                          \
    ROW(KERNEL_CLOCK, kernel_clock, ANY_PROCESS, uint64_t, (NONE),                                 \
        "Returns the nanoseconds since boot.")                                                     \
    ROW(KERNEL_TIME_OF_DAY, kernel_time_of_day, ANY_PROCESS, int64_t, (NONE),                      \
        "Returns the nanoseconds since 1970.")                                                     \
    ROW(KERNEL_RANDOM, kernel_random, ANY_PROCESS, int, (FILLS(void, memory),                      \
        VALUE(size_t, size)),                                                                      \
        "Fills the memory from the kernel's generator; at most 256 bytes a call.")                 \
    ROW(KERNEL_SYSTEM_INFO, kernel_system_info, ANY_PROCESS, int,                                  \
        (FILLS(struct system_info, info)),                                                         \
        "Describes the machine, its free memory and the boot options.")                            \
    ROW(KERNEL_YIELD, kernel_yield, ANY_PROCESS, int, (NONE),                                      \
        "Ends the caller's turn.")                                                                 \
    ROW(KERNEL_TABLES_OPEN, kernel_tables_open, ANY_PROCESS, int, (VALUE(uint32_t, is_open)),      \
        "Lets this thread read the hidden pages that are not code, or ends that. Of components, "  \
        "only an instance that has not committed may.")                                            \
    ROW(KERNEL_FUTEX_WAIT, kernel_futex_wait, ANY_PROCESS, int, (READS(uint32_t, word),            \
        VALUE(uint32_t, expected), VALUE(uint64_t, key), VALUE(uint64_t, deadline_ns)),            \
        "Waits for a wake, or returns -EAGAIN if the word is not as expected. -ETIMEDOUT at the "  \
        "deadline, on `kernel_clock`; -EINTR on an upcall. The key is zero, or for a word that "   \
        "programs share, a random number that they all give. The wait may end for no reason.")     \
    ROW(KERNEL_FUTEX_WAKE, kernel_futex_wake, ANY_PROCESS, int, (ADDRESS(const uint32_t, word),    \
        VALUE(uint32_t, count), VALUE(uint64_t, key)),                                             \
        "Wakes so many of the word's waiters, by priority and then by age. Returns how many.")     \
    ROW(KERNEL_SLOT_OPEN, kernel_slot_open, ANY_PROCESS, uint64_t, (VALUE(uint64_t, address),      \
        VALUE(uint64_t, size)),                                                                    \
        "Stands in for SLOTOPEN, of `<riffle/bounds.h>`, where the CPU doesn't find the page. "    \
        "Returns the page's record as it was, or zero.")                                           \
    ROW(KERNEL_SLOT_CLOSE, kernel_slot_close, ANY_PROCESS, uint64_t, (VALUE(uint64_t, address)),   \
        "The same for SLOTCLOSE. Under `heap=pages` it wipes the slot and takes its page away, "   \
        "or returns zero if that page has yet to be copied on write.")                             \
    ROW(KERNEL_SLOT_RECORD, kernel_slot_record, ANY_PROCESS, uint64_t, (VALUE(uint64_t, address)), \
        "Returns the record of a slot's page, or zero.")                                           \
    ROW(KERNEL_RUN_RENEW, kernel_run_renew, ANY_PROCESS, int, (VALUE(uint64_t, run),               \
        VALUE(uint32_t, generation), FILLS(struct page_set, renewed)),                             \
        "Arms a later generation's slots on the dead pages of a whole run, where no slot in use "  \
        "is in the way. Returns how many. -EBUSY if the frame has yet to be copied on write.")     \
    ROW(KERNEL_HEAP_RECLAIM, kernel_heap_reclaim, ANY_PROCESS, int, (READS(uint64_t, ranges),      \
        VALUE(size_t, count)),                                                                     \
        "Unmaps the caller's pages whose slots are dead, in RECLAIM_RANGES_MAX ranges at most. "   \
        "Each is an address that counts its pages.")                                               \
    ROW(KERNEL_HEAP_UNMAP, kernel_heap_unmap, ANY_PROCESS, int, (VALUE(uint64_t, address),         \
        VALUE(uint64_t, size)),                                                                    \
        "Unmaps whole pages of the caller's heap. Not under `heap=plain`.")                        \
    ROW(KERNEL_PAGE_INSPECT, kernel_page_inspect, ANY_PROCESS, int, (VALUE(space_t, space),        \
        VALUE(uint64_t, page), FILLS(struct page_view, view)),                                     \
        "Copies a readable page outside the heap, whatever its tags. Returns whether it has any; " \
        "if not, each line shows as open. -ENOENT if it has no frame. SPACE_NONE is the caller's, "\
        "and any other space needs RIGHT_MEMORY.")                                                 \
    ROW(KERNEL_UPCALL_REGISTER, kernel_upcall_register, ANY_PROCESS, int,                          \
        (ADDRESS(upcall_entry, entry), ADDRESS(void, stack), ADDRESS(void, thread_pointer)),       \
        "Says where `kernel_process_interrupt` takes this thread, sets its FS base, and enables "  \
        "upcalls. On an upcall the kernel disables further ones, stores a `struct registers` "     \
        "just below `stack`, and jumps to `entry` as if it were called with that struct's "        \
        "address. The FPU state is the entry's to save. A fork keeps all this, and an exec "       \
        "drops it.")                                                                               \
    ROW(KERNEL_UPCALL_ENABLE, kernel_upcall_enable, ANY_PROCESS, int, (NONE),                      \
        "Says that the upcall stack is free again. A pending upcall happens at once.")             \
    ROW(KERNEL_UPCALL_RETURN, kernel_upcall_return, ANY_PROCESS, int,                              \
        (READS(struct registers, registers)),                                                      \
        "Enables upcalls and loads all registers. Returns only on a bad pointer.")                 \
    ROW(KERNEL_SHADOW_ENABLE, kernel_shadow_enable, ANY_PROCESS, int, (NONE),                      \
        "Gives the caller's stacks their shadows, at a secret distance that becomes the base of "  \
        "GS. No guarded function that is running may return afterwards. -EBUSY if it has them "    \
        "already, or has other threads. A fork keeps them, and an exec drops them.")               \
    ROW(KERNEL_ABORT, kernel_abort, ANY_PROCESS, int, (READS(char, reason),                        \
        VALUE(size_t, length)),                                                                    \
        "Stops the caller with FAULT_ABORT. A migrating instance rolls back, for this reason.")    \
    ROW(KERNEL_LOG_READ, kernel_log_read, RIGHT_LOG, int64_t, (FILLS(char, text)),                 \
        "Copies the log's last LOG_BYTES at most, and returns how many.")                          \
    ROW(KERNEL_NOTIFY, kernel_notify, RIGHT_COMPONENT, int, (VALUE(endpoint_t, receiver)),         \
        "Sends MESSAGE_NOTIFY, and never waits.")                                                  \
    ROW(KERNEL_BUFFER_READ, kernel_buffer_read, RIGHT_COMPONENT, int, (VALUE(grant_t, grant),      \
        VALUE(uint64_t, offset), FILLS(void, to), VALUE(size_t, size)),                            \
        "Copies from a buffer that came with a call. Use `buffer_read`.")                          \
    ROW(KERNEL_BUFFER_WRITE, kernel_buffer_write, RIGHT_COMPONENT, int, (VALUE(grant_t, grant),    \
        VALUE(uint64_t, offset), READS(void, from), VALUE(size_t, size)),                          \
        "Copies to such a buffer. Use `buffer_write`.")                                            \
    ROW(KERNEL_TIMER_SET, kernel_timer_set, RIGHT_COMPONENT, int, (VALUE(uint64_t, deadline_ns)),  \
        "Sets the component's one timer, on `kernel_clock`. Zero clears it.")                      \
    ROW(KERNEL_SLICE_REQUEST, kernel_slice_request, RIGHT_COMPONENT, int, (NONE),                  \
        "Asks for one MESSAGE_SLICE: when the CPU is idle, or once others have had a few "         \
        "milliseconds.")                                                                           \
    ROW(KERNEL_BULK_CREATE, kernel_bulk_create, RIGHT_COMPONENT, int64_t,                          \
        (VALUE(enum bulk_kind, kind), VALUE(uint64_t, address), VALUE(uint64_t, size),             \
        VALUE(uint64_t, physical)),                                                                \
        "Use `component_bulk` and its relatives. Returns the physical address for BULK_DMA.")      \
    ROW(KERNEL_BULK_DISCARD, kernel_bulk_discard, RIGHT_COMPONENT, int, (ADDRESS(void, pages),     \
        VALUE(uint64_t, size)),                                                                    \
        "Gives back the frames of whole pages of bulk memory, which read as zeros again. Not "     \
        "for a component that has RIGHT_DMA.")                                                     \
    ROW(KERNEL_LOCALS_DISCARD, kernel_locals_discard, RIGHT_COMPONENT, int, (NONE),                \
        "Gives back the frames of the caller's bounded locals. None may be live.")                 \
    ROW(KERNEL_PORT_READ, kernel_port_read, RIGHT_COMPONENT, int64_t, (VALUE(uint16_t, port),      \
        VALUE(unsigned, width)),                                                                   \
        "`width` is 1, 2 or 4. -EPERM for a port that the component was not given.")               \
    ROW(KERNEL_PORT_WRITE, kernel_port_write, RIGHT_COMPONENT, int, (VALUE(uint16_t, port),        \
        VALUE(unsigned, width), VALUE(uint32_t, value)),                                           \
        "Writes such a port.")                                                                     \
    ROW(KERNEL_IRQ_ENABLE, kernel_irq_enable, RIGHT_COMPONENT, int, (VALUE(unsigned, line)),       \
        "Asks for the next interrupt of a line. A line may be shared: it stays masked until "      \
        "every driver that was told of an interrupt has called this again.")                       \
    ROW(KERNEL_MOVE_CLAIM, kernel_move_claim, RIGHT_COMPONENT, int, (VALUE(uint64_t, frames)),     \
        "Has so many frames kept for this component's moves, in place of its last claim.")         \
    ROW(KERNEL_MOVE_PUBLISH, kernel_move_publish, RIGHT_COMPONENT, int,                            \
        (ADDRESS(const void, root)),                                                               \
        "Tells later instances where this one's migration root is. Until then it can't be "        \
        "moved.")                                                                                  \
    ROW(KERNEL_PROGRESS, kernel_progress, RIGHT_COMPONENT | RIGHT_SUCCESSOR, int, (NONE),          \
        "Tells the watchdog that a long piece of work has come closer to its end.")                \
    ROW(KERNEL_LOG, kernel_log, RIGHT_COMPONENT | RIGHT_SUCCESSOR, int, (READS(char, text),        \
        VALUE(size_t, length)),                                                                    \
        "Writes one line of the system log, under the component's name.")                          \
    ROW(KERNEL_PROCESS_INFO, kernel_process_info, RIGHT_COMPONENT | RIGHT_SUCCESSOR, int,          \
        (VALUE(endpoint_t, process), FILLS(struct process_info, info)),                            \
        "Describes any process. ENDPOINT_NONE is the caller.")                                     \
    ROW(KERNEL_DEVICE_ASSIGN, kernel_device_assign, RIGHT_ASSIGN, int, (VALUE(endpoint_t, driver), \
        VALUE(uint32_t, pci_device), VALUE(uint16_t, address), READS(struct rights, resources)),   \
        "Puts the device at that PCI address in a driver's domain, and adds the ports, device "    \
        "memory and IRQs in `resources` to its rights. -EPERM unless its manifest names the "      \
        "device, -EBUSY if that is in another's domain. With `resources` NULL, only checks.")      \
    ROW(KERNEL_ENTROPY_ADD, kernel_entropy_add, RIGHT_ENTROPY, int, (READS(void, bytes),           \
        VALUE(size_t, size)),                                                                      \
        "Stirs at most 256 bytes into the kernel's generator.")                                    \
    ROW(KERNEL_TIME_OF_DAY_SET, kernel_time_of_day_set, RIGHT_POWER, int,                          \
        (VALUE(uint64_t, time_ns)),                                                                \
        "Sets the time of day until the next boot, and interrupts each futex wait with a deadline.") \
    ROW(KERNEL_POWER_OFF, kernel_power_off, RIGHT_POWER, int, (NONE),                              \
        "Turns the machine off.")                                                                  \
    ROW(KERNEL_SPACE_CREATE, kernel_space_create, RIGHT_MEMORY, int64_t, (NONE),                   \
        "Returns the handle of an empty space: one for a component, if the caller has "            \
        "RIGHT_MANAGE.")                                                                           \
    ROW(KERNEL_SPACE_CLONE, kernel_space_clone, RIGHT_MEMORY, int64_t, (VALUE(space_t, space)),    \
        "Returns the handle of a copy-on-write copy.")                                             \
    ROW(KERNEL_SPACE_DESTROY, kernel_space_destroy, RIGHT_MEMORY, int, (VALUE(space_t, space)),    \
        "Frees a space, or SPACE_PAGES_AT_ONCE of a program's. -EBUSY while a process runs in "    \
        "it.")                                                                                     \
    ROW(KERNEL_SPACE_CHANGE, kernel_space_change, RIGHT_MEMORY, int, (VALUE(space_t, space),       \
        READS(struct space_change, changes), VALUE(size_t, count)),                                \
        "Applies the changes in order, and stops at the first that fails, which may be partly "    \
        "done.")                                                                                   \
    ROW(KERNEL_SPACE_INFO, kernel_space_info, RIGHT_MEMORY | RIGHT_PROCESS, int,                   \
        (VALUE(space_t, space), FILLS(struct space_info, info)),                                   \
        "Counts a space's frames.")                                                                \
    ROW(KERNEL_SPACE_READ, kernel_space_read, RIGHT_MEMORY | RIGHT_PROCESS, int,                   \
        (VALUE(space_t, space), VALUE(uint64_t, address), FILLS(void, to), VALUE(size_t, size)),   \
        "Obeys the pages' access and bounds. A component's space needs RIGHT_MEMORY.")             \
    ROW(KERNEL_SPACE_WRITE, kernel_space_write, RIGHT_MEMORY | RIGHT_PROCESS, int,                 \
        (VALUE(space_t, space), VALUE(uint64_t, address), READS(void, from), VALUE(size_t, size)), \
        "Writes, under the same rules.")                                                           \
    ROW(KERNEL_SPACE_FENCE, kernel_space_fence, RIGHT_MEMORY | RIGHT_PROCESS, int,                 \
        (VALUE(space_t, space), VALUE(uint64_t, table), VALUE(size_t, rows)),                      \
        "Closes the gaps that so many `struct global_row` of the space describe, GLOBALS_AT_ONCE " \
        "at most. Their pages must be private and writable, and no process may run there yet.")    \
    ROW(KERNEL_PROCESS_CREATE, kernel_process_create, RIGHT_PROCESS, int64_t,                      \
        (READS(struct process_start, start)),                                                      \
        "Returns the endpoint of a new program, which is stopped; -EAGAIN if there is no room. "   \
        "The caller supervises what it makes: it alone controls it, and gets its faults.")         \
    ROW(KERNEL_PROCESS_FORK, kernel_process_fork, RIGHT_PROCESS, int64_t,                          \
        (VALUE(endpoint_t, parent), VALUE(space_t, space)),                                        \
        "Copies `parent`, whose call the caller has not answered. The copy waits for a reply "     \
        "too.")                                                                                    \
    ROW(KERNEL_THREAD_CREATE, kernel_thread_create, RIGHT_PROCESS, int64_t,                        \
        (VALUE(endpoint_t, creator), READS(struct process_start, start)),                          \
        "Returns the endpoint of another process in `creator`'s space. It has the same standing, " \
        "and is stopped or held if that one is. -EPERM while the path engine follows the space.")  \
    ROW(KERNEL_PROCESS_EXEC, kernel_process_exec, RIGHT_PROCESS, int, (VALUE(endpoint_t, process), \
        READS(struct process_start, start)),                                                       \
        "Restarts a process in another space, under the same endpoint. Its call ends "             \
        "unanswered.")                                                                             \
    ROW(KERNEL_PROCESS_DESTROY, kernel_process_destroy, RIGHT_PROCESS, int,                        \
        (VALUE(endpoint_t, process)),                                                              \
        "Ends a process in any state. Its space stays.")                                           \
    ROW(KERNEL_PROCESS_STOP, kernel_process_stop, RIGHT_PROCESS, int,                              \
        (VALUE(endpoint_t, process)),                                                              \
        "A stopped process gets no CPU time. A call that it has made goes on.")                    \
    ROW(KERNEL_PROCESS_CONTINUE, kernel_process_continue, RIGHT_PROCESS, int,                      \
        (VALUE(endpoint_t, process)),                                                              \
        "Undoes a stop or a fault; the faulting instruction runs again.")                          \
    ROW(KERNEL_PROCESS_REFUSE, kernel_process_refuse, RIGHT_PROCESS, int,                          \
        (VALUE(endpoint_t, process)),                                                              \
        "Continues a process after a FAULT_FILE_IN_CALL, but its call fails with -EFAULT.")        \
    ROW(KERNEL_PROCESS_INTERRUPT, kernel_process_interrupt, RIGHT_PROCESS, int,                    \
        (VALUE(endpoint_t, process)),                                                              \
        "Makes the process take an upcall before its next instruction, or as soon as it enables "  \
        "them. If a server is holding its call, that server gets MESSAGE_CANCEL. Returns "         \
        "whether upcalls are enabled.")                                                            \
    ROW(KERNEL_PROCESS_SET_STANDING, kernel_process_set_standing, RIGHT_PROCESS, int,              \
        (VALUE(endpoint_t, process), READS(struct standing, standing)),                            \
        "Sets a program's scheduling class, pool of frames, rights and label.")                    \
    ROW(KERNEL_PROCESS_REGISTERS, kernel_process_registers, RIGHT_PROCESS, int,                    \
        (VALUE(endpoint_t, process), FILLS(struct registers, registers)),                          \
        "Copies a process's registers.")                                                           \
    ROW(KERNEL_PROCESS_USAGE, kernel_process_usage, RIGHT_PROCESS, int,                            \
        (VALUE(endpoint_t, process), FILLS(struct process_usage, usage)),                          \
        "Reports any process's CPU time, and the peak of its memory.")                             \
    ROW(KERNEL_PROGRAM_PAUSE, kernel_program_pause, RIGHT_PROCESS, int,                            \
        (VALUE(endpoint_t, thread), VALUE(enum program_pause, how)),                               \
        "Pauses, watches or lets run all of that thread's program, apart from any stop.")          \
    ROW(KERNEL_PROGRAM_SHIFT, kernel_program_shift, RIGHT_PROCESS, int,                            \
        (VALUE(endpoint_t, thread), VALUE(int64_t, distance)),                                     \
        "Adds to the instruction pointer of a paused thread.")                                     \
    ROW(KERNEL_PROGRAM_PATCH, kernel_program_patch, RIGHT_PROCESS, int64_t,                        \
        (VALUE(endpoint_t, thread), READS(struct word_patch, patches), VALUE(size_t, count)),      \
        "Makes at most PATCHES_AT_ONCE in the thread's space, and stops at a word that it can't "  \
        "reach. Returns how many came before that.")                                               \
    ROW(KERNEL_STORE_ADD, kernel_store_add, RIGHT_PAGER, int, (VALUE(uint64_t, place),             \
        READS(void, bytes), VALUE(uint64_t, size)),                                                \
        "Makes whole pages in the store, with those bytes. See `<riffle/pager.h>`.")               \
    ROW(KERNEL_STORE_REMOVE, kernel_store_remove, RIGHT_PAGER, int, (VALUE(uint64_t, place),       \
        VALUE(uint64_t, size)),                                                                    \
        "Takes whole pages out of the store.")                                                     \
    ROW(KERNEL_STORE_READ, kernel_store_read, RIGHT_PAGER, int, (VALUE(uint64_t, place),           \
        FILLS(void, bytes), VALUE(uint64_t, size)),                                                \
        "Copies from any byte of the store.")                                                      \
    ROW(KERNEL_STORE_WRITE, kernel_store_write, RIGHT_PAGER, int, (VALUE(uint64_t, place),         \
        READS(void, bytes), VALUE(uint64_t, size)),                                                \
        "Copies to any byte of the store.")                                                        \
    ROW(KERNEL_PAGES_SUPPLY, kernel_pages_supply, RIGHT_PAGER, int, (VALUE(endpoint_t, process),   \
        VALUE(uint64_t, address), VALUE(uint64_t, size), VALUE(uint64_t, place)),                  \
        "Fills in the pages of files that a program's range lacks, from the store.")               \
    ROW(KERNEL_PAGES_SUPPLY_DIRTY, kernel_pages_supply_dirty, RIGHT_PAGER, int,                    \
        (VALUE(endpoint_t, process), VALUE(uint64_t, address), VALUE(uint64_t, size),              \
        VALUE(uint64_t, place)),                                                                   \
        "Supplies pages, and lets the program store to the shared ones.")                          \
    ROW(KERNEL_PAGES_REVOKE, kernel_pages_revoke, RIGHT_PAGER, int, (VALUE(endpoint_t, process),   \
        VALUE(uint64_t, address), VALUE(uint64_t, size), VALUE(enum page_revocation, how)),      \
        "Undoes those. -EBUSY if it had to skip a page.")                                          \
    ROW(KERNEL_BUFFER_FIND, kernel_buffer_find, RIGHT_PAGER, int64_t, (VALUE(endpoint_t, process), \
        VALUE(unsigned, index)),                                                                   \
        "Returns the address of a buffer of a program's call to the pager.")                       \
    ROW(KERNEL_MEASURE_KEY, kernel_measure_key, RIGHT_MEASURE, int, (FILLS(uint8_t, key)),         \
        "Copies the device's memory key. -ENOENT if it has none.")                                 \
    ROW(KERNEL_MEASURE_BEGIN, kernel_measure_begin, RIGHT_MEASURE, int64_t,                        \
        (READS(struct measure_request, request)),                                                  \
        "Returns the handle of the process's space. See `<riffle/measure.h>`.")                    \
    ROW(KERNEL_MEASURE_LOCK, kernel_measure_lock, RIGHT_MEASURE, int64_t,                          \
        (VALUE(uint64_t, count)),                                                                  \
        "Lists and locks more pages. Returns how many; fewer at the end.")                         \
    ROW(KERNEL_MEASURE_COPY, kernel_measure_copy, RIGHT_MEASURE, int64_t,                          \
        (VALUE(uint64_t, count)),                                                                  \
        "Keeps copies of the next listed pages. Returns how many.")                                \
    ROW(KERNEL_MEASURE_READ, kernel_measure_read, RIGHT_MEASURE, int, (VALUE(uint64_t, index),     \
        FILLS(struct measured_page, page)),                                                        \
        "Reads a listed page. -ENOENT if it has been unmapped since it was released.")             \
    ROW(KERNEL_MEASURE_RELEASE, kernel_measure_release, RIGHT_MEASURE, int,                        \
        (VALUE(uint64_t, count)),                                                                  \
        "Releases the first `count` listed pages, and the gaps after them.")                       \
    ROW(KERNEL_MEASURE_RESTORE, kernel_measure_restore, RIGHT_MEASURE, int64_t,                    \
        (VALUE(uint64_t, count)),                                                                  \
        "Writes the next copies back. Returns how many pages it looked at.")                       \
    ROW(KERNEL_MEASURE_DEFER, kernel_measure_defer, RIGHT_MEASURE, int,                            \
        (VALUE(enum scheduling_class, scheduling_class)),                                          \
        "Has the caller run in that class until the end, if it is later than its own.")            \
    ROW(KERNEL_MEASURE_STATUS, kernel_measure_status, RIGHT_MEASURE, int,                          \
        (FILLS(struct measure_status, status)),                                                    \
        "Counts the writes to locked memory.")                                                     \
    ROW(KERNEL_MEASURE_END, kernel_measure_end, RIGHT_MEASURE, int, (NONE),                        \
        "Drops all locks and copies.")                                                             \
    ROW(KERNEL_MEASURE_FOLLOW, kernel_measure_follow, RIGHT_MEASURE, int,                          \
        (VALUE(endpoint_t, process)),                                                              \
        "Has the path engine follow the program that the process next execs.")                     \
    ROW(KERNEL_COMPONENT_CREATE, kernel_component_create, RIGHT_MANAGE, int64_t,                   \
        (VALUE(uint32_t, slot), READS(char, name), READS(struct rights, rights),                   \
        READS(struct process_start, start)),                                                       \
        "Starts a component in that process slot, or in any if it is zero. The name has "          \
        "COMPONENT_NAME_SIZE bytes. Returns its endpoint.")                                        \
    ROW(KERNEL_MOVE_BEGIN, kernel_move_begin, RIGHT_MANAGE, int, (VALUE(endpoint_t, component),    \
        READS(struct process_start, start), VALUE(uint64_t, timeout_ns),                           \
        VALUE(uint64_t, callees)),                                                                 \
        "Starts a new instance beside the component, and returns. Until the freeze it runs in "    \
        "the caller's class, and may call the process slots in `callees`. MESSAGE_MOVE_ENDED "     \
        "follows, after `timeout_ns` at the latest. -EBUSY if another move must end first.")       \
    ROW(KERNEL_MOVE_SELF, kernel_move_self, RIGHT_MANAGE, int, (VALUE(uint32_t, verify),           \
        VALUE(uint32_t, injection), VALUE(uint64_t, timeout_ns)),                                  \
        "Has the kernel start to move itself, in the caller's class, and returns. It ends as a "   \
        "component's move does. -EBUSY if it is moving.")                                          \
    ROW(KERNEL_MOVE_REPORT, kernel_move_report, RIGHT_MANAGE, int,                                 \
        (FILLS(struct move_report, report)),                                                       \
        "Collects the report of a move that has ended. -ENOENT if none is left.")                  \
    ROW(KERNEL_WORKERS, kernel_workers, RIGHT_MANAGE, int, (FILLS(uint64_t, bits)),                \
        "Gives the WORKER_BIT of each component, and of the kernel, that has worked for anybody "  \
        "else since it last moved.")                                                               \
    ROW(KERNEL_CUT_OFF_SET, kernel_cut_off_set, RIGHT_MANAGE, int, (READS(struct cut_off, list),   \
        VALUE(size_t, count)),                                                                     \
        "Replaces the list of who is cut off. Such a program's calls fail with -EACCES.")          \
    ROW(KERNEL_WORK_FOR, kernel_work_for, RIGHT_COMPONENT, int, (VALUE(uint32_t, label),           \
        VALUE(endpoint_t, server)),                                                                \
        "Says whom the caller works for until its next message, if not that message's sender. "    \
        "-EACCES if that label is cut off from `server`.")                                         \
    ROW(KERNEL_WORK_EXCUSE, kernel_work_excuse, RIGHT_PROCESS, int, (VALUE(endpoint_t, process),   \
        VALUE(uint32_t, serves_move)),                                                             \
        "Says that what a thread does, and what is done for it, is part of a move and so not "     \
        "such work. ENDPOINT_NONE is the caller, until its next message.")                         \
    ROW(KERNEL_PANIC, kernel_panic, RIGHT_MANAGE, int, (READS(char, text), VALUE(size_t, length)), \
        "Stops the system.")                                                                       \
    ROW(KERNEL_MOVE_SOURCE, kernel_move_source, RIGHT_SUCCESSOR, int,                              \
        (FILLS(struct move_source, source)),                                                       \
        "Describes the old instance.")                                                             \
    ROW(KERNEL_MOVE_FREEZE, kernel_move_freeze, RIGHT_SUCCESSOR, int, (NONE),                      \
        "Waits until the old instance is at the top of its loop, and holds it there.")             \
    ROW(KERNEL_MOVE_THAW, kernel_move_thaw, RIGHT_SUCCESSOR, int, (NONE),                          \
        "Lets the old instance go on, so that this one can reserve more and try again.")           \
    ROW(KERNEL_MOVE_COMMIT, kernel_move_commit, RIGHT_SUCCESSOR, int,                              \
        (READS(struct move_commit, commit)),                                                       \
        "Takes over the endpoint, with its queues, held calls, rights, IRQs, timer and bulk "      \
        "memory.")
/* clang-format on */

#define CALL_NUMBER(NAME, ...) NAME,

enum kernel_call {
    KERNEL_MESSAGE_CALLS(CALL_NUMBER) KERNEL_CALLS(CALL_NUMBER) KERNEL_CALL_COUNT,
};

/* Applies `macro` to a row's name, its result and four arguments, of which some may be NONE. */
#define CALL_WITH_FOUR(macro, NAME, name, result, arguments)                                       \
    CALL_APPLY(macro, NAME, name, result, CALL_OPEN arguments, NONE, NONE, NONE, NONE)
#define CALL_APPLY(macro, ...) macro(__VA_ARGS__)
#define CALL_OPEN(...)         __VA_ARGS__

#endif
