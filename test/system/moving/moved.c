/* Each test holds addresses of its code in another way while it is moved. It needs --asr. */
#include "moves.h"

#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>

#define DEPTH   20000 /* about what the stack holds, without optimization */
#define THREADS 6
#define ROUNDS  1000

static bool is_mapped(uintptr_t address)
{
    return msync((void *)(address & ~0xfffUL), 1, MS_ASYNC) == 0;
}

TEST(the_old_code_is_gone)
{
    for (int count = 0; count < 3; count++) {
        uintptr_t old = landmark();
        intptr_t distance = (intptr_t)(here() - old);
        CHECK(is_mapped(old));
        move_now();
        CHECK(!is_mapped(old));
        CHECK((intptr_t)(here() - landmark()) != distance);
    }
}

static NOINLINE long descend(long depth, void (*bottom)(void))
{
    if (depth == 0) {
        bottom();
        return 0;
    }
    long below = descend(depth - 1, bottom);
    __asm__ volatile("" : "+r"(below));
    return below + depth;
}

TEST(a_deep_stack)
{
    CHECK_EQUAL(descend(DEPTH, move_now), (long)DEPTH * (DEPTH + 1) / 2);
}

static void fail_to_move(void)
{
    uintptr_t before = landmark();

    CHECK_EQUAL(status_of(start_rerand("--inject", 1)), 1);
    CHECK_EQUAL(landmark(), before);
}

TEST(a_failed_move_changes_nothing)
{
    long (*volatile pointer)(long, void (*)(void)) = descend;

    CHECK_EQUAL(pointer(ROUNDS, fail_to_move), ROUNDS * (ROUNDS + 1) / 2);
    CHECK_EQUAL(pointer(ROUNDS, move_now), ROUNDS * (ROUNDS + 1) / 2);
    CHECK_EQUAL(pointer(ROUNDS, fail_to_move), ROUNDS * (ROUNDS + 1) / 2);
}

/* A number may look just like a return address, and is still the program's own. */
TEST(data_is_never_changed)
{
    static volatile uintptr_t global;
    volatile uintptr_t local = (uintptr_t)__builtin_return_address(0);
    volatile uintptr_t *heap = malloc(sizeof *heap);
    uintptr_t disguised = ~local;

    __asm__ volatile("" : "+r"(disguised));
    global = *heap = local;
    move_now();
    CHECK_EQUAL(local, ~disguised);
    CHECK_EQUAL(global, ~disguised);
    CHECK_EQUAL(*heap, ~disguised);
    free((void *)heap);
}

static int move_and_compare(const void *first, const void *second)
{
    move_now();
    return *(const int *)first - *(const int *)second;
}

TEST(function_pointers)
{
    int (*volatile own)(const void *, const void *) = move_and_compare;
    size_t (*volatile of_libc)(const char *) = strlen;
    int numbers[] = {3, 1, 2};

    qsort(numbers, 3, sizeof *numbers, own);
    CHECK(numbers[0] == 1 && numbers[1] == 2 && numbers[2] == 3);
    CHECK(own == move_and_compare && of_libc == strlen);
    CHECK_EQUAL(of_libc("four"), 4);
}

static NOINLINE uint64_t by_switch(uint64_t value, unsigned fixed)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        /* The second choice is the same all through the loop, so its jump could be hoisted. */
        switch (round % 2 ? value % 7 : fixed) {
        case 0:
            value = value * 3 + 1;
            break;
        case 1:
            value ^= value << 7;
            break;
        case 2:
            value += round;
            break;
        case 3:
            value = ~value / 5;
            break;
        case 5:
            value -= value >> 3;
            break;
        default:
            value *= 11;
        }
    }
    return value;
}

/* Threaded code, which keeps its labels in the heap, and as distances. */
static NOINLINE uint64_t by_goto(uint64_t value)
{
    static const int distances[] = {&&add - &&add, &&mix - &&add, &&twist - &&add};
    static void **code;

    if (code == NULL) {
        void **made = malloc((ROUNDS + 1) * sizeof *made);
        for (int index = 0; index < ROUNDS; index++) {
            made[index] = &&add + distances[index * index % 7 % 3];
        }
        made[ROUNDS] = &&stop;
        code = made;
    }
    void **next = code;
    goto **next++;
add:
    value += 12345;
    goto **next++;
mix:
    value ^= value >> 5;
    goto **next++;
twist:
    value *= 33;
    goto **next++;
stop:
    return value;
}

static jmp_buf *landing_of(void)
{
    static _Thread_local jmp_buf landing;
    return &landing;
}

static void jump_back(void)
{
    longjmp(*landing_of(), 1);
}

static NOINLINE uint64_t compute(void)
{
    static volatile unsigned fixed = 3;
    char text[64];

    if (setjmp(*landing_of()) == 0) {
        descend(20, jump_back);
    }
    snprintf(text, sizeof text, "%lu %g", by_switch(1, fixed) ^ by_goto(1), 0.25 * fixed);
    return strtoull(text, NULL, 10);
}

static uint64_t expected;

/* It makes no call, so a move may find it at any instruction. */
static void *keep_computing(void *flag)
{
    while (!*(volatile int *)flag) {
        CHECK_EQUAL(compute(), expected);
    }
    return flag;
}

TEST(a_program_that_never_blocks)
{
    expected = compute();
    volatile int *is_over = start_moves();
    keep_computing((void *)is_over);
    end_moves(is_over);
}

