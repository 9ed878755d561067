/* Where hijacked control goes, and the way back from there. See planted.h. */
#define HOST_MIDDLE 16

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
\name:
.endm

    .section .text.planted_escape, "ax", @progbits
function planted_catch
    .irp register, rbp, rbx, r12, r13, r14, r15, rax
    push %\register
    .endr
    mov %rsp, catching_stack(%rip)
    call *%rdi
    xor %eax, %eax
.Lcaught:
    mov catching_stack(%rip), %rsp
    .irp register, rcx, r15, r14, r13, r12, rbx, rbp
    pop %\register
    .endr
    ret

function planted_escape
    mov $1, %eax
    jmp .Lcaught

    .balign HOST_MIDDLE
function planted_host
    ret
    .balign HOST_MIDDLE
    jmp planted_escape
    .size planted_host, . - planted_host

    .section .bss.catching_stack, "aw", @nobits
    .balign 8
catching_stack:
    .zero 8

    .section .note.GNU-stack, "", @progbits
