/* The tags of pages that hold locals and globals; see <riffle/tags.h>. */
#ifndef KERNEL_MEMORY_TAGS_H
#define KERNEL_MEMORY_TAGS_H

#include "kernel/arch/x86_64/paging.h"

/* The entry for a page that has just got its frame. One of locals is tagged, and closed. */
pte_t tags_for_new_page(pte_t entry, virtual_t address);

void tags_copy(physical_t to, physical_t from);

/* How many of the `size` bytes at `address` may be touched. They lie in the entry's page. */
uint64_t tags_reach(pte_t entry, virtual_t address, uint64_t size);

/* Closes the gaps around the globals of a table in that space. */
int tags_fence(struct space *space, struct global_table table);

#endif
