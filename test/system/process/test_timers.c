/* timer_create and CPU clocks. Only lower bounds are checked, since the host may be slow. */
#include "support.h"

#define MILLISECOND_NS 1000000L
#define SECOND_NS      1000000000L
#define MOST_TIMERS    64

static timer_t create(clockid_t clock, int signal, int value)
{
    struct sigevent event = {.sigev_notify = signal == 0 ? SIGEV_NONE : SIGEV_SIGNAL,
                             .sigev_signo = signal,
                             .sigev_value.sival_int = value};
    timer_t timer;
    CHECK(timer_create(clock, &event, &timer) == 0);
    return timer;
}

static void arm(timer_t timer, int flags, int64_t first_ns, long interval_ns)
{
    struct itimerspec time = {
        .it_value = {.tv_sec = first_ns / SECOND_NS, .tv_nsec = first_ns % SECOND_NS},
        .it_interval.tv_nsec = interval_ns,
    };
    CHECK(timer_settime(timer, flags, &time, NULL) == 0);
}

static bool is_armed(timer_t timer)
{
    struct itimerspec time;
    CHECK(timer_gettime(timer, &time) == 0);
    return time.it_value.tv_sec != 0 || time.it_value.tv_nsec != 0;
}

static int next_value(const sigset_t *signals)
{
    siginfo_t info;
    CHECK(sigwaitinfo(signals, &info) > 0 && info.si_code == SI_TIMER);
    return info.si_value.sival_int;
}

TEST(each_timer_sends_its_own_signal_and_never_early)
{
    sigset_t signals = block(SIGUSR1);
    timer_t absolute = create(CLOCK_REALTIME, SIGUSR1, 1);
    timer_t relative = create(CLOCK_MONOTONIC, SIGUSR1, 2);
    int64_t end = now_ns(CLOCK_REALTIME) + 30 * MILLISECOND_NS;
    arm(absolute, TIMER_ABSTIME, end, 0);
    CHECK(next_value(&signals) == 1 && now_ns(CLOCK_REALTIME) >= end && !is_armed(absolute));

    arm(absolute, TIMER_ABSTIME, 1, 0); /* long before the boot */
    arm(relative, 0, MILLISECOND_NS, 0);
    while (is_armed(absolute) || is_armed(relative)) {
    }
    CHECK_EQUAL(next_value(&signals) + next_value(&signals), 3);
}

TEST(expiries_behind_a_waiting_signal_are_counted)
{
    sigset_t signals = block(SIGRTMIN);
    timer_t timer = create(CLOCK_MONOTONIC, SIGRTMIN, 0);
    int64_t start = now_ns(CLOCK_MONOTONIC);
    arm(timer, 0, 1000, 1000);
    CHECK(usleep(20000) == 0);
    next_value(&signals);
    int overrun = timer_getoverrun(timer);
    CHECK(overrun >= 19999 && overrun <= (now_ns(CLOCK_MONOTONIC) - start) / 1000);
    next_value(&signals);
}

TEST(a_deleted_timer_takes_its_signal_back)
{
    block(SIGUSR1);
    timer_t timer = create(CLOCK_MONOTONIC, SIGUSR1, 0);
    arm(timer, 0, 1, 0);
    while (!is_pending(SIGUSR1)) {
    }
    CHECK(timer_delete(timer) == 0);
#ifdef __riffle__
    CHECK(!is_pending(SIGUSR1));
#endif
}

TEST(a_rapid_timer_that_is_ignored_leaves_time_for_programs)
{
    handle(SIGALRM, SIG_IGN, 0);
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
    arm(timer, 0, 1, 1);
    CHECK(usleep(20000) == 0 && exits_with(spawn(succeed), 0) && is_armed(timer));
}

