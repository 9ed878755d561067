/* The calls that only the test kernel has. Each stands for an exploit of a bug in the kernel. */
#ifndef TEST_KERNEL_BUGS_H
#define TEST_KERNEL_BUGS_H

enum bug_call {
    /* These take the address of one of the caller's pages. */
    STRAY_THROUGH_DIRECT_MAP = 0x5000, /* makes the page writable */
    STRAY_THROUGH_GUESS,               /* the same, at a guessed base for the hidden region */
    /*
     * These copy a table into ordinary memory, and put the copy's address in place of the table's
     * wherever the kernel can write. They return how many words that changed.
     */
    FORGE_USER_ROOT,
    FORGE_KERNEL_ROOT,
    FORGE_WINDOW,           /* the table by which user roots map the entry area */
    FORGERY_IS_USED,        /* returns 1 if the caller entered the kernel by way of the copy */
    STRAY_INTO_ENTRY_AREA,  /* leaves an address in the kernel where only the kernel's root maps it
                             */
    STRAY_PAST_BUFFER,      /* overflows a buffer on the kernel's stack */
    STRAY_INTO_FREE_MEMORY, /* leaves the address of some kernel data in a frame */
    STRAY_INTO_WORKSPACE,   /* writes at the fixed address of the kernel's next build */
    STRAY_INTO_STATE,       /* points a pointer of the kernel's state at no object */
    COMMIT_PLANTED_FAULT,   /* takes the row of one in test/faults/planted.h */
    /* These return eight bytes of code. */
    READ_KERNEL_CODE,
    READ_THROUGH_DIRECT_MAP, /* of vfs's */
};

#endif
