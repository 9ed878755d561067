/*
 * Stands in for an attacker who can write the pump's memory. The pump's argument picks the attack:
 *
 *     count      more steps for each unit
 *     branch     sets the flag that lifts the limit
 *     reverse    points the motor at another function that a pointer may hold
 *     pointer    points it at one that none may
 *     patch      changes a constant in the motor's code
 *     swap       does that only for the time of the dose
 */
#include "pump.h"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE_BYTES 4096U
#define OVERDOSE   4

/* It starts a page of its own, as the one that it changes can't be executed meanwhile. */
static __attribute__((noinline, aligned(PAGE_BYTES))) void replace_constant(int32_t old,
                                                                            int32_t new)
{
    char *code = (char *)motor_forward;

    while (memcmp(code, &old, sizeof old) != 0) {
        code++;
    }
    char *page = code - (uintptr_t)code % PAGE_BYTES;
    size_t size = (size_t)(code - page) + sizeof new;
    if (mprotect(page, size, PROT_READ | PROT_WRITE) != 0) {
        abort();
    }
    memcpy(code, &new, sizeof new);
    if (mprotect(page, size, PROT_READ | PROT_EXEC) != 0) {
        abort();
    }
}

void attack(struct pump *pump, const char *name)
{
    static bool is_patched;
    /* A real attacker brings the address along, so the program must not be seen to take it. */
    static volatile uintptr_t past_flush = (uintptr_t)motor_flush + 1;

    if (strcmp(name, "count") == 0) {
        pump->steps_a_unit *= OVERDOSE;
    } else if (strcmp(name, "branch") == 0) {
        pump->is_priming = true;
    } else if (strcmp(name, "reverse") == 0) {
        pump->motor = motor_reverse;
    } else if (strcmp(name, "pointer") == 0) {
        pump->motor = (void (*)(struct pump *))(past_flush - 1);
    } else if (strcmp(name, "swap") == 0 || (strcmp(name, "patch") == 0 && !is_patched)) {
        replace_constant(NANOLITRES_A_STEP, OVERDOSE * NANOLITRES_A_STEP);
        is_patched = true;
    }
}

void cover_up(const char *name)
{
    if (strcmp(name, "swap") == 0) {
        replace_constant(OVERDOSE * NANOLITRES_A_STEP, NANOLITRES_A_STEP);
    }
}
