/* Where a program begins: rdi points to its struct pm_startup, and rsp to argc. */
#include "interfaces/version.h"

    .section .text._start, "ax", @progbits
    .globl _start
    .type _start, @function
_start:
    xor %ebp, %ebp /* ends backtraces */
    mov %rdi, %rbx
    /* Two calls, so that no compiler can move a load of a pointer before its relocation. */
    call __relocate
    mov %rbx, %rdi
    mov %rsp, %rsi
    call __start_program
    ud2
    .size _start, . - _start

/* For exec. Its alignment keeps it out of the build ID's segment, whose readers expect one note. */
    .section .note.riffle, "a", @note
    .balign 8
    .long .Lowner_end - .Lowner, .Lversion_end - .Lversion, INTERFACE_NOTE_TYPE
.Lowner:
    .asciz INTERFACE_NOTE_OWNER
.Lowner_end:
    .balign 8
.Lversion:
    .quad INTERFACE_VERSION
.Lversion_end:

    .section .note.GNU-stack, "", @progbits
