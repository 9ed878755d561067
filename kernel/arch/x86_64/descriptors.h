/* The CPU's own tables: GDT, IDT and TSS. Every address in them is in the entry area. */
#ifndef KERNEL_ARCH_DESCRIPTORS_H
#define KERNEL_ARCH_DESCRIPTORS_H

/* Writes them to `page`, a writable alias of ENTRY_TABLES, and loads them. */
void descriptors_load(void *page);

#endif
