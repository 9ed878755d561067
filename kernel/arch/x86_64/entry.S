/*
 * Every way into and out of the kernel. This code is copied to the entry area and runs there, so it
 * refers to nothing but that area. Under a user root no register holds an address in the kernel,
 * and under either root no word of the area does.
 *
 * The base of GS leads from a stack to its shadow, so it is swapped on each way in and out.
 */
#include "kernel/arch/x86_64/entry_area.h"

#define AREA(offset) .Lcode + (offset)(%rip)

/* In a struct registers. */
#define SAVED_RCX    104
#define SAVED_R11    112
#define SAVED_RIP    120
#define SAVED_RFLAGS 128
#define SAVED_RSP    136
#define SAVED_BYTES  144

/* On the stack of a trap, above its vector. */
#define TRAP_ERROR  8
#define TRAP_RIP    16
#define TRAP_CS     24
#define TRAP_RFLAGS 32
#define TRAP_RSP    40
#define TRAP_WORDS  7

#define FRAME_WORDS        5 /* what iretq pops */
#define RETURN_FRAME       (ENTRY_TRAP_STACK - 8 * FRAME_WORDS)
#define RFLAGS_CLEAR       2
#define RFLAGS_TRAP_RESUME 0x10100
#define HAS_ERROR_CODE     0x60227d00 /* a bit a vector */

.macro load_root word, scratch
    mov AREA(\word), \scratch
    test \scratch, \scratch
    jz .Lloaded\@
    mov \scratch, %cr3
.Lloaded\@:
.endm

.macro push_message
    .irp register, rbp, rbx, r15, r14, r13, r12, r9, r8, r10, rdx, rsi, rdi
    push %\register
    .endr
.endm

.macro pop_message_and_rax
    .irp register, rdi, rsi, rdx, r10, r8, r9, r12, r13, r14, r15, rbx, rbp, rax
    pop %\register
    .endr
.endm

.macro call_kernel handler
    mov %dr0, %rsp
    xor %ebp, %ebp
    mov %dr1, %rax
    call *\handler(%rax)
.endm

.macro point_at_registers
    mov %dr0, %rsp
    mov ANCHOR_REGISTERS(%rsp), %rsp
.endm

    .section .rodata.entry_code, "a", @progbits
    .globl entry_code, entry_syscall, entry_exit, entry_code_end
    .hidden entry_code, entry_syscall, entry_exit, entry_code_end
    .balign VECTOR_STUB_BYTES
entry_code:
.Lcode:

    .set vector, 0
    .rept VECTOR_COUNT
    .if vector == VECTOR_NMI
    jmp .Lnmi
    .else
    .if ((HAS_ERROR_CODE >> vector) & 1) == 0
    push $0
    .endif
    push $vector
    .if vector == VECTOR_DEBUG
    jmp .Ldebug
    .elseif vector == VECTOR_DOUBLE_FAULT || vector == VECTOR_MACHINE_CHECK
    jmp .Lfatal
    .else
    jmp .Ltrap
    .endif
    .endif
    .balign VECTOR_STUB_BYTES, 0xcc
    .set vector, vector + 1
    .endr

entry_syscall:
    swapgs
    mov %rsp, AREA(ENTRY_USER_STACK)
    load_root ENTRY_KERNEL_ROOT, %rsp
    point_at_registers
    push AREA(ENTRY_USER_STACK)
    push %r11
    push %rcx
    push %r11
    push %rcx
    push %rax
    push_message
    call_kernel HANDLER_CALL

/*
 * The kernel has chosen a process: rax and rdx are a struct entry_departure, and rsp is DR0.
 * `sysret` will do if it would leave rcx and r11 as they are.
 */
entry_exit:
.Lexit:
    swapgs
    mov %rax, ANCHOR_REGISTERS(%rsp)
    mov %rdx, AREA(ENTRY_USER_ROOT)
    lea -SAVED_BYTES(%rax), %rsp
    mov SAVED_RIP(%rsp), %rcx
    mov SAVED_RFLAGS(%rsp), %r11
    mov SAVED_RSP(%rsp), %rax
    cmp SAVED_RCX(%rsp), %rcx
    jne .Lexit_by_iret
    cmp SAVED_R11(%rsp), %r11
    jne .Lexit_by_iret
    test $RFLAGS_TRAP_RESUME, %r11d
    jnz .Lexit_by_iret
    mov %rax, AREA(ENTRY_USER_STACK)
    pop_message_and_rax
    load_root ENTRY_USER_ROOT, %rsp
    mov AREA(ENTRY_USER_STACK), %rsp
    sysretq