TEST(a_silent_timer_runs_down)
{
    timer_t timer = create(CLOCK_MONOTONIC, 0, 0);
    arm(timer, 0, 1000 * SECOND_NS, 0);
    CHECK(is_armed(timer));
    arm(timer, 0, MILLISECOND_NS, 0);
    CHECK(usleep(2000) == 0 && !is_armed(timer));
}

TEST(a_timer_can_count_cpu_time)
{
    handle(SIGUSR1, count_call, 0);
    int64_t end = now_ns(CLOCK_PROCESS_CPUTIME_ID) + 30 * MILLISECOND_NS;
    arm(create(CLOCK_PROCESS_CPUTIME_ID, SIGUSR1, 0), TIMER_ABSTIME, end, 0);
    while (calls == 0) {
    }
    CHECK(now_ns(CLOCK_PROCESS_CPUTIME_ID) >= end);
}

static void spin(void)
{
    while (calls == 0) {
    }
}

TEST(another_process_has_a_cpu_clock_until_it_is_gone)
{
    pid_t child = spawn(spin);
    clockid_t clock;
    CHECK(clock_getcpuclockid(child, &clock) == 0);
    while (now_ns(clock) < 30 * MILLISECOND_NS) {
        usleep(TICK_US);
    }
    CHECK(kill(child, SIGKILL) == 0 && dies_of(child, SIGKILL));
    CHECK_FAILS(clock_gettime(clock, &(struct timespec){0}), EINVAL);
    CHECK_EQUAL(clock_getcpuclockid(child, &clock), ESRCH);
}

static timer_t parents;

static void find_no_timer(void)
{
    CHECK_FAILS(timer_getoverrun(parents), EINVAL);
}

static void exec_under_a_timer(void)
{
    arm(create(CLOCK_PROCESS_CPUTIME_ID, SIGTERM, 0), 0, SECOND_NS / 2, 0);
    execl("/bin/sh", "sh", "-c", "ulimit -t 1; while :; do :; done", (char *)NULL);
}

TEST(timers_pass_neither_fork_nor_exec)
{
    parents = create(CLOCK_MONOTONIC, SIGUSR1, 0);
    CHECK(exits_with(spawn(find_no_timer), 0));
    CHECK(dies_of(spawn(exec_under_a_timer), SIGKILL));
}

TEST(deleting_a_timer_leaves_a_signal_that_merged_with_its_own)
{
    sigset_t signals = block(SIGUSR1);
    sigset_t pending;
    timer_t timer = create(CLOCK_MONOTONIC, SIGUSR1, 0);
    arm(timer, 0, 1, 0);
    while (sigpending(&pending) == 0 && !sigismember(&pending, SIGUSR1)) {
        usleep(TICK_US);
    }
    CHECK(kill(getpid(), SIGUSR1) == 0);
    CHECK(timer_delete(timer) == 0);
    CHECK_EQUAL(sigtimedwait(&signals, NULL, &(struct timespec){0}), SIGUSR1);
    CHECK_FAILS(sigtimedwait(&signals, NULL, &(struct timespec){0}), EAGAIN);
}

TEST(bad_timers_are_refused)
{
    timer_t timer = create(CLOCK_MONOTONIC, SIGUSR1, 0);
    CHECK_FAILS(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = -1}, NULL),
                EINVAL);
    CHECK(timer_delete(timer) == 0);
    CHECK_FAILS(timer_delete(timer), EINVAL);
    CHECK_FAILS(timer_create(99, NULL, &timer), EINVAL);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = NSIG};
    CHECK_FAILS(timer_create(CLOCK_MONOTONIC, &event, &timer), EINVAL);
#ifdef __riffle__
    CHECK_EQUAL(sysconf(_SC_TIMER_MAX), MOST_TIMERS);
    for (int count = 0; count < MOST_TIMERS; count++) {
        create(CLOCK_MONOTONIC, 0, 0);
    }
    CHECK_FAILS(timer_create(CLOCK_MONOTONIC, NULL, &timer), EAGAIN);
#endif
}
