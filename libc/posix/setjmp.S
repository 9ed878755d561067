/*
 * Non-local jumps, over the struct in <setjmp.h>. Every form notes whether it saved the signal
 * mask, so any of the jumps may follow any of the saves.
 *
 * Code that can move calls __setjmp_in instead, with a row of a code table that has the address of
 * the calling function. The buffer then holds that row, and the distance from the function. Where
 * an address of code is in a register there is no unwind table, so that no move happens there.
 *
 * With a shadow stack, the rest of HAS_MASK seals where the buffer leads. A copy stays valid.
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
#define DISTANCE  68 /* the other half of that word */
#define MASK      72

#define IS_ROW_BIT         63 /* of SAVED_RIP */
#define PM_SWITCHES_STACKS 1

#define SIG_SETMASK 2

.macro entry name
    .globl \name
    .hidden \name
    .type \name, @function
\name:
.endm

/* Leaves an even eax, and changes rdx. The key is in the shadow of __jump_key. */
.macro seal_of place, stack, distance
#ifdef RIFFLE_SHADOW_STACK
    mov %gs:__jump_key(%rip), %rax
    xor \place, %rax
    mov %gs:__jump_key + 8(%rip), %rdx
    xor \stack, %rdx
    mul %rdx
    xor %rdx, %rax
    mov \distance, %edx
    xor %gs:__jump_key + 16(%rip), %rdx
    mul %rdx
    xor %edx, %eax
    and $-2, %eax
#else
    xor %eax, %eax
#endif
.endm

    .section .text.setjmp, "ax", @progbits
entry setjmp
entry _setjmp
    xor %esi, %esi
entry sigsetjmp
    mov (%rsp), %rax
    mov %rax, SAVED_RIP(%rdi)
    jmp 2f
entry __setjmp_in
    mov (%rsp), %rax
    sub (%rdx), %rax
    .cfi_startproc
    mov %eax, DISTANCE(%rdi)
    bts $IS_ROW_BIT, %rdx
    mov %rdx, SAVED_RIP(%rdi)
2:
    mov %rbx, SAVED_RBX(%rdi)
    mov %rbp, SAVED_RBP(%rdi)
    mov %r12, SAVED_R12(%rdi)
    mov %r13, SAVED_R13(%rdi)
    mov %r14, SAVED_R14(%rdi)
    mov %r15, SAVED_R15(%rdi)
    lea 8(%rsp), %rax
    mov %rax, SAVED_RSP(%rdi)
    seal_of SAVED_RIP(%rdi), SAVED_RSP(%rdi), DISTANCE(%rdi)
    mov %eax, HAS_MASK(%rdi)
    mov %esi, %eax
    test %eax, %eax
    jnz 1f
    ret
1:  /* With no new mask, sigprocmask only reads the old one, and returns the zero that we owe. */
    incl HAS_MASK(%rdi)
    lea MASK(%rdi), %rdx
    xor %esi, %esi
    mov $SIG_SETMASK, %edi
    jmp sigprocmask
    .cfi_endproc
    .size sigsetjmp, . - sigsetjmp

    .section .text.longjmp, "ax", @progbits
entry longjmp
entry _longjmp
entry siglongjmp
    .cfi_startproc
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdi, %rbx
    mov %esi, %r12d
    testb $1, HAS_MASK(%rbx)
    je 1f
    lea MASK(%rbx), %rsi
    mov $SIG_SETMASK, %edi
    xor %edx, %edx
    call sigprocmask
1:  /* The buffer may be a local of a frame that is about to end, so it is read first. */
    mov DISTANCE(%rbx), %eax
    push %rax
    push %rax /* keeps the stack aligned */
    push SAVED_RIP(%rbx)
    push SAVED_RSP(%rbx)
    push SAVED_RBP(%rbx)
    push %r12
#ifdef RIFFLE_SHADOW_STACK
    seal_of 24(%rsp), 16(%rsp), 32(%rsp)
    xor HAS_MASK(%rbx), %eax
    shr %eax
    jz 1f
    call __cfi_bad_jump
1:
#endif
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
    .cfi_endproc
    pop %rbp
    pop %rcx
    pop %rdx
    btr $IS_ROW_BIT, %rdx
    jnc 2f
    mov (%rdx), %rdx
    add (%rsp), %rdx
2:  mov %rcx, %rsp
    jmp *%rdx
    .size siglongjmp, . - siglongjmp

/* For a longjmp that directly follows a setjmp. If it leaves that function, the function waits. */
    .section .text.__longjmp_away, "ax", @progbits
entry __longjmp_away
    cmp %rbp, SAVED_RBP(%rdi)
    je longjmp
    push %rdi
    push %rsi
    push %rsi /* keeps the stack aligned */
    mov $PM_SWITCHES_STACKS, %edi
    call __move_refuse
    pop %rsi
    pop %rsi
    pop %rdi
    jmp longjmp
    .size __longjmp_away, . - __longjmp_away

    .section .note.GNU-stack, "", @progbits
