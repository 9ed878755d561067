/* The interface version, without which exec refuses a program. */
#include "interfaces/version.h"

/* Its alignment keeps it out of the build ID's segment, whose readers expect one note. */
    .section .note.riffle, "a", @note
    .balign 8
    .globl __interface_note
    .hidden __interface_note
__interface_note:
    .long .Lowner_end - .Lowner, .Lversion_end - .Lversion, INTERFACE_NOTE_TYPE
.Lowner:
    .asciz INTERFACE_NOTE_OWNER
.Lowner_end:
    .balign 8
.Lversion:
    .quad INTERFACE_VERSION
.Lversion_end:

    .section .note.GNU-stack, "", @progbits
