/*
 * The fixed part of the program that test_every_size.py writes. It touches each end of an object,
 * just inside and just outside, and counts the faults that name the very byte.
 */
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

static jmp_buf landing;
static char *volatile faulted;
static unsigned long inside_faults;
static unsigned long outside_faults;

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    faulted = info->si_addr;
    longjmp(landing, 1);
}

static bool faults(char *byte, bool writes)
{
    faulted = NULL;
    if (setjmp(landing) == 0) {
        if (writes) {
            *(volatile char *)byte = 1;
        } else {
            (void)*(volatile char *)byte;
        }
    }
    return faulted == byte;
}

/* Reads and writes take turns at each end, as each fault costs a signal. */
__attribute__((noinline)) static void try_ends(const void *object, long size, bool is_writable)
{
    char *bytes = (char *)object;

    inside_faults += faults(bytes, is_writable) + faults(bytes + size - 1, is_writable);
    outside_faults += faults(bytes - 1, is_writable && size % 2 == 0);
    outside_faults += faults(bytes + size, is_writable && size % 2 == 1);
}

__attribute__((noinline)) static void try_varying(long size)
{
    char array[size];

    try_ends(array, size, true);
    try_ends(alloca(size), size, true);
}

static void catch_faults(void)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};

    sigaction(SIGSEGV, &action, NULL);
}

#define OBJECTS_OF(size)                                                                           \
    static char variable_##size[size];                                                             \
    static const char constant_##size[size] = {0};                                                 \
    __attribute__((noinline)) static void try_##size(void)                                         \
    {                                                                                              \
        char local[size];                                                                          \
        try_ends(local, size, true);                                                               \
        try_ends(variable_##size, size, true);                                                     \
        try_ends(constant_##size, size, false);                                                    \
        try_varying(size);                                                                         \
    }
