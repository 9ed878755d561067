/*
 * The mover is the kernel's one thread. Placing the kernel takes too long to hold everybody up, so
 * the mover has a stack of its own, runs with interrupts on, and is scheduled like a process. It
 * turns interrupts off to change anything outside the workspace, which is mapped only while it
 * runs.
 */
#ifndef KERNEL_MOVE_MOVER_H
#define KERNEL_MOVE_MOVER_H

#include "kernel/move/workspace.h"
#include "kernel/process/process.h"

#define WORKSPACE ((struct workspace *)WORKSPACE_ADDRESS)

/* It has no space and no endpoint, so no call can name it. */
extern struct process mover;

/* Has it run self_move_work from the start, in its next turn, whatever it was doing. */
void mover_restart(void);

/* Whether the code that asks is the mover's. */
bool mover_is_running(void);

/* For the trap handler, as the mover's turn begins and ends. */
_Noreturn void mover_resume(void);
void mover_suspend(uint64_t stack_pointer);

/* Ends the mover's turn, with interrupts off. Unless it was restarted, it has no more. */
_Noreturn void mover_exit(void);

/* Goes on at another placement's entry point, on an empty stack. */
_Noreturn void mover_enter(uint64_t entry);

#endif
