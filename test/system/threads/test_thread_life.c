/* Making, joining and ending threads, and what each has of its own. */
#include "shared.h"
#include <fenv.h>
#include <limits.h>
#include <spawn.h>
#include <threads.h>

TEST(a_join_gives_the_result_once)
{
    pthread_t thread = start(echo, &self);
    CHECK(finish(thread) == &self);
    CHECK_EQUAL(pthread_join(thread, NULL), ESRCH);
    CHECK_EQUAL(pthread_kill(thread, 0), ESRCH);
    CHECK_EQUAL(pthread_cancel(thread), ESRCH);
    CHECK_EQUAL(pthread_join(pthread_self(), NULL), EDEADLK);

    thread = start(sleep_for_ever, NULL);
    CHECK_EQUAL(pthread_detach(thread), 0);
    CHECK_EQUAL(pthread_join(thread, NULL), EINVAL);
}

static _Thread_local int initialized = 42;
static _Thread_local _Alignas(8192) char zeroed[10000];
static pthread_barrier_t all_there;

static void *use_own_state(void *number)
{
    CHECK(initialized == 42 && zeroed[0] == 0 && zeroed[sizeof zeroed - 1] == 0);
    CHECK((uintptr_t)zeroed % 8192 == 0 && fegetround() == FE_UPWARD);
    initialized = (int)(intptr_t)number;
    memset(zeroed, 1, sizeof zeroed);
    errno = initialized + 1;
    pthread_barrier_wait(&all_there);
    CHECK(errno == (intptr_t)number + 1 && initialized == (intptr_t)number);
    CHECK(gettid() != getpid());
    return NULL;
}

TEST(each_thread_has_its_own_data_and_errno)
{
    initialized = 7;
    fesetround(FE_UPWARD);
    pthread_barrier_init(&all_there, NULL, 8);
    in_threads(use_own_state, 8);
    CHECK(initialized == 7 && zeroed[0] == 0 && gettid() == getpid());
}

static void *tell_frame(void *)
{
    return __builtin_frame_address(0);
}

TEST(stacks_have_random_bases)
{
    uintptr_t ones = 0;
    uintptr_t zeros = 0;
    for (int round = 0; round < 64; round++) {
        uintptr_t frame = (uintptr_t)finish(start(tell_frame, NULL));
        ones |= frame;
        zeros |= ~frame;
    }
    CHECK(__builtin_popcountl(ones & zeros) >= 20);
}

static size_t stack_size;
static ptrdiff_t distance;

/* Touches a byte so far below the stack's lowest address, or above its highest. */
static void *touch_outside(void *)
{
    pthread_attr_t attributes;
    void *stack;
    size_t size;
    CHECK_EQUAL(pthread_getattr_np(pthread_self(), &attributes), 0);
    pthread_attr_getstack(&attributes, &stack, &size);
    CHECK(size == stack_size && (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack < size);
    *(volatile char *)stack = 1;
    for (volatile char *byte = (char *)stack + (distance > 0 ? size : 0);; byte += distance) {
        (void)*byte;
        CHECK((uintptr_t)(byte - (char *)stack) + (4UL << 20) < size + (4UL << 20) + 8192);
    }
}

static void run_off_the_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    CHECK_EQUAL(pthread_create(&thread, &attributes, touch_outside, NULL), 0);
    finish(thread);
}

TEST(stacks_have_guards_at_both_ends)
{
    for (stack_size = PTHREAD_STACK_MIN; stack_size <= 8 << 20; stack_size *= 8) {
        for (distance = -4096; distance <= 4096; distance += 8192) {
            CHECK(dies_of(spawn(run_off_the_stack), SIGSEGV));
        }
    }
}

TEST(a_thread_runs_on_the_stack_that_it_is_given)
{
    char *stack = malloc(100001);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK_EQUAL(pthread_attr_setstack(&attributes, stack, 100001), 0);
    CHECK_EQUAL(pthread_create(&thread, &attributes, tell_frame, NULL), 0);
    CHECK((uintptr_t)finish(thread) - (uintptr_t)stack < 100001);
    free(stack);
}

static pthread_key_t key;

static void set_again(void *value)
{
    calls++;
    pthread_setspecific(key, value);
}

static void *set_value(void *value)
{
    CHECK(pthread_getspecific(key) == NULL);
    CHECK_EQUAL(pthread_setspecific(key, value), 0);
    return NULL;
}

TEST(keys_have_destructors_and_start_empty)
{
    CHECK_EQUAL(pthread_key_create(&key, set_again), 0);
    finish(start(set_value, &key));
    CHECK_EQUAL(calls, PTHREAD_DESTRUCTOR_ITERATIONS);

    set_value(&key);
    CHECK_EQUAL(pthread_key_delete(key), 0);
    for (int count = 0; count < PTHREAD_KEYS_MAX; count++) {
        CHECK_EQUAL(pthread_key_create(&key, NULL), 0);
        CHECK(pthread_getspecific(key) == NULL);
    }
    CHECK_EQUAL(pthread_key_create(&key, NULL), EAGAIN);
}

static pthread_t first;

static void exit_with_9(void)
{
    _exit(9);
}

static void *outlive_first(void *)
{
    CHECK(finish(first) == &first);
    CHECK(exits_with(spawn(succeed), 0) && access("/", F_OK) == 0);
    return NULL;
}

static void end_first_thread(void)
{
    first = pthread_self();
    atexit(exit_with_9);
    start(outlive_first, NULL);
    pthread_exit(&first);
}

