/* The interface version, without which exec refuses a program. */
#include "interfaces/version.h"

/* Only a name to ask the linker for. As an address, it would mislead debuggers. */
    .globl __interface_note
    .hidden __interface_note
    .set __interface_note, 0

/* Its alignment keeps it out of the build ID's segment, whose readers expect one note. */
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
