/* Legal programs that use their stacks in unusual ways raise no false alarm, and leak nothing. */
#include <pthread.h>
#include <riffle/kernel.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "test/check.h"

#define STACK_BYTES 0x10000
#define ROUNDS      100

static void *volatile escaped;
static jmp_buf home;
static jmp_buf away[2];

static __attribute__((noinline)) void fill(char *bytes, size_t size, int value)
{
    escaped = bytes;
    memset(escaped, value, size);
}

static __attribute__((noinline)) long descend(int depth)
{
    int local = depth;
    escaped = &local;
    long below = depth == 0 ? 0 : descend(depth - 1);
    escaped = NULL;
    return below + *(volatile int *)&local;
}

TEST(a_hundred_thousand_frames_each_have_a_local)
{
    CHECK_EQUAL(descend(100000), 100000L * 100001 / 2);
}

TEST(a_local_may_take_most_of_the_stack)
{
    char huge[7 << 20];
    fill(huge, sizeof huge, 1);
    CHECK_EQUAL(huge[sizeof huge - 1], 1);
}

/* Each waits with a live local while the other makes and ends its own. */
static __attribute__((noinline)) void take_turn(int who)
{
    char own[100];
    fill(own, sizeof own, who);
    if (setjmp(away[who]) == 0) {
        longjmp(home, 1);
    }
    escaped = own;
    CHECK_EQUAL(((volatile char *)escaped)[sizeof own - 1], who);
}

static _Noreturn void be_coroutine(int who)
{
    for (;;) {
        take_turn(who);
    }
}

static void schedule(void)
{
    for (volatile int round = 0; round < ROUNDS; round++) {
        if (setjmp(home) == 0) {
            longjmp(away[round % 2], 1);
        }
    }
}

static void start_on(char *stack, int who)
{
    if (setjmp(home) == 0) {
        __asm__ volatile("mov %0, %%rsp; call *%1"
                         :
                         : "r"(stack + STACK_BYTES), "r"(be_coroutine), "D"(who)
                         : "memory");
    }
}

TEST(coroutines_on_the_heap_and_in_a_local)
{
    _Alignas(16) char stack[STACK_BYTES];
    char *other = malloc(STACK_BYTES);
    start_on(stack, 0);
    start_on(other, 1);
    schedule();
    free(other);
}

static __attribute__((noinline)) void start_lower(size_t distance, int who)
{
    char spacer[distance];
    escaped = spacer;
    be_coroutine(who);
}

TEST(coroutines_lower_down_the_same_stack)
{
    for (volatile int who = 0; who < 2; who++) {
        if (setjmp(home) == 0) {
            start_lower((size_t)(2 - who) * STACK_BYTES, who);
        }
    }
    schedule();
}

static volatile int starting;

static void start_in_handler(int number)
{
    (void)number;
    int who = starting;
    if (setjmp(away[who]) != 0) {
        be_coroutine(who);
    }
}

TEST(coroutines_on_signal_stacks)
{
    static char stacks[2][STACK_BYTES];
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = start_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    for (; starting < 2; starting++) {
        CHECK_EQUAL(
            sigaltstack(&(stack_t){.ss_sp = stacks[starting], .ss_size = STACK_BYTES}, NULL), 0);
        raise(SIGUSR1);
        if (setjmp(home) == 0) {
            longjmp(away[starting], 1);
        }
    }
    schedule();
}

TEST(a_local_can_be_locked_and_protected)
{
    _Alignas(PAGE_BYTES) char pages[2 * PAGE_BYTES];
    CHECK_EQUAL(mlock(pages + 1, 10), 0);
    CHECK_EQUAL(mprotect(pages, PAGE_BYTES, PROT_READ), 0);
    CHECK_FAILS(getentropy(pages, 1), EFAULT);
    CHECK_EQUAL(mprotect(pages, PAGE_BYTES, PROT_READ | PROT_WRITE), 0);
    fill(pages, sizeof pages, 1);
    CHECK_EQUAL(mlockall(MCL_CURRENT), 0);
}

TEST(a_global_can_be_made_code)
{
    static _Alignas(PAGE_BYTES) unsigned char code[] = {0xb8, 7, 0, 0, 0, 0xc3}; /* returns 7 */
    static _Alignas(PAGE_BYTES) char next_page[1];
    escaped = next_page;
    CHECK_EQUAL(mprotect(code, sizeof code, PROT_READ | PROT_EXEC), 0);
    CHECK_EQUAL(((int (*)(void))code)(), 7);
    CHECK_EQUAL(mprotect(code, sizeof code, PROT_READ | PROT_WRITE), 0);
}

static void *use_both_stacks(void *unused)
{
    char local[STACK_BYTES];
    fill(local, sizeof local, 1);
    CHECK_EQUAL(sigaltstack(&(stack_t){.ss_sp = local, .ss_size = sizeof local}, NULL), 0);
    return unused;
}

/* Each would have its own addresses for locals, if those of the last had stayed mapped. */
TEST(a_thread_takes_its_locals_with_it)
{
    static struct page_view view;
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, use_both_stacks, NULL), 0);
    CHECK_EQUAL(pthread_join(thread, NULL), 0);
    uintptr_t page = (uintptr_t)escaped & ~(PAGE_BYTES - 1);
    CHECK(is_in_locals(page));
    CHECK_EQUAL(kernel_page_inspect(SPACE_NONE, page, &view), -ENOENT);
}

TEST(nothing_else_is_mapped_among_the_locals)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    uintptr_t other_region =
        ((uintptr_t)__builtin_frame_address(0) ^ STACK_REGION_BYTES) & ~(PAGE_BYTES - 1);
    CHECK_FAILS(mmap((void *)LOCALS_START, PAGE_BYTES, PROT_READ, flags, -1, 0), EINVAL);
    CHECK_FAILS(mmap((void *)other_region, PAGE_BYTES, PROT_READ, flags, -1, 0), EINVAL);
    CHECK_FAILS(munmap((void *)LOCALS_START, PAGE_BYTES), EINVAL);
}

/* Writing a byte to a pipe tells whether it may be touched, with no signal. */
static bool is_reachable(const void *byte)
{
    static int ends[2];
    if (ends[1] == 0) {
        CHECK_EQUAL(pipe(ends), 0);
    }
    return write(ends[1], byte, 1) == 1;
}

TEST(no_instruction_revives_or_widens_a_heap_object)
{
    struct system_info system;
    kernel_system_info(&system);
    char *live = aligned_alloc(LINE_BYTES, LINE_BYTES);
    char *volatile dead = aligned_alloc(LINE_BYTES, LINE_BYTES);
    free(dead);
    if (system.options.heap == HEAP_BOUNDS) {
        /* NOLINTBEGIN(clang-analyzer-unix.Malloc): that is what is being tried */
        lines_open((uintptr_t)dead, LINE_BYTES, 1);
        lines_open((uintptr_t)live, LINE_BYTES + 1, 1);
        CHECK(!is_reachable(dead) && !is_reachable(live + LINE_BYTES));
        /* NOLINTEND(clang-analyzer-unix.Malloc) */
    }
    lines_close((uintptr_t)live, LINE_BYTES);
    CHECK(is_reachable(live));
    free(live);
}