.Lexit_by_iret:
    mov %rcx, AREA(RETURN_FRAME)
    movq $SELECTOR_USER_CODE, AREA(RETURN_FRAME + 8)
    mov %r11, AREA(RETURN_FRAME + 16)
    mov %rax, AREA(RETURN_FRAME + 24)
    movq $SELECTOR_USER_DATA, AREA(RETURN_FRAME + 32)
    pop_message_and_rax
    pop %rcx
    pop %r11
    load_root ENTRY_USER_ROOT, %rsp
    lea AREA(RETURN_FRAME), %rsp
    iretq

/*
 * An NMI is counted and dismissed under whichever root it found. It saves no register, so it can't
 * spill the page tables' secret. Its frame says where the kernel was, so under a root that maps the
 * anchor it moves there, and is wiped from the area.
 */
.Lnmi:
    incq AREA(ENTRY_NMI_COUNT)
    cmpq $0, AREA(ENTRY_KERNEL_ROOT)
    je 1f
    mov %cr3, %rsp
    xor AREA(ENTRY_KERNEL_ROOT), %rsp
    shl $1, %rsp /* CR3 reads back without its top bit */
    lea AREA(ENTRY_NMI_STACK - 8 * FRAME_WORDS), %rsp
    jnz 2f
1:  mov %dr0, %rsp
    add $ANCHOR_NMI_STACK, %rsp
    .set word, 1
    .rept FRAME_WORDS
    push AREA(ENTRY_NMI_STACK - 8 * word)
    movq $0, AREA(ENTRY_NMI_STACK - 8 * word)
    .set word, word + 1
    .endr
2:  iretq

/*
 * Single-stepping over `mov %ss` and then `syscall` traps in the entry code, which is why this has
 * a stack of its own. A trap from user mode moves to the ordinary stack, which both roots share.
 */
.Ldebug:
    testb $3, TRAP_CS(%rsp)
    jnz 1f
    add $TRAP_RIP, %rsp
    iretq
1:  .set word, 0
    .rept TRAP_WORDS
    pop AREA(ENTRY_TRAP_STACK - 8 * (TRAP_WORDS - word))
    .set word, word + 1
    .endr
    lea AREA(ENTRY_TRAP_STACK - 8 * TRAP_WORDS), %rsp

.Ltrap:
    push $RFLAGS_CLEAR
    popfq
    testb $3, TRAP_CS(%rsp)
    jz .Ltrap_in_kernel
    swapgs
    push %rax
    load_root ENTRY_KERNEL_ROOT, %rax
    lea 8(%rsp), %rax
    point_at_registers
    push TRAP_RSP(%rax)
    push TRAP_RFLAGS(%rax)
    push TRAP_RIP(%rax)
    push %r11
    push %rcx
    push -8(%rax)
    push_message
.Lhandle_trap:
    mov (%rax), %rdi
    mov TRAP_ERROR(%rax), %rsi
    call_kernel HANDLER_TRAP
    jmp .Lexit

/*
 * An interrupt has ended the idle loop, or the mover's turn. The mover's registers may hold secrets,
 * so they stay on its own stack. Any other trap is fatal.
 */
.Ltrap_in_kernel:
    cmpq $VECTOR_FIRST_IRQ, (%rsp)
    jb .Lexception_in_kernel
    .irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
    push %\register
    xor %\register, %\register
    .endr
    mov %dr2, %rax
    shld $32, %rax, %rdx
    mov $MSR_GS_BASE, %ecx
    wrmsr
    xor %edx, %edx
    lea 15 * 8(%rsp), %rax
    mov %rsp, TRAP_ERROR(%rax)
    jmp .Lhandle_trap

.Lexception_in_kernel:
    xor %r11d, %r11d
    mov (%rsp), %rdi
    mov TRAP_RIP(%rsp), %rsi
    mov %dr1, %rax
    call *HANDLER_FATAL(%rax)

/* GS may be anybody's. With a base of zero a stack is its own shadow, which will do for a panic. */
.Lfatal:
    xor %r11d, %r11d
    mov $MSR_GS_BASE, %ecx
    xor %eax, %eax
    xor %edx, %edx
    wrmsr
    mov (%rsp), %rdi
    mov TRAP_RIP(%rsp), %rsi
    load_root ENTRY_KERNEL_ROOT, %rax
    call_kernel HANDLER_FATAL
entry_code_end:

    .section .note.GNU-stack, "", @progbits
