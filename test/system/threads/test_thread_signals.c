/* Signals, timers and cancellation, each for one thread of several. */
#include "shared.h"
#include <poll.h>

static sem_t handled;
static _Atomic pthread_t handler_ran_in;

static void note_thread(int)
{
    handler_ran_in = pthread_self();
    sem_post(&handled);
}

static void await_handler(void)
{
    while (sem_wait(&handled) != 0) {
        CHECK_EQUAL(errno, EINTR);
    }
}

TEST(a_signal_goes_to_its_thread_or_to_one_that_takes_it)
{
    signal(SIGUSR1, note_thread);
    pthread_t open = start(sleep_for_ever, NULL);
    block(SIGUSR1);
    pthread_t closed = start(sleep_for_ever, NULL);

    for (int round = 0; round < 20; round++) {
        CHECK_EQUAL(round % 2 ? kill(getpid(), SIGUSR1) : pthread_kill(open, SIGUSR1), 0);
        await_handler();
        CHECK(handler_ran_in == open);
    }
    sigset_t pending;
    pthread_kill(closed, SIGUSR1);
    CHECK(sigpending(&pending) == 0 && !sigismember(&pending, SIGUSR1));
    raise(SIGUSR1);
    CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGUSR1));
    signal(SIGUSR1, SIG_IGN);
    CHECK(sigpending(&pending) == 0 && !sigismember(&pending, SIGUSR1));
    CHECK_FAILS(sem_trywait(&handled), EAGAIN);
}

#define QUEUED 200

static atomic_int taken;

static void count_taken(int)
{
    if (++taken == QUEUED) {
        sem_post(&handled);
    }
}

static void *come_and_go(void *)
{
    unblock(SIGRTMIN);
    sched_yield();
    return NULL;
}

static void *keep_starting(void *)
{
    while (taken < QUEUED) {
        in_threads(come_and_go, 3);
    }
    return NULL;
}

TEST(no_signal_is_lost_while_threads_come_and_go)
{
    signal(SIGRTMIN, count_taken);
    block(SIGRTMIN);
    pthread_t starter = start(keep_starting, NULL);
    for (int count = 0; count < QUEUED; count++) {
        CHECK_EQUAL(sigqueue(getpid(), SIGRTMIN, (union sigval){0}), 0);
        sched_yield();
    }
    await_handler();
    finish(starter);
    CHECK_EQUAL(taken, QUEUED);
}

static void *await_own_timer(void *)
{
    sigset_t signals = block(SIGUSR2);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR2};
    event.sigev_notify_thread_id = gettid();
    timer_t timer;
    CHECK_EQUAL(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer), 0);
    struct timespec end = from_now(CLOCK_THREAD_CPUTIME_ID, SOON_NS);
    CHECK_EQUAL(timer_settime(timer, TIMER_ABSTIME, &(struct itimerspec){.it_value = end}, NULL),
                0);
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) != SIGUSR2) {
        CHECK_EQUAL(errno, EAGAIN);
    }
    CHECK(has_come(CLOCK_THREAD_CPUTIME_ID, end));
    return NULL;
}

TEST(a_thread_has_its_own_cpu_clock_and_timers)
{
    clockid_t idlers;
    CHECK_EQUAL(pthread_getcpuclockid(start_waiter(sleep_for_ever, NULL), &idlers), 0);
    struct timespec idle_end = from_now(idlers, 5 * SOON_NS);
    struct timespec end = from_now(CLOCK_PROCESS_CPUTIME_ID, 6 * SOON_NS);
    in_threads(await_own_timer, 6);
    CHECK(has_come(CLOCK_PROCESS_CPUTIME_ID, end) && !has_come(idlers, idle_end));
}

static void note_expiry(union sigval value)
{
    CHECK(value.sival_ptr == &handled && gettid() != getpid());
    sem_post(&handled);
}

TEST(a_timer_can_start_threads_and_takes_no_signal_for_that)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = note_expiry,
                             .sigev_value.sival_ptr = &handled};
    sigset_t signals = block(SIGRTMAX);
    timer_t timer;
    CHECK_EQUAL(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    kill(getpid(), SIGRTMAX);
    CHECK_EQUAL(timer_settime(timer, 0, &(struct itimerspec){{0, SOON_NS}, {0, SOON_NS}}, NULL), 0);
    for (int count = 0; count < 3; count++) {
        await_handler();
    }
    CHECK(timer_delete(timer) == 0 && sigwaitinfo(&signals, NULL) == SIGRTMAX);
}

