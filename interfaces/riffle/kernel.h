/* A stub for each of the kernel's calls, with the name and the arguments in <riffle/calls.h>. */
#ifndef RIFFLE_KERNEL_H
#define RIFFLE_KERNEL_H

#include <riffle/calls.h>

/* Every call but the four that carry a message. */
int64_t kernel_trap(enum kernel_call call, uint64_t first, uint64_t second, uint64_t third,
                    uint64_t fourth);

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, and parts of declarations */
#define CALL_STUB(NAME, name, rights, result, arguments, description)                              \
    CALL_WITH_FOUR(CALL_STUB_OF_FOUR, NAME, name, result, arguments)

#define CALL_STUB_OF_FOUR(NAME, name, result, first, second, third, fourth, ...)                   \
    static inline result name(CALL_FIRST_##first CALL_NEXT_##second CALL_NEXT_##third              \
                              CALL_NEXT_##fourth)                                                  \
    {                                                                                              \
        return (result)kernel_trap(NAME, CALL_WORD_##first, CALL_WORD_##second,                    \
                                   CALL_WORD_##third, CALL_WORD_##fourth);                         \
    }

#define CALL_FIRST_NONE                void
#define CALL_FIRST_VALUE(type, name)   type name
#define CALL_FIRST_READS(type, name)   const type *name
#define CALL_FIRST_FILLS(type, name)   type *name
#define CALL_FIRST_ADDRESS(type, name) type *name

#define CALL_NEXT_NONE
#define CALL_NEXT_VALUE   , CALL_FIRST_VALUE
#define CALL_NEXT_READS   , CALL_FIRST_READS
#define CALL_NEXT_FILLS   , CALL_FIRST_FILLS
#define CALL_NEXT_ADDRESS , CALL_FIRST_ADDRESS

#define CALL_WORD_NONE                0
#define CALL_WORD_VALUE(type, name)   name
#define CALL_WORD_READS(type, name)   (uintptr_t)name
#define CALL_WORD_FILLS(type, name)   (uintptr_t)name
#define CALL_WORD_ADDRESS(type, name) (uintptr_t)name
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

KERNEL_CALLS(CALL_STUB)

#endif
