/* Turns on the protections and extensions that this CPU has, and notes them for cpu_has. */
#ifndef KERNEL_ARCH_FEATURES_H
#define KERNEL_ARCH_FEATURES_H

#include "kernel/arch/x86_64/instructions.h"

#define CPUID_STRUCTURED      7
#define STRUCTURED_EDX_BOUNDS BIT(0)

void features_enable(void);

/* The boot stub asks too, to choose the heap's mode. */
static inline bool features_has_bounds(void)
{
    return cpuid(CPUID_STRUCTURED).edx & STRUCTURED_EDX_BOUNDS;
}

#endif
