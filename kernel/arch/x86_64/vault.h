/*
 * The vault: every word from which the kernel loads or builds a root. It lies in the hidden region,
 * where the firmware's low frames would be, so code finds it by the secret and a constant alone.
 * No write to the kernel's other data can then name a root, or what a root maps of the kernel.
 */
#ifndef KERNEL_ARCH_VAULT_H
#define KERNEL_ARCH_VAULT_H

#include "kernel/arch/x86_64/table.h"

#define VAULT ((physical_t){0x10000})

/* Each is a physical address. The first SPACE_SLOTS words are the spaces' roots, or zero. */
enum vault_word {
    VAULT_MODEL_ROOT = SPACE_SLOTS, /* the one whose upper half each new root gets */
    VAULT_DIRECT_ENTRIES,           /* the direct map's entries, one after another, from frame 0 */
    VAULT_HIDDEN_TABLES,            /* the hidden region's leaf tables, one after another */
    VAULT_WORKSPACE,                /* the top table of the workspace */
    VAULT_IOMMU_ROOT,
    VAULT_DOMAINS, /* the top table of each component's domain, or zero */
    VAULT_WORDS = VAULT_DOMAINS + COMPONENT_SLOTS,
};

static inline physical_t vault_read(enum vault_word word)
{
    return (physical_t){table_read(VAULT, word)};
}

static inline void vault_write(enum vault_word word, physical_t value)
{
    table_write(VAULT, word, value.address);
}

static inline physical_t vault_root(space_t space)
{
    return vault_read(SPACE_SLOT(space));
}

static inline void vault_set_root(space_t space, physical_t root)
{
    vault_write(SPACE_SLOT(space), root);
}

#endif
