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

struct selectors {
    uint16_t ds, es, fs, gs;
};

static struct selectors read_selectors(void)
{
    struct selectors selectors;

    __asm__ volatile("mov %%ds, %0; mov %%es, %1; mov %%fs, %2; mov %%gs, %3"
                     : "=r"(selectors.ds), "=r"(selectors.es), "=r"(selectors.fs),
                       "=r"(selectors.gs));
    return selectors;
}

static bool all_selectors_are(uint16_t value)
{
    struct selectors found = read_selectors();

    return found.ds == value && found.es == value && found.fs == value && found.gs == value;
}

/* Returns the one that it loaded: the stack's, which is valid in any of them. */
static uint16_t load_selectors(void)
{
    uint16_t value;
    void *thread_pointer;

    __asm__ volatile("mov %%fs:0, %1; mov %%ss, %0;"
                     "mov %0, %%ds; mov %0, %%es; mov %0, %%fs; mov %0, %%gs"
                     : "=r"(value), "=r"(thread_pointer));
    kernel_upcall_register(NULL, NULL, thread_pointer); /* loading FS has cleared its base */
    return value;
}

TEST(segment_selectors_stay_with_their_process)
{
    int status;

    CHECK(all_selectors_are(0));
    if (fork() == 0) {
        uint16_t value = load_selectors();
        if (fork() == 0) {
            _exit(!all_selectors_are(value));
        }
        _exit(wait(&status) < 0 || status != 0 || !all_selectors_are(value));
    }
    CHECK(wait(&status) > 0);
    CHECK_EQUAL(status, 0);
    CHECK(all_selectors_are(0));
}

/* What fnstenv stores. */
struct x87_environment {
    uint32_t control, status, tags;
    uint32_t instruction, instruction_segment;
    uint32_t operand, operand_segment;
};

TEST(the_x87_unit_tells_nothing_of_where_another_process_used_it)
{
    static const double number = 2;
    struct x87_environment environment;

    if (fork() == 0) {
        __asm__ volatile("fldl %0; fstp %%st" : : "m"(number));
        _exit(0);
    }
    CHECK(wait(NULL) > 0);
    __asm__ volatile("fnstenv %0" : "=m"(environment));
    CHECK_EQUAL(environment.instruction, 0);
    CHECK_EQUAL(environment.operand, 0);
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

/* The kernel copies the page that this store faults on, and must do so upwards. */
TEST(the_direction_flag_stays_in_its_program)
{
    uint8_t *page =
        mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int status;

    for (unsigned byte = 0; byte < PAGE_BYTES; byte++) {
        page[byte] = (uint8_t)byte;
    }
    pid_t child = fork();
    if (child == 0) {
        __asm__ volatile("std; movb $0, (%0); cld" : : "r"(page) : "memory");
        unsigned same = 0;
        while (same < PAGE_BYTES && page[same] == (uint8_t)same) {
            same++;
        }
        _exit(same == PAGE_BYTES ? 0 : 1);
    }
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}
