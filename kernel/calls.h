/*
 * Declares a handler for each row of <riffle/calls.h>. The handler of kernel_random is
 * serve_kernel_random, in the file that its work belongs to. It gets the caller, who has the
 * rights, and then the row's arguments, with each pointer as an address in the caller's space.
 */
#ifndef KERNEL_CALLS_H
#define KERNEL_CALLS_H

#include "kernel/process/process.h"
#include <riffle/calls.h>

/* Carries out the call that is in the current process's registers. */
void calls_dispatch(struct process *caller);

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, and parts of declarations */
#define CALL_HANDLER(NAME, name, rights, result, arguments, description)                           \
    CALL_WITH_FOUR(CALL_HANDLER_OF_FOUR, NAME, name, result, arguments)

#define CALL_HANDLER_OF_FOUR(NAME, name, result, first, second, third, fourth, ...)                \
    int64_t serve_##name(struct process * CALL_TYPE_##first CALL_TYPE_##second CALL_TYPE_##third   \
                         CALL_TYPE_##fourth);

#define CALL_TYPE_NONE
#define CALL_TYPE_VALUE(type, name)   , type
#define CALL_TYPE_READS(type, name)   , virtual_t
#define CALL_TYPE_FILLS(type, name)   , virtual_t
#define CALL_TYPE_ADDRESS(type, name) , virtual_t
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

KERNEL_CALLS(CALL_HANDLER)

#endif
