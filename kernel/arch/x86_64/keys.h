/*
 * Protection keys, which x86 needs for a page that can be run but not read. One key is for code,
 * and is never open. The other is for tables that map a layout, and a thread has it open while it
 * needs them. docs/execute-only.md.
 */
#ifndef KERNEL_ARCH_KEYS_H
#define KERNEL_ARCH_KEYS_H

#include "kernel/arch/x86_64/pte.h"
#include "kernel/cpu.h"
#include "kernel/process/process.h"

/* After CR4 has been set. */
void keys_init(void);

void keys_load(bool opens_tables);

/* User mode can write PKRU, and no privilege stops that. So each entry to the kernel looks. */
static inline bool keys_were_changed(void)
{
    uint32_t keys;

    if (cpu.keys == 0) {
        return false;
    }
    __asm__ volatile("rdpkru" : "=a"(keys) : "c"(0) : "edx");
    return keys != cpu.keys;
}

static inline void keys_enter(const struct process *process)
{
    if (process->opens_tables != cpu.has_tables_open) {
        keys_load(process->opens_tables);
    }
}

#endif
