/*
 * Paths for the engine to follow. Its input is the name of a shape, and a number.
 * After the word "lingers", it and a child never end; after "leaves", only the child stays.
 */
#include <sched.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BITS        13
#define FRESH_BYTES 0x40000
#define PAGE_BYTES  0x1000

static volatile long sink;
static jmp_buf way_out;

static __attribute__((noinline)) void count_to(long limit)
{
#pragma clang loop unroll(disable)
    for (long i = 0; i < limit; i++) {
        sink++;
    }
}

/* Three loops within each other. */
static void nested(long limit)
{
#pragma clang loop unroll(disable)
    for (long outer = 0; outer < limit; outer++) {
#pragma clang loop unroll(disable)
        for (long middle = 0; middle < limit; middle++) {
            count_to(limit);
        }
    }
}

/* The same segments, as often, whichever comes first. */
static void swapped(long is_swapped)
{
    const long limits[] = {3, 3, 5 + 2 * is_swapped, 7 - 2 * is_swapped, 3};
    static volatile size_t count = sizeof limits / sizeof limits[0];

#pragma clang loop unroll(disable)
    for (size_t i = 0; i < count; i++) {
        count_to(limits[i]);
    }
}

/* Each iteration takes a path of its own. */
static void varied(long limit)
{
    for (long i = 0; i < limit; i++) {
#pragma clang loop unroll(full)
        for (int bit = 0; bit < BITS; bit++) {
            /* A compiler might branch backward, which would part the paths. */
            __asm__ volatile("test %0, %0; jz 1f; nop; 1:" : : "r"(i >> bit & 1) : "cc");
        }
    }
}

/* Loses the CPU, by faults, by system calls and to the timer. */
static void disturbed(long limit)
{
    static volatile char fresh[FRESH_BYTES];

    for (size_t offset = 0; offset < sizeof fresh; offset += PAGE_BYTES) {
        fresh[offset] = 1;
        sched_yield();
    }
    count_to(limit);
}

static __attribute__((noinline)) void recursive(long depth)
{
    if (depth > 0) {
        recursive(depth - 1);
    }
    sink++;
}

static __attribute__((noinline)) void leave(void)
{
    longjmp(way_out, 1);
}

/* Much of the C library, with its jump tables, pointers to functions and tail calls. */
static void library(long number)
{
    char words[3][BUFSIZ];

    for (int i = 0; i < 3; i++) {
        snprintf(words[i], sizeof words[i], "%lx %5s %g", number >> i, "text", 1.0 / (i + 1));
    }
    qsort(words, 3, sizeof words[0], (int (*)(const void *, const void *))strcmp);
    if (setjmp(way_out) == 0) {
        leave();
    }
}

static void stuck(long seconds)
{
    sleep((unsigned)seconds);
}

static void crash(long status)
{
    _exit((int)status);
}

static __attribute__((noinline)) void region(void (*shape)(long), long number)
{
    shape(number);
    sink++;
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*shape)(long);
    } shapes[] = {{"nested", nested},       {"swapped", swapped}, {"varied", varied},
                  {"disturbed", disturbed}, {"library", library}, {"recursive", recursive},
                  {"stuck", stuck},         {"crash", crash}};
    char line[BUFSIZ] = "";

    fgets(line, sizeof line, stdin);
    for (size_t i = 0; i < sizeof shapes / sizeof shapes[0]; i++) {
        size_t length = strlen(shapes[i].name);
        if (strncmp(line, shapes[i].name, length) == 0) {
            /* An argument overrides the verifier's number, as an attacker would. */
            region(shapes[i].shape, strtol(count > 1 ? arguments[1] : line + length, NULL, 0));
        }
    }
    if (strstr(line, "lingers") != NULL) {
        fork();
        pause();
    }
    if (strstr(line, "leaves") != NULL && fork() == 0) {
        pause();
    }
    return EXIT_SUCCESS;
}
