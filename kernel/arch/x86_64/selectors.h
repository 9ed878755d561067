/*
 * The data segments' selectors. They mean nothing in 64-bit mode, but a process can set and read
 * them, so each keeps its own. They stay in the CPU until another process is about to run.
 */
#ifndef KERNEL_ARCH_SELECTORS_H
#define KERNEL_ARCH_SELECTORS_H

#include <stdint.h>

struct process;

/* Gives a process null selectors, and forgets whatever it had in the CPU. */
void selectors_reset(struct process *process);

/* On the way to user mode. */
void selectors_enter(struct process *process);

/* The base of FS, for the current process. The address must be canonical. */
void selectors_set_thread_pointer(struct process *process, uint64_t address);

/* Likewise the base of GS. */
void selectors_set_shadow(uint64_t offset);

#endif
