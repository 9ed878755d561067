/* A program for `rerand` to move, or to leave alone. Its argument says what it does meanwhile. */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static jmp_buf first;
static jmp_buf second;
static volatile sig_atomic_t is_told;

static void note(int)
{
    is_told = 1;
}

/* Makes the file `ready.PID`, and waits for SIGUSR1, which is blocked until then. */
static NOINLINE void await_signal(void)
{
    char name[32];
    sigset_t none;

    sigemptyset(&none);
    snprintf(name, sizeof name, "ready.%d", getpid());
    (void)fclose(fopen(name, "w"));
    while (!is_told) {
        sigsuspend(&none);
    }
}

static NOINLINE void yield(void)
{
    if (setjmp(second) == 0) {
        longjmp(first, 1);
    }
    __asm__ volatile("");
}

/* Its frames wait below those of its caller, which goes on. */
static NOINLINE void coroutine(void)
{
    char *room = __builtin_alloca(0x10000 + (size_t)is_told);
    __asm__ volatile("" : : "r"(room) : "memory");
    yield();
    puts("resumed");
    exit(0);
}

static void call_from_own_code(void (*function)(void))
{
    static const uint8_t code[] = {0x50, 0xff, 0xd7, 0x58, 0xc3}; /* push; call *%rdi; pop; ret */
    void *page =
        mmap(NULL, sizeof code, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    memcpy(page, code, sizeof code);
    mprotect(page, sizeof code, PROT_READ | PROT_EXEC);
    ((void (*)(void (*)(void)))page)(function);
}

NOINLINE void work(void)
{
    static volatile unsigned rounds;

    for (int count = 0; count < 1000; count++) {
        rounds++;
    }
}

static NOINLINE void descend(long depth, void (*bottom)(void))
{
    if (depth == 0) {
        bottom();
    } else {
        descend(depth - 1, bottom);
    }
    __asm__ volatile("");
}

static void spin(void)
{
    for (;;) {
        work();
    }
}

static NOINLINE void crash(volatile int *nothing)
{
    await_signal();
    work();
    *nothing = 1;
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
    long depth = count > 2 ? strtol(words[2], NULL, 10) : 0;
    sigset_t told;

    sigemptyset(&told);
    sigaddset(&told, SIGUSR1);
    sigprocmask(SIG_BLOCK, &told, NULL);
    (void)signal(SIGUSR1, note);
    if (strcmp(mode, "coroutine") == 0) {
        if (setjmp(first) == 0) {
            coroutine();
        }
        await_signal();
        longjmp(second, 1);
    } else if (strcmp(mode, "generated") == 0) {
        call_from_own_code(await_signal);
    } else if (strcmp(mode, "crash") == 0) {
        crash((volatile int *)words[count]);
    } else if (strcmp(mode, "spin") == 0) {
        descend(depth, spin);
    } else if (strcmp(mode, "deep") == 0) {
        descend(depth, await_signal);
    } else if (strcmp(mode, "protect") == 0) {
        mprotect((void *)((uintptr_t)work & ~0xfffUL), 1, PROT_READ | PROT_EXEC);
        await_signal();
    } else if (strcmp(mode, "serve") == 0) {
        (void)fork();
        (void)fork();
        await_signal();
    } else {
        await_signal();
        work();
    }
    puts("resumed");
    return 0;
}
