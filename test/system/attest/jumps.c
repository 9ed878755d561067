/*
 * Jumps between functions, which lead forward in one layout of an --asr program and backward in
 * another. It reads a count of rounds. With an argument, it first changes a constant in its code.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define PAGE_BYTES 4096

static volatile long sink;

/* It has a page to itself, as nothing there can be executed while it is changed. */
int one(void);
extern unsigned char the_constant[];
__asm__(".pushsection .text.one, \"ax\"\n"
        ".balign 4096\n"
        ".globl one, the_constant\n"
        ".type one, @function\n"
        "one: movl $1, %eax; ret\n"
        ".size one, . - one\n"
        ".set the_constant, one + 1\n"
        ".balign 4096, 0xcc\n"
        ".popsection");

/* A conditional tail call, as -Os makes them. */
void ping(long rounds);
__asm__(".pushsection .text.ping, \"ax\"\n"
        ".globl ping\n"
        ".type ping, @function\n"
        "ping: testq %rdi, %rdi; jnz pong; ret\n"
        ".size ping, . - ping\n"
        ".section .text.pong, \"ax\"\n"
        ".type pong, @function\n"
        "pong: decq %rdi; jmp ping\n"
        ".size pong, . - pong\n"
        ".popsection");

static void down(long rounds);
static void (*volatile onward)(long) = down;

static __attribute__((noinline)) void up(long rounds)
{
    sink++;
    __attribute__((musttail)) return onward(rounds);
}

static __attribute__((noinline)) void down(long rounds)
{
    if (rounds > 0) {
        __attribute__((musttail)) return up(rounds - 1);
    }
}

static __attribute__((noinline)) void region(long rounds)
{
    ping(rounds);
    down(rounds);
#pragma clang loop unroll(disable)
    for (long i = 0; i < rounds; i++) {
        __asm__ volatile(".nops 200"); /* too far for a short branch back */
        sink += one();
    }
}

int main(int count, char **)
{
    char line[BUFSIZ] = "";

    if (count > 1) {
        mprotect(the_constant - 1, PAGE_BYTES, PROT_READ | PROT_WRITE);
        the_constant[0]++;
        mprotect(the_constant - 1, PAGE_BYTES, PROT_READ | PROT_EXEC);
    }
    fgets(line, sizeof line, stdin);
    region(strtol(line, NULL, 0));
    printf("%ld\n", sink);
    return EXIT_SUCCESS;
}
