/* An attacker who has found all of the kernel's writable memory, and forges a page table. */
#ifndef TEST_KERNEL_FORGERY_H
#define TEST_KERNEL_FORGERY_H

#include "kernel/types.h"
#include "test/kernel/bugs.h"

uint64_t forgery_plant(enum bug_call what);
bool forgery_is_used(void);

#endif
