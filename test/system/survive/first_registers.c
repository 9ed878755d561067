/* Linked with `-e capture`, it prints the names of the registers that exec left anything in. */
#include <riffle/abi.h>
#include <stddef.h>
#include <stdio.h>

#define FXSAVE_BYTES     512
#define FIRST_DATA_BYTE  32 /* of the x87 registers, which the XMM registers follow */
#define END_OF_DATA_BYTE 416

static const char *const names[] = {"rax", "rbx", "rcx", "rdx", "rsi", "rbp", "r8",
                                    "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
uint64_t general[sizeof names / sizeof names[0]];
_Alignas(16) uint8_t floating[FXSAVE_BYTES];

__asm__(".globl capture\n"
        "capture:\n"
        ".set place, 0\n"
        ".irp name, rax, rbx, rcx, rdx, rsi, rbp, r8, r9, r10, r11, r12, r13, r14, r15\n"
        "mov %\\name, general + place(%rip)\n"
        ".set place, place + 8\n"
        ".endr\n"
        "fxsave floating(%rip)\n"
        "jmp _start\n");

int main(void)
{
    for (size_t index = 0; index < sizeof names / sizeof names[0]; index++) {
        if (general[index] != 0) {
            printf("%s %#lx\n", names[index], general[index]);
        }
    }
    for (size_t index = FIRST_DATA_BYTE; index < END_OF_DATA_BYTE; index++) {
        if (floating[index] != 0) {
            printf("byte %zu of the FPU's state\n", index);
        }
    }
    return floating[0] == 0; /* the control word, if it was entered at `capture` */
}