TEST(the_last_thread_exits_for_the_process)
{
    CHECK(exits_with(spawn(end_first_thread), 9));
}

static void *exec_shell(void *)
{
    char expected[64];
    snprintf(expected, sizeof expected, "[ $$ = %d ] && exit 5", getpid());
    execl("/bin/sh", "sh", "-c", expected, NULL);
    abort();
}

static void *allocate_much(void *)
{
    for (;;) {
        free(malloc(40 << 20));
    }
}

static void exec_from_threads(void)
{
    start(sleep_for_ever, NULL);
    start(exec_shell, NULL);
    start(exec_shell, NULL);
    allocate_much(NULL);
}

static void exec_after_first_thread(void)
{
    start(exec_shell, NULL);
    pthread_exit(NULL);
}

TEST(exec_from_a_thread_keeps_the_process_and_ends_the_others)
{
    for (int round = 0; round < 10; round++) {
        CHECK(exits_with(spawn(exec_from_threads), 5));
        CHECK(exits_with(spawn(exec_after_first_thread), 5));
    }
}

static atomic_bool should_stop;
static FILE *sink;
static pthread_mutex_t guarded = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void *keep_libc_busy(void *)
{
    while (!should_stop) {
        free(strdup("text"));
        fprintf(sink, "%f\n", 1.5);
    }
    return NULL;
}

static void lock_guarded(void)
{
    pthread_mutex_lock(&guarded);
}

static void unlock_guarded(void)
{
    CHECK_EQUAL(pthread_mutex_unlock(&guarded), 0);
}

static void use_libc(void)
{
    CHECK(pthread_self() == first && gettid() == getpid() && initialized == 3);
    free(strdup("text"));
    CHECK(fprintf(sink, "child\n") > 0 && fflush(NULL) == 0);
    CHECK(finish(start(echo, sink)) == sink);
    pthread_exit(NULL);
}

static void *fork_often(void *)
{
    first = pthread_self();
    initialized = 3;
    for (int round = 0; round < 20; round++) {
        CHECK(exits_with(spawn(use_libc), 0));
    }
    should_stop = true;
    return NULL;
}

TEST(a_child_of_a_thread_can_use_what_others_had_locked)
{
    sink = fopen("/dev/null", "w");
    pthread_atfork(lock_guarded, unlock_guarded, unlock_guarded);
    pthread_t forker = start(fork_often, NULL);
    in_threads(keep_libc_busy, 2);
    finish(forker);
}

static void *spawn_often(void *)
{
    for (int round = 0; round < 50; round++) {
        pid_t child;
        CHECK_EQUAL(posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, NULL),
                    0);
        CHECK(exits_with(child, 0));
    }
    should_stop = true;
    return NULL;
}

TEST(a_spawn_waits_for_no_other_threads_child)
{
    pthread_t spawner = start(spawn_often, NULL);
    for (int count = 0; count < 500 && !should_stop; count++) {
        spawn(idle);
        sched_yield();
    }
    finish(spawner);
}

static void fill_the_limit(void)
{
    const uid_t nobody_else = 4711;
    pthread_t last = 0;
    CHECK_EQUAL(setrlimit(RLIMIT_NPROC, &(struct rlimit){5, 5}), 0);
    CHECK_EQUAL(setuid(nobody_else), 0);
    for (int count = 1; count < 5; count++) {
        last = start(sleep_for_ever, NULL);
    }
    pthread_t refused;
    CHECK_EQUAL(pthread_create(&refused, NULL, echo, NULL), EAGAIN);
    CHECK_FAILS(fork(), EAGAIN);
    pthread_cancel(last);
    finish(last);
    finish(start(echo, NULL));
}

TEST(threads_count_against_a_users_processes)
{
    CHECK(exits_with(spawn(fill_the_limit), 0));
    CHECK(exits_with(spawn(fill_the_limit), 0));
}

static void *meet(void *)
{
    usleep(1000);
    pthread_barrier_wait(&all_there);
    return NULL;
}

TEST(two_thousand_threads_run_at_once)
{
    pthread_barrier_init(&all_there, NULL, 2100);
    in_threads(meet, 2100);
}

static mtx_t c11_lock;
static cnd_t c11_change;
static once_flag c11_once = ONCE_FLAG_INIT;

static void count_once(void)
{
    thrd_yield();
    calls++;
}

static int signal_change(void *)
{
    call_once(&c11_once, count_once);
    mtx_lock(&c11_lock);
    should_stop = true;
    cnd_signal(&c11_change);
    mtx_unlock(&c11_lock);
    return -3;
}

TEST(c11_threads_work)
{
    thrd_t thread;
    int status = 0;
    CHECK(mtx_init(&c11_lock, mtx_timed) == thrd_success && cnd_init(&c11_change) == thrd_success);
    mtx_lock(&c11_lock);
    CHECK_EQUAL(mtx_trylock(&c11_lock), thrd_busy);
    CHECK_EQUAL(cnd_timedwait(&c11_change, &c11_lock, &(struct timespec){0}), thrd_timedout);
    CHECK_EQUAL(thrd_create(&thread, signal_change, NULL), thrd_success);
    call_once(&c11_once, count_once);
    while (!should_stop) {
        cnd_wait(&c11_change, &c11_lock);
    }
    mtx_unlock(&c11_lock);
    CHECK(thrd_join(thread, &status) == thrd_success && status == -3 && calls == 1);
}
