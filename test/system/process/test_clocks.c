/* Clocks, sleeps and timers. Only lower bounds are checked, since the host may be slow. */
#include "support.h"

#include <sys/times.h>

#define MILLISECOND_NS 1000000L
#define YEAR_2024      1704067200

TEST(the_clocks_agree)
{
    struct timeval day;
    int64_t before = now_ns(CLOCK_REALTIME) / 1000;
    CHECK(gettimeofday(&day, NULL) == 0 && day.tv_sec > YEAR_2024);
    int64_t between = day.tv_sec * 1000000 + day.tv_usec;
    CHECK(before <= between && between <= now_ns(CLOCK_REALTIME) / 1000);
    CHECK_FAILS(clock_gettime(99, &(struct timespec){0}), EINVAL);
}

TEST(a_sleep_is_never_short)
{
    int64_t start = now_ns(CLOCK_MONOTONIC);
    CHECK(nanosleep(&(struct timespec){.tv_nsec = 20 * MILLISECOND_NS}, NULL) == 0);
    CHECK(now_ns(CLOCK_MONOTONIC) - start >= 20 * MILLISECOND_NS);
    int64_t end = now_ns(CLOCK_REALTIME) + 20 * MILLISECOND_NS;
    struct timespec deadline = {.tv_sec = end / 1000000000, .tv_nsec = end % 1000000000};
    CHECK(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &deadline, NULL) == 0);
    CHECK(now_ns(CLOCK_REALTIME) >= end);
    CHECK_FAILS(nanosleep(&(struct timespec){.tv_nsec = 1000000000}, NULL), EINVAL);
    CHECK_FAILS(nanosleep(&(struct timespec){.tv_sec = -1}, NULL), EINVAL);
}

static void sleep_for_ever(void)
{
    nanosleep(&(struct timespec){.tv_sec = INT64_MAX}, NULL);
}

static void sleep_by_pid(void)
{
    int64_t duration = (1 + getpid() * 7 % 40) * MILLISECOND_NS;
    int64_t start = now_ns(CLOCK_MONOTONIC);
    CHECK(nanosleep(&(struct timespec){.tv_nsec = duration}, NULL) == 0);
    CHECK(now_ns(CLOCK_MONOTONIC) - start >= duration);
}

TEST(many_sleepers_all_wake)
{
    pid_t endless = spawn(sleep_for_ever);
    pid_t sleepers[40];
    for (size_t index = 0; index < sizeof sleepers / sizeof *sleepers; index++) {
        sleepers[index] = spawn(sleep_by_pid);
    }
    for (size_t index = 0; index < sizeof sleepers / sizeof *sleepers; index++) {
        CHECK(exits_with(sleepers[index], 0));
    }
    CHECK(kill(endless, SIGTERM) == 0 && dies_of(endless, SIGTERM));
}

TEST(a_timer_says_what_is_left)
{
    struct itimerval timer;
    CHECK(alarm(1000) == 0 && getitimer(ITIMER_REAL, &timer) == 0 && timer.it_value.tv_sec > 900);
    unsigned left = alarm(0);
    CHECK(left > 900 && left <= 1000 && alarm(0) == 0);
    CHECK_FAILS(getitimer(3, &timer), EINVAL);
    CHECK_FAILS(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000000}, NULL),
                EINVAL);
}

TEST(a_cpu_timer_counts_only_running_time)
{
    handle(SIGPROF, count_call, 0);
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 100000}, NULL) == 0);
    CHECK(usleep(150000) == 0 || now_ns(CLOCK_PROCESS_CPUTIME_ID) >= 100 * MILLISECOND_NS);
    while (calls == 0) {
    }
    struct tms ticks;
    CHECK(now_ns(CLOCK_PROCESS_CPUTIME_ID) >= 90 * MILLISECOND_NS);
    CHECK(times(&ticks) != (clock_t)-1 && ticks.tms_utime + ticks.tms_stime >= 8);
}
