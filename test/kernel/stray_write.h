/* The calls that only the test kernel has. Each takes the address of one of the caller's pages. */
#ifndef TEST_KERNEL_STRAY_WRITE_H
#define TEST_KERNEL_STRAY_WRITE_H

enum stray_call {
    STRAY_THROUGH_DIRECT_MAP = 0x5000, /* makes the page writable, as an exploit would */
    STRAY_THROUGH_GUESS,               /* the same, at a guessed base for the hidden region */
};

#endif
