/* A static PIE's self-relocation. It runs first, so it may use no pointer stored as data. */
#include "libc/posix/program.h"

#include <elf.h>

#ifndef DT_RELR
#define DT_RELRSZ 35
#define DT_RELR   36
#endif

#define WORDS_A_BITMAP 63

static void refuse(void)
{
    static const char reason[] = "unsupported relocation";
    kernel_abort(reason, sizeof reason - 1);
}

static void apply(const Elf64_Rela *relocation, uint64_t bias)
{
    if (ELF64_R_TYPE(relocation->r_info) == R_X86_64_RELATIVE) {
        *(uint64_t *)(bias + relocation->r_offset) = bias + (uint64_t)relocation->r_addend;
    } else if (ELF64_R_TYPE(relocation->r_info) != R_X86_64_NONE) {
        refuse();
    }
}

/*
 * Packed relocations. An even entry is the address of a word to relocate. In an odd one, each of
 * the other bits stands for one of the words that follow those which were dealt with last.
 */
static void apply_packed(const uint64_t *entries, size_t count, uint64_t bias)
{
    uint64_t *next = NULL;
    for (size_t index = 0; index < count; index++) {
        if (entries[index] % 2 == 0) {
            next = (uint64_t *)(bias + entries[index]);
            *next++ += bias;
        } else if (next == NULL) {
            refuse();
        } else {
            for (uint64_t bits = entries[index] >> 1; bits != 0; bits &= bits - 1) {
                next[__builtin_ctzl(bits)] += bias;
            }
            next += WORDS_A_BITMAP;
        }
    }
}

void __relocate(const struct pm_startup *startup)
{
    const Elf64_Rela *relocations = NULL;
    size_t count = 0;
    const uint64_t *packed = NULL;
    size_t packed_count = 0;
    const Elf64_Dyn *entry = (const Elf64_Dyn *)startup->dynamic;
    for (; entry != NULL && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_RELA) {
            relocations = (const Elf64_Rela *)(startup->load_bias + entry->d_un.d_ptr);
        } else if (entry->d_tag == DT_RELASZ) {
            count = entry->d_un.d_val / sizeof *relocations;
        } else if (entry->d_tag == DT_RELR) {
            packed = (const uint64_t *)(startup->load_bias + entry->d_un.d_ptr);
        } else if (entry->d_tag == DT_RELRSZ) {
            packed_count = entry->d_un.d_val / sizeof *packed;
        } else if (entry->d_tag == DT_REL || entry->d_tag == DT_JMPREL) {
            refuse();
        }
    }
    for (size_t index = 0; relocations != NULL && index < count; index++) {
        apply(&relocations[index], startup->load_bias);
    }
    if (packed != NULL) {
        apply_packed(packed, packed_count, startup->load_bias);
    }
}
