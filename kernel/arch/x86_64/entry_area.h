/*
 * LAZARUS: all that a user root maps of the kernel. It is four pages, at the start of a random one
 * of the window's slots; every other slot holds dummy pages with the same rights. The kernel is
 * placed independently, and its addresses are only in the private page, for which a user root and
 * the kernel's root have different frames.
 */
#ifndef KERNEL_ARCH_ENTRY_AREA_H
#define KERNEL_ARCH_ENTRY_AREA_H

#define ENTRY_WINDOW    0xffffff8000000000
#define ENTRY_SLOT_BITS 9

#define ENTRY_CODE    0x0000
#define ENTRY_TABLES  0x1000 /* the GDT, IDT and TSS: read-only */
#define ENTRY_SHARED  0x2000
#define ENTRY_PRIVATE 0x3000
#define ENTRY_PAGES   4

/* Words of the shared page, and the stack that a trap from user mode arrives on. */
#define ENTRY_KERNEL_ROOT (ENTRY_SHARED + 0) /* for CR3; zero without isolation */
#define ENTRY_USER_STACK  (ENTRY_SHARED + 8)
#define ENTRY_NMI_COUNT   (ENTRY_SHARED + 16)
#define ENTRY_TRAP_STACK  (ENTRY_SHARED + 0x1000)

/* Words of the private page, and the stacks of traps that can arrive under either root. */
#define ENTRY_REGISTERS     (ENTRY_PRIVATE + 0) /* the end of the current process's */
#define ENTRY_USER_ROOT     (ENTRY_PRIVATE + 8)
#define ENTRY_KERNEL_STACK  (ENTRY_PRIVATE + 16)
#define ENTRY_CALL_HANDLER  (ENTRY_PRIVATE + 24)
#define ENTRY_TRAP_HANDLER  (ENTRY_PRIVATE + 32)
#define ENTRY_FATAL_HANDLER (ENTRY_PRIVATE + 40)
#define ENTRY_NMI_STACK     (ENTRY_PRIVATE + 0x400)
#define ENTRY_DEBUG_STACK   (ENTRY_PRIVATE + 0x800)
#define ENTRY_FATAL_STACK   (ENTRY_PRIVATE + 0xc00)

#define SELECTOR_KERNEL_CODE 0x08
#define SELECTOR_KERNEL_DATA 0x10
#define SELECTOR_USER_DATA   0x1b
#define SELECTOR_USER_CODE   0x23
#define SELECTOR_TSS         0x28

#define VECTOR_DIVIDE        0
#define VECTOR_DEBUG         1
#define VECTOR_NMI           2
#define VECTOR_BREAKPOINT    3
#define VECTOR_INSTRUCTION   6
#define VECTOR_NO_FPU        7
#define VECTOR_DOUBLE_FAULT  8
#define VECTOR_PAGE_FAULT    14
#define VECTOR_X87           16
#define VECTOR_ALIGNMENT     17
#define VECTOR_MACHINE_CHECK 18
#define VECTOR_SIMD          19
#define VECTOR_FIRST_IRQ     32
#define VECTOR_COUNT         48
#define VECTOR_STUB_BYTES    16 /* the code starts with a stub for each vector */

#ifndef __ASSEMBLER__
#include "kernel/arch/x86_64/pte.h"

/* In entry.S. The kernel never runs these where they are: it copies them to ENTRY_CODE. */
extern const char entry_code[], entry_syscall[], entry_exit[], entry_code_end[];

void entry_area_init(void);

/* The entry that a user root has for the window. There is one only with isolation on. */
pte_t entry_area_user_mapping(void);

/* The address of something in the area. */
uint64_t entry_area_address(uint64_t offset);

static inline uint64_t *entry_area_word(uint64_t offset)
{
    return (uint64_t *)entry_area_address(offset);
}
#endif

#endif
