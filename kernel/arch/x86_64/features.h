/* Turns on the protections and extensions that this CPU has, and notes them for cpu_has. */
#ifndef KERNEL_ARCH_FEATURES_H
#define KERNEL_ARCH_FEATURES_H

void features_enable(void);

#endif