static void *read_byte(void *descriptor)
{
    char byte;
    return (void *)read((int)(intptr_t)descriptor, &byte, 1);
}

static void *start_others(void *flag)
{
    pthread_t thread;
    static int is_set = 1;

    while (!*(volatile int *)flag) {
        CHECK_EQUAL(pthread_create(&thread, NULL, keep_computing, &is_set), 0);
        CHECK_EQUAL(pthread_join(thread, NULL), 0);
        usleep(1000);
    }
    return flag;
}

TEST(threads_that_run_wait_and_come_and_go)
{
    pthread_t threads[THREADS];
    pthread_t reader;
    pthread_t cancelled;
    int ends[2];
    void *result;

    expected = compute();
    CHECK_EQUAL(pipe(ends), 0);
    volatile int *is_over = start_moves();
    pthread_create(&reader, NULL, read_byte, (void *)(intptr_t)ends[0]);
    pthread_create(&cancelled, NULL, read_byte, (void *)(intptr_t)ends[0]);
    for (int index = 0; index < THREADS; index++) {
        pthread_create(&threads[index], NULL, index < 2 ? start_others : keep_computing,
                       (void *)is_over);
    }
    for (int index = 0; index < THREADS; index++) {
        CHECK_EQUAL(pthread_join(threads[index], &result), 0);
        CHECK(result == is_over);
    }
    pthread_cancel(cancelled);
    pthread_join(cancelled, &result);
    CHECK(result == PTHREAD_CANCELED);
    CHECK_EQUAL(write(ends[1], "x", 1), 1);
    pthread_join(reader, &result);
    CHECK_EQUAL(result, 1);
    end_moves(is_over);
}

TEST(a_jump_buffer_and_a_copy_of_it)
{
    jmp_buf first;
    void *copy = malloc(sizeof first);
    volatile int passes = 0;

    int value = setjmp(first);
    CHECK_EQUAL(value, passes++);
    if (value < 3) {
        memcpy(copy, first, sizeof first);
        move_now();
        longjmp(copy, value + 1);
    }
    free(copy);
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};

    CHECK_EQUAL(sigaction(number, &action, NULL), 0);
}

static sigjmp_buf escape;
static volatile int handled;

static void move_in_handler(int number, siginfo_t *, void *)
{
    move_now();
    if (number == SIGUSR1) {
        (void)raise(SIGUSR2);
        move_now();
    }
    if (++handled == 4) {
        siglongjmp(escape, 1);
    }
}

static void check_nested_handlers(void)
{
    handled = 0;
    handle(SIGUSR1, move_in_handler);
    handle(SIGUSR2, move_in_handler);
    (void)raise(SIGUSR1);
    CHECK_EQUAL(handled, 2);
    if (sigsetjmp(escape, 1) == 0) {
        (void)raise(SIGUSR1);
        CHECK(false);
    }
    move_now();
}

TEST(nested_handlers)
{
    check_nested_handlers();
}

TEST(nested_handlers_on_an_alternate_stack)
{
    stack_t stack = {.ss_size = 100001, .ss_sp = malloc(100001)};

    CHECK_EQUAL(sigaltstack(&stack, NULL), 0);
    check_nested_handlers();
}

static void step_over_trap(int, siginfo_t *, void *context)
{
    greg_t *rip = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    greg_t next = *rip + 2;

    move_now();
    *rip = next;
    move_now();
}

TEST(a_handler_that_changes_its_context)
{
    handle(SIGILL, step_over_trap);
    __asm__ volatile("ud2" : : : "memory");
    CHECK_FAILS(access((const char *)1, F_OK), EFAULT);
}

static void count_signal(int, siginfo_t *, void *)
{
    handled++;
}

TEST(a_storm_of_signals)
{
    struct itimerval often = {.it_interval.tv_usec = 1000, .it_value.tv_usec = 1000};

    expected = compute();
    handle(SIGALRM, count_signal);
    handle(SIGUSR1, count_signal);
    volatile int *is_over = start_moves();
    setitimer(ITIMER_REAL, &often, NULL);
    while (!*is_over) {
        (void)raise(SIGUSR1);
        CHECK_EQUAL(by_goto(1), by_goto(1));
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    end_moves(is_over);
}

static void *noted[8];

static NOINLINE void note_callers(void)
{
    CHECK(backtrace(noted, 8) >= 3);
    __asm__ volatile("");
}

TEST(a_backtrace_keeps_its_names)
{
    for (int count = 0; count < 2; count++) {
        descend(1, note_callers);
        move_now();
        move_now();
        char **lines = backtrace_symbols(noted, 2);
        CHECK(strstr(lines[0], " in note_callers") != NULL);
        CHECK(strstr(lines[1], " in descend") != NULL);
        free((void *)lines);
    }
}

TEST(a_child_moves_apart_from_its_parent)
{
    move_now();
    uintptr_t inherited = landmark();
    pid_t child = fork();
    if (child == 0) {
        CHECK_EQUAL(landmark(), inherited);
        move_now();
        _exit(is_mapped(inherited));
    }
    CHECK_EQUAL(status_of(child), 0);
    CHECK_EQUAL(landmark(), inherited);
}

TEST(a_program_that_keeps_forking)
{
    expected = compute();
    volatile int *is_over = start_moves();
    while (!*is_over) {
        pid_t child = fork();
        if (child == 0) {
            _exit(compute() != expected);
        }
        CHECK_EQUAL(status_of(child), 0);
    }
    end_moves(is_over);
}
