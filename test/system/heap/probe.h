/* Tries an access that may fault, and goes on either way. */
#ifndef TEST_SYSTEM_HEAP_PROBE_H
#define TEST_SYSTEM_HEAP_PROBE_H

#include <riffle/kernel.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>

static jmp_buf probe_return;
static bool probe_is_running;
static char *probe_fault_address;

static void probe_on_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (!probe_is_running) {
        (void)signal(number, SIG_DFL); /* the instruction runs again, and ends the test */
        return;
    }
    probe_fault_address = info->si_addr;
    longjmp(probe_return, 1);
}

static inline bool faults(void (*access)(char *), char *address)
{
    static bool is_installed;
    if (!is_installed) {
        struct sigaction action = {.sa_sigaction = probe_on_fault,
                                   .sa_flags = SA_SIGINFO | SA_NODEFER};
        is_installed = sigaction(SIGSEGV, &action, NULL) == 0;
    }
    probe_is_running = true;
    if (setjmp(probe_return) == 0) {
        access(address);
        probe_is_running = false;
        return false;
    }
    probe_is_running = false;
    return true;
}

static inline void read_byte(char *address)
{
    (void)*(volatile char *)address;
}

/* One instruction that writes, and leaves the byte as it was. */
static inline void write_byte(char *address)
{
    __asm__ volatile("lock orb $0, %0" : "+m"(*address) : : "cc");
}

static inline struct system_info system_now(void)
{
    struct system_info system;
    if (kernel_system_info(&system) < 0) {
        abort();
    }
    return system;
}

#endif
