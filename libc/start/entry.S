/* Where a program begins: rdi points to its struct pm_startup, and rsp to argc. */

    .globl __interface_note /* has the linker take it from the library */

    .section .text._start, "ax", @progbits
    .globl _start
    .type _start, @function
_start:
    .cfi_startproc
    .cfi_undefined %rip
    test %rdi, %rdi /* Linux clears it */
    jz __on_linux
    xor %ebp, %ebp /* ends backtraces */
    mov %rdi, %rbx
#ifdef RIFFLE_SHADOW_STACK
    call __shadow_enable
    mov %rbx, %rdi
#endif
    /* Two calls, so that no compiler can move a load of a pointer before its relocation. */
    call __relocate
    mov %rbx, %rdi
    mov %rsp, %rsi
    call __run_program
    ud2
    .cfi_endproc
    .size _start, . - _start

    .section .note.GNU-stack, "", @progbits
