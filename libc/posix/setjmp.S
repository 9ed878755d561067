/*
 * Non-local jumps, over the struct in <setjmp.h>. Every form notes whether it saved the signal
 * mask, so any of the jumps may follow any of the saves.
 */
#define SAVED_RBX 0
#define SAVED_RBP 8
#define SAVED_R12 16
#define SAVED_R13 24
#define SAVED_R14 32
#define SAVED_R15 40
#define SAVED_RSP 48
#define SAVED_RIP 56
#define HAS_MASK  64
#define MASK      72

#define SIG_SETMASK 2

.macro entry name
    .globl \name
    .hidden \name
    .type \name, @function
\name:
.endm

    .section .text.setjmp, "ax", @progbits
entry setjmp
entry _setjmp
    xor %esi, %esi
entry sigsetjmp
    mov %rbx, SAVED_RBX(%rdi)
    mov %rbp, SAVED_RBP(%rdi)
    mov %r12, SAVED_R12(%rdi)
    mov %r13, SAVED_R13(%rdi)
    mov %r14, SAVED_R14(%rdi)
    mov %r15, SAVED_R15(%rdi)
    lea 8(%rsp), %rax
    mov %rax, SAVED_RSP(%rdi)
    mov (%rsp), %rax
    mov %rax, SAVED_RIP(%rdi)
    mov %esi, %eax
    mov %rax, HAS_MASK(%rdi)
    test %eax, %eax
    jnz 1f
    ret
1:  /* With no new mask, sigprocmask only reads the old one, and returns the zero that we owe. */
    lea MASK(%rdi), %rdx
    xor %esi, %esi
    mov $SIG_SETMASK, %edi
    jmp sigprocmask
    .size sigsetjmp, . - sigsetjmp

    .section .text.longjmp, "ax", @progbits
entry longjmp
entry _longjmp
entry siglongjmp
    push %rbp
    mov %rsp, %rbp
    mov %rdi, %rbx
    mov %esi, %r12d
    cmpq $0, HAS_MASK(%rbx)
    je 1f
    lea MASK(%rbx), %rsi
    mov $SIG_SETMASK, %edi
    xor %edx, %edx
    call sigprocmask
1:  /* The buffer may be a local of a frame that is about to end, so it is read first. */
    push SAVED_RIP(%rbx)
    push SAVED_RSP(%rbx)
    push SAVED_RBP(%rbx)
    push %r12
    mov SAVED_RSP(%rbx), %rdi
    mov SAVED_R12(%rbx), %r12
    mov SAVED_R13(%rbx), %r13
    mov SAVED_R14(%rbx), %r14
    mov SAVED_R15(%rbx), %r15
    mov SAVED_RBX(%rbx), %rbx
    call __locals_unwind
    /* The second return is never zero: the carry is set only if the value is. */
    pop %rax
    cmp $1, %eax
    adc $0, %eax
    pop %rbp
    pop %rcx
    pop %rdx
    mov %rcx, %rsp
    jmp *%rdx
    .size siglongjmp, . - siglongjmp

    .section .note.GNU-stack, "", @progbits
