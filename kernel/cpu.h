/* All that belongs to one CPU. There is one. */
#ifndef KERNEL_CPU_H
#define KERNEL_CPU_H

#include "kernel/boot_info.h"

struct cpu {
    struct process *current; /* NULL while idle, and once the running process has been destroyed */
    struct process *fpu_owner;
    struct process *selectors_owner;
    struct space *space; /* the last to run */
    uint32_t keys;       /* what PKRU must hold; zero if it isn't used */
    bool has_tables_open;
    bool fpu_is_locked;
};

extern struct cpu cpu;

static inline bool cpu_has(enum cpu_feature feature)
{
    return (boot.system.cpu_features & feature) != 0;
}

#endif
