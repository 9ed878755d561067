/* The stubs of the kernel's calls. */
#include "lib/calls/registers.inc"

/* A reply has its result where a message has its header. The payload pointer may be NULL. */
.macro load_reply
    mov %rsi, %rdi
    lea no_payload(%rip), %rcx
    test %rdx, %rdx
    cmovnz %rdx, %rcx
    load_payload 0
.endm

function kernel_trap
    trap_with syscall
end kernel_trap

function ipc_call
    call_with syscall
end ipc_call

function ipc_receive
    enter RECEIVE, %rcx
    load_reply
    syscall
    restore %rcx
    mov %rdi, 0(%rcx)
    store_payload
    mov %r14, 64(%rcx)
    mov %r15, 72(%rcx)
    mov %rbx, 80(%rcx)
    mov %rbp, 88(%rcx)
    leave_and_return
end ipc_receive

function ipc_reply
    enter REPLY, %rcx
    load_reply
    syscall
    restore %rcx
    leave_and_return
end ipc_reply

function ipc_send
    enter SEND, %rcx
    mov %rsi, %rcx
    mov 0(%rcx), %rdi
    load_payload 8
    syscall
    restore %rcx
    leave_and_return
end ipc_send

    .section .rodata.no_payload, "a", @progbits
    .balign 8
no_payload:
    .zero 56

    .section .note.GNU-stack, "", @progbits