static volatile long *progress;

static void *make_progress(void *)
{
    for (;;) {
        ++*progress;
    }
}

static void work_in_threads(void)
{
    in_threads(make_progress, 3);
}

TEST(a_stop_holds_every_thread)
{
    progress = map_shared(sizeof *progress);
    pid_t child = spawn(work_in_threads);
    for (int round = 0; round < 3; round++) {
        for (long before = *progress; *progress == before;) {
            usleep(TICK_US);
        }
        CHECK(kill(child, SIGSTOP) == 0 && stops_with(child, SIGSTOP));
        long stopped_at = *progress;
        usleep(SETTLE_US);
        CHECK_EQUAL(*progress, stopped_at);
        kill(child, SIGCONT);
    }
    CHECK(kill(child, SIGTERM) == 0 && dies_of(child, SIGTERM));
}

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static pthread_t sleeper;

enum wait {
    READ,
    POLL,
    SLEEP,
    PAUSE,
    SEMAPHORE,
    CONDITION,
    JOIN,
    CHILD,
    SIGNAL,
    SPIN,
    WAITS
};

static void unlock(void *)
{
    CHECK_EQUAL(pthread_mutex_unlock(&mutex), 0);
    calls++;
}

static void wait_in(enum wait wait)
{
    sigset_t signals = block(SIGUSR2);
    char byte;
    switch (wait) {
    case READ:
        read(rendezvous[0], &byte, 1);
        break;
    case POLL:
        poll(NULL, 0, -1);
        break;
    case SLEEP:
        sleep(1000);
        break;
    case PAUSE:
        pause();
        break;
    case SEMAPHORE:
        sem_wait(&handled);
        break;
    case CONDITION:
        pthread_cond_wait(&never, &mutex);
        break;
    case JOIN:
        pthread_join(sleeper, NULL);
        break;
    case CHILD:
        waitpid(-1, NULL, 0);
        break;
    case SIGNAL:
        sigwaitinfo(&signals, NULL);
        break;
    default:
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* NOLINT(cert-pos47-c) */
        for (;;) {
            __asm__ volatile("");
        }
    }
}

static void *wait_to_be_cancelled(void *wait)
{
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(unlock, NULL);
    about_to_wait++;
    wait_in((enum wait)(intptr_t)wait);
    pthread_cleanup_pop(false);
    return NULL;
}

TEST(a_thread_is_cancelled_before_or_in_any_wait)
{
    pid_t child = spawn(idle);
    sleeper = start_waiter(sleep_for_ever, NULL);
    for (intptr_t wait = 0; wait < 2L * WAITS; wait++) {
        pthread_t thread =
            (wait < WAITS ? start : start_waiter)(wait_to_be_cancelled, (void *)(wait % WAITS));
        CHECK_EQUAL(pthread_cancel(thread), 0);
        CHECK(finish(thread) == PTHREAD_CANCELED && calls == wait + 1);
    }
    kill(child, SIGKILL);
}

static atomic_long bytes_read;

static void *read_on(void *)
{
    for (char byte; read(rendezvous[0], &byte, 1) == 1;) {
        bytes_read++;
    }
    return NULL;
}

TEST(a_cancelled_read_loses_no_byte)
{
    for (int round = 0; round < 300; round++) {
        pthread_t reader = start(read_on, NULL);
        for (int yields = round % 3; yields > 0; yields--) {
            sched_yield();
        }
        CHECK_EQUAL(write(rendezvous[1], "ab", 2), 2);
        pthread_cancel(reader);
        CHECK(finish(reader) == PTHREAD_CANCELED);
    }
    close(rendezvous[1]);
    read_on(NULL);
    CHECK_EQUAL(bytes_read, 600);
}

static void *put_cancel_off(void *)
{
    char byte;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    about_to_wait++;
    calls += read(rendezvous[0], &byte, 1) == 1;
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    calls += !isatty(rendezvous[0]);
    pthread_testcancel();
    return NULL;
}

TEST(a_cancellation_waits_until_it_is_enabled)
{
    pthread_t thread = start_waiter(put_cancel_off, NULL);
    pthread_cancel(thread);
    CHECK_EQUAL(write(rendezvous[1], "a", 1), 1);
    CHECK(finish(thread) == PTHREAD_CANCELED && calls == 2);
}
