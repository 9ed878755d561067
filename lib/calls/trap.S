/* The only `syscall` instructions in user mode. The kernel keeps every register but rax, rcx and
 * r11, and those that carry a message back. */
#define CALL    0
#define RECEIVE 1
#define REPLY   2
#define SEND    3

.macro function name
    .section .text.\name, "ax", @progbits
    .globl \name
    .hidden \name
    .type \name, @function
\name:
.endm

.macro end name
    .size \name, . - \name
.endm

/* Saves the callee-saved registers and `message`, and joins the endpoint in edi to the number. */
.macro enter number, message
    push %rbp
    push %rbx
    push %r12
    push %r13
    push %r14
    push %r15
    push \message
    mov %edi, %eax
    shl $32, %rax
    or $\number, %rax
.endm

.macro leave_and_return
    pop %r15
    pop %r14
    pop %r13
    pop %r12
    pop %rbx
    pop %rbp
    ret
.endm

.macro load_payload at
    mov \at+0(%rcx), %rsi
    mov \at+8(%rcx), %rdx
    mov \at+16(%rcx), %r10
    mov \at+24(%rcx), %r8
    mov \at+32(%rcx), %r9
    mov \at+40(%rcx), %r12
    mov \at+48(%rcx), %r13
.endm

.macro store_payload
    mov %rsi, 8(%rcx)
    mov %rdx, 16(%rcx)
    mov %r10, 24(%rcx)
    mov %r8, 32(%rcx)
    mov %r9, 40(%rcx)
    mov %r12, 48(%rcx)
    mov %r13, 56(%rcx)
.endm

/* A reply has its result where a message has its header. The payload pointer may be NULL. */
.macro load_reply
    mov %rsi, %rdi
    lea no_payload(%rip), %rcx
    test %rdx, %rdx
    cmovnz %rdx, %rcx
    load_payload 0
.endm

function kernel_trap
    mov %edi, %eax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    syscall
    ret
end kernel_trap

function ipc_call
    enter CALL, %rsi
    mov %rsi, %rcx
    mov 0(%rcx), %rdi
    load_payload 8
    mov 64(%rcx), %r14
    mov 72(%rcx), %r15
    mov 80(%rcx), %rbx
    mov 88(%rcx), %rbp
    syscall
    pop %rcx
    store_payload
    leave_and_return
end ipc_call

function ipc_receive
    enter RECEIVE, %rcx
    load_reply
    syscall
    pop %rcx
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
    pop %rcx
    leave_and_return
end ipc_reply

function ipc_send
    enter SEND, %rcx
    mov %rsi, %rcx
    mov 0(%rcx), %rdi
    load_payload 8
    syscall
    pop %rcx
    leave_and_return
end ipc_send

    .section .rodata.no_payload, "a", @progbits
    .balign 8
no_payload:
    .zero 56

    .section .note.GNU-stack, "", @progbits
