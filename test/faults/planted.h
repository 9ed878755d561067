/*
 * Faults that are planted alike in a kernel, a component and a program, none of which any image
 * holds. Each stands for an exploit of a memory bug. `riffle faults` tries them.
 */
#ifndef TEST_FAULTS_PLANTED_H
#define TEST_FAULTS_PLANTED_H

#include <stdbool.h>
#include <stdint.h>

#define PLANTED_FAULTS(ROW)                                                                        \
    ROW(other_type)                                                                                \
    ROW(middle)                                                                                    \
    ROW(same_type)                                                                                 \
    ROW(return_address)                                                                            \
    ROW(overflow)                                                                                  \
    ROW(overflow_without_bounds)                                                                   \
    ROW(overflow_without_canary)                                                                   \
    ROW(heap_overflow)                                                                             \
    ROW(use_after_free)                                                                            \
    ROW(next_member)                                                                               \
    ROW(data_only)                                                                                 \
    ROW(read_code)

/* Commits the fault of that row, from 0. Returns whether it had its effect. */
bool planted_commit(uint64_t row);

/*
 * In escape.S. The first runs a function and returns false, unless control comes to the second, or
 * to the middle of the third.
 */
bool planted_catch(void (*function)(void));
_Noreturn void planted_escape(void);
struct account;
void planted_host(struct account *account);
#define PLANTED_HOST_MIDDLE 16

#endif
