/*
 * x87, SSE and AVX state. Programs' state is switched eagerly, so that none can read another's by
 * speculation. Components normally use none: they run with the unit locked, and so leave the
 * caller's state in place.
 */
#ifndef KERNEL_ARCH_FPU_H
#define KERNEL_ARCH_FPU_H

#include "kernel/types.h"

struct process;

struct RIFFLE_PINNED fpu_state {
    _Alignas(64) uint16_t x87_control;
    uint8_t x87_status[22];
    uint32_t sse_control;
    uint8_t registers[804]; /* to the end of the AVX state in xsave's layout */
};

void fpu_init(void);

/* Gives a process the state of a new one, and forgets whatever it had in the unit. */
void fpu_reset(struct process *process);
void fpu_copy(struct process *child, struct process *parent);

/* On the way to user mode. */
void fpu_enter(struct process *process);

#endif
