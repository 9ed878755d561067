/* The instructions that probe.c expects to fault. It relies on their order, and on no stack frame. */
#define FUNCTION(name) .globl name; .hidden name; .type name, @function; name:
#define END(name)      .size name, . - name

    .section .text.probe_access, "ax", @progbits

FUNCTION(__probe_read)
    .cfi_startproc
    cmpb $0, (%rdi)
    cmpb $0, (%rsi)
    xor %eax, %eax
    ret
END(__probe_read)

/* Each is one instruction, so another process's store to a shared page can't get lost. */
FUNCTION(__probe_write)
    orb $0, (%rdi)
    orb $0, (%rsi)
    xor %eax, %eax
    ret
END(__probe_write)

FUNCTION(__probe_length)
    xor %eax, %eax
1:  cmpb $0, (%rdi, %rax)
    je 2f
    inc %rax
    cmp %rsi, %rax
    jb 1b
2:  ret
END(__probe_length)

FUNCTION(__probe_return)
    ret
    .cfi_endproc
END(__probe_return)

/* A struct probe_places, which a move keeps true. */
    .section .data.rel.ro.riffle.code.probe, "aw", @progbits
    .balign 8
    .globl __probe_places
    .hidden __probe_places
__probe_places:
    .quad __probe_read, __probe_length, __probe_return

    .section .note.GNU-stack, "", @progbits
