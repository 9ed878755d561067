/* Actions, masks, and the calls that signals interrupt. */
#include "support.h"

#include <poll.h>
#include <setjmp.h>

#define STORM 1000

TEST(bad_signals_are_refused)
{
    struct sigaction action = {.sa_handler = count_call};
    CHECK_FAILS(sigaction(SIGKILL, &action, NULL), EINVAL);
    CHECK_FAILS(sigaction(SIGSTOP, &action, NULL), EINVAL);
    CHECK_FAILS(sigaction(0, &action, NULL), EINVAL);
    CHECK_FAILS(sigaction(NSIG, NULL, &action), EINVAL);
    CHECK_FAILS(kill(getpid(), NSIG), EINVAL);
    CHECK_FAILS(kill(getpid(), -1), EINVAL);
    sigset_t set = block(SIGKILL);
    CHECK(!is_blocked(SIGKILL));
    CHECK_FAILS(sigprocmask(99, &set, NULL), EINVAL);
}

TEST(blocked_signals_merge_and_arrive_when_unblocked)
{
    handle(SIGUSR1, count_call, 0);
    block(SIGUSR1);
    raise(SIGUSR1);
    raise(SIGUSR1);
    CHECK(calls == 0 && is_pending(SIGUSR1));
    unblock(SIGUSR1);
    CHECK(calls == 1 && !is_pending(SIGUSR1) && !is_blocked(SIGUSR1));
}

static void unblock_a_fatal_signal(void)
{
    block(SIGTERM);
    raise(SIGTERM);
    post();
    unblock(SIGTERM);
}

TEST(a_default_action_waits_for_the_mask)
{
    CHECK(dies_of(spawn(unblock_a_fatal_signal), SIGTERM));
    await();
}

TEST(ignoring_a_signal_discards_it)
{
    block(SIGUSR1);
    raise(SIGUSR1);
    handle(SIGUSR1, SIG_IGN, 0);
    CHECK(!is_pending(SIGUSR1));
    handle(SIGUSR1, SIG_DFL, 0);
    unblock(SIGUSR1);
    CHECK(raise(SIGWINCH) == 0 && raise(SIGCHLD) == 0 && raise(SIGURG) == 0);
}

static volatile bool blocked_in_handler[2];

static void note_mask(int signal)
{
    blocked_in_handler[0] = is_blocked(signal);
    blocked_in_handler[1] = is_blocked(SIGUSR2);
}

