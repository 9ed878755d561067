/* The last thing that a program does when a fault that it doesn't handle is about to end it. */
#ifndef RIFFLE_FAULT_H
#define RIFFLE_FAULT_H

#include <riffle/abi.h>

/*
 * Called if it is linked in. It runs on the 32 KiB stack for upcalls, so a stack overflow reaches
 * it too, and no handler runs meanwhile. When it returns, or faults itself, the process dies of the
 * first fault's signal.
 */
void __fault_report(const struct fault *fault, const struct registers *registers);

#endif
