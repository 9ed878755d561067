/* Calls that a cancellation can't slip in front of. See cancel.h. */
#include "lib/calls/registers.inc"
#include "libc/thread/self.h"

#define ECANCELED 140

function __cancellable_begin
    cmpl $0, %fs:THREAD_IS_CANCELLED_AT
    jne 1f
    syscall
.Lend:
    guarded_return
1:  mov $-ECANCELED, %rax
    guarded_return
end __cancellable_begin

/* A struct code_range, which a move keeps true. */
    .section .data.rel.ro.riffle.code.cancellable, "aw", @progbits
    .balign 8
    .globl __cancellable
    .hidden __cancellable
__cancellable:
    .quad __cancellable_begin, .Lend

function __cancellable_trap
    trap_with call __cancellable_begin
end __cancellable_trap

function __cancellable_call
    call_with call __cancellable_begin
end __cancellable_call

    .section .note.GNU-stack, "", @progbits
