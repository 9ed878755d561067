/* The interface version, without which exec refuses a program. */
#include "interfaces/version.h"

/* Only a name to ask the linker for. As an address, it would mislead debuggers. */
    .globl __interface_note
    .hidden __interface_note
    .set __interface_note, 0

/* Its alignment keeps it out of the build ID's segment, whose readers expect one note. */
.macro note type, value
    .balign 8
    .long 2f - 1f, 4f - 3f, \type
1:  .asciz INTERFACE_NOTE_OWNER
2:  .balign 8
3:  .quad \value
4:
.endm

    .section .note.riffle, "a", @note
    note INTERFACE_NOTE_TYPE, INTERFACE_VERSION

/* bounded.ld defines these. They are zero in a program that is linked without it. */
    .weak __globals_address, __globals_size
    .hidden __globals_address, __globals_size

    .section .note.riffle.globals, "a", @note
    note GLOBALS_ADDRESS_NOTE_TYPE, __globals_address
    note GLOBALS_SIZE_NOTE_TYPE, __globals_size

    .section .note.GNU-stack, "", @progbits
