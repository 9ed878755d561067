/* Where the entry code arrives in C, and how the kernel gets back to user mode. */
#ifndef KERNEL_ARCH_TRAP_H
#define KERNEL_ARCH_TRAP_H

#include "kernel/types.h"

void trap_init(void);

/* From now on the entry code calls this placement of the kernel, on that stack. */
void trap_anchor(uint64_t stack_top);
void trap_move_entry(void);

/* Leaves the boot for the first process. */
_Noreturn void trap_start(void);

/* What a process starts with. */
struct registers trap_initial_registers(const struct process_start *start);

/* Makes registers that a process supplied safe to load. False if they can't be. */
bool trap_sanitize_registers(struct registers *registers);

#endif
