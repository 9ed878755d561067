/* Preemption, and what must survive it. */
#include "test/check.h"
#include <fenv.h>
#include <riffle/kernel.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define TURNS 6

/* Neither side makes a call while it waits, so only the timer can let the other one run. */
static bool take_turns(volatile int *turn, int first, uint64_t pattern, int rounding)
{
    uint64_t kept;

    fesetround(rounding);
    __asm__ volatile("movq %0, %%xmm13" : : "r"(pattern) : "xmm13");
    for (int mine = first; mine < TURNS; mine += 2) {
        while (*turn != mine) {
        }
        *turn = mine + 1;
    }
    __asm__ volatile("movq %%xmm13, %0" : "=r"(kept));
    return kept == pattern && fegetround() == rounding;
}

TEST(busy_programs_share_the_cpu_and_keep_their_own_fpu_state)
{
    int *turn = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    int status;

    if (child == 0) {
        _exit(take_turns(turn, 1, 0x1111, FE_UPWARD) ? 0 : 1);
    }
    CHECK(take_turns(turn, 0, 0x2222, FE_DOWNWARD));
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}

TEST(a_program_that_only_makes_calls_lets_others_run)
{
    pid_t child = fork();

    while (child == 0) { /* NOLINT(bugprone-infinite-loop): until it is killed */
        (void)getppid();
    }
    for (int i = 0; i < TURNS; i++) {
        CHECK_EQUAL(usleep(1000), 0);
    }
    CHECK_EQUAL(kill(child, SIGKILL), 0);
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
}

TEST(random_bytes_differ_between_parent_and_child)
{
    uint64_t *drawn =
        mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();

    CHECK_EQUAL(kernel_random(&drawn[child == 0], sizeof *drawn), 0);
    if (child == 0) {
        _exit(0);
    }
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
    CHECK(drawn[0] != 0 && drawn[1] != 0 && drawn[0] != drawn[1]);
}
