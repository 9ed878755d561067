/* Where each part of the kernel may be. Each is placed at random, independently of the others. */
#ifndef KERNEL_BOOT_WINDOWS_H
#define KERNEL_BOOT_WINDOWS_H

/* A window starts at its address, and a base is any of 2^BITS pages from there. */
#define HIDDEN_WINDOW 0xffff800000000000UL
#define HIDDEN_BITS   33
#define DIRECT_WINDOW 0xffffc00000000000UL
#define DIRECT_BITS   32
#define IMAGE_WINDOW  0xffffe00000000000UL
#define IMAGE_BITS    30
#define STACK_WINDOW  0xfffff00000000000UL
#define STACK_BITS    30
#define SHADOW_WINDOW 0xfffff48000000000UL /* of the stack's shadow, with as many bits */

#endif