TEST(a_handler_runs_under_its_mask)
{
    struct sigaction action = {.sa_handler = note_mask};
    sigaddset(&action.sa_mask, SIGUSR2);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
    CHECK(blocked_in_handler[0] && blocked_in_handler[1] && !is_blocked(SIGUSR2));
    handle(SIGUSR1, note_mask, SA_NODEFER | SA_RESETHAND);
    CHECK(raise(SIGUSR1) == 0 && !blocked_in_handler[0] && !blocked_in_handler[1]);
    CHECK(sigaction(SIGUSR1, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
}

static void expect_next_value(int signal, siginfo_t *info, void *context)
{
    CHECK(context != NULL && info->si_signo == signal && info->si_code == SI_QUEUE);
    CHECK(info->si_pid == getpid() && info->si_value.sival_int == calls);
    calls++;
}

TEST(real_time_signals_queue_in_order)
{
    handle_with_info(SIGRTMAX, expect_next_value, 0);
    block(SIGRTMAX);
    for (int value = 0; value < 32; value++) {
        CHECK(sigqueue(getpid(), SIGRTMAX, (union sigval){.sival_int = value}) == 0);
    }
    unblock(SIGRTMAX);
    CHECK(calls == 32);
}

static void raise_again(int signal)
{
    static void *first_frame;
    first_frame = first_frame == NULL ? __builtin_frame_address(0) : first_frame;
    CHECK(first_frame == __builtin_frame_address(0));
    if (++calls < STORM) {
        raise(signal);
    }
}

TEST(a_stream_of_signals_needs_no_more_stack)
{
    handle(SIGUSR1, raise_again, 0);
    CHECK(raise(SIGUSR1) == 0 && calls == STORM);
}

static void post_on_fifth_call(int signal)
{
    count_call(signal);
    if (calls == 5) {
        post();
    }
}

TEST(sa_restart_resumes_a_read)
{
    handle(SIGALRM, post_on_fifth_call, SA_RESTART);
    start_ticks();
    await();
    CHECK(calls >= 5);
}

TEST(without_sa_restart_a_read_fails)
{
    int ends[2];
    char byte;
    CHECK(pipe(ends) == 0);
    handle(SIGALRM, count_call, 0);
    start_ticks();
    CHECK_FAILS(read(ends[0], &byte, 1), EINTR);
}

TEST(sleeps_and_polls_never_restart)
{
    handle(SIGALRM, count_call, SA_RESTART);
    start_ticks();
    struct timespec left = {0};
    CHECK_FAILS(nanosleep(&(struct timespec){.tv_sec = 1000}, &left), EINTR);
    CHECK(left.tv_sec > 900 && left.tv_sec < 1000);
    CHECK_FAILS(poll(NULL, 0, -1), EINTR);
    CHECK_FAILS(pause(), EINTR);
}

TEST(sigsuspend_takes_a_signal_that_is_already_pending)
{
    sigset_t none;
    sigemptyset(&none);
    handle(SIGUSR1, count_call, 0);
    block(SIGUSR1);
    raise(SIGUSR1);
    CHECK_FAILS(sigsuspend(&none), EINTR);
    CHECK(calls == 1 && is_blocked(SIGUSR1));
}

static void rally(pid_t partner)
{
    sigset_t none;
    sigemptyset(&none);
    for (int round = 0; round < STORM; round++) {
        CHECK(kill(partner, SIGUSR1) == 0);
        CHECK_FAILS(sigsuspend(&none), EINTR);
    }
}

static void return_each_signal(void)
{
    sigset_t set = block(SIGUSR1);
    for (int round = 0; round < STORM; round++) {
        siginfo_t info;
        CHECK(sigwaitinfo(&set, &info) == SIGUSR1 && kill(info.si_pid, SIGUSR1) == 0);
    }
}

TEST(no_signal_is_lost_in_a_long_rally)
{
    handle(SIGUSR1, count_call, 0);
    block(SIGUSR1);
    pid_t child = spawn(return_each_signal);
    rally(child);
    CHECK(exits_with(child, 0) && calls == STORM);
}

TEST(sigtimedwait_times_out)
{
    sigset_t set = block(SIGUSR1);
    int number = 0;
    CHECK_FAILS(sigtimedwait(&set, NULL, &(struct timespec){0}), EAGAIN);
    CHECK_FAILS(sigtimedwait(&set, NULL, &(struct timespec){.tv_nsec = 2000000}), EAGAIN);
    CHECK_FAILS(sigtimedwait(&set, NULL, &(struct timespec){.tv_nsec = -1}), EINVAL);
    CHECK(raise(SIGUSR1) == 0 && sigwait(&set, &number) == 0 && number == SIGUSR1);
    CHECK(!is_pending(SIGUSR1));
}

static sigjmp_buf escape;

static void jump_out(int signal)
{
    siglongjmp(escape, signal);
}

TEST(a_handler_can_jump_out_of_a_sleep)
{
    handle(SIGALRM, jump_out, 0);
    if (sigsetjmp(escape, 1) == 0) {
        CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL) == 0);
        idle();
    }
    handle(SIGALRM, count_call, 0);
    CHECK(raise(SIGALRM) == 0 && calls == 1);
}

static void clobber_fpu(int signal)
{
    static volatile double scalar = 3;
    static volatile long double wide = 3;
    scalar = scalar * 1.5 / 1.25 + signal;
    wide = wide / 7 + scalar;
    __builtin_ia32_ldmxcsr(0x7f80); /* round towards zero */
    calls++;
}

__attribute__((noinline)) static long double sum_series(int terms)
{
    double scalar = 0;
    long double wide = 0;
    for (int term = 1; term < terms; term++) {
        scalar += 1.0 / term;
        wide += 1.0L / term;
    }
    return scalar + wide;
}

TEST(handlers_leave_the_fpu_as_it_was)
{
    static volatile int terms = 20000;
    long double expected = sum_series(terms);
    handle(SIGALRM, clobber_fpu, 0);
    start_ticks();
    while (calls < 50) {
        CHECK(sum_series(terms) == expected);
    }
}

static void write_to_nobody(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    CHECK_FAILS(write(ends[1], "", 1), EPIPE);
}

TEST(a_broken_pipe_raises_sigpipe)
{
    handle(SIGPIPE, SIG_DFL, 0);
    CHECK(dies_of(spawn(write_to_nobody), SIGPIPE));
    handle(SIGPIPE, SIG_IGN, 0);
    write_to_nobody();
}
