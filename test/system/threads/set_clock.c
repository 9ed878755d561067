/* Sets the time of day a year ahead while others wait, and prints what became of each. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define DAY       (24L * 60 * 60)
#define SETTLE_US 100000

static struct timespec tomorrow;

static void *sleep_until_tomorrow(void *)
{
    return clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &tomorrow, NULL) == 0 ? "woke" : "failed";
}

static void *wait_until_tomorrow(void *)
{
    sem_t never;

    sem_init(&never, 0, 0);
    return sem_timedwait(&never, &tomorrow) != 0 && errno == ETIMEDOUT ? "woke" : "failed";
}

static void *sleep_for_a_day(void *)
{
    clock_nanosleep(CLOCK_REALTIME, 0, &(struct timespec){.tv_sec = DAY}, NULL);
    return "woke";
}

static timer_t start_timer(int flags, struct timespec time)
{
    timer_t timer;

    timer_create(CLOCK_REALTIME, NULL, &timer);
    timer_settime(timer, flags, &(struct itimerspec){.it_value = time}, NULL);
    return timer;
}

static const char *outcome(pthread_t thread)
{
    void *result;

    pthread_join(thread, &result);
    return result == PTHREAD_CANCELED ? "slept" : result;
}

int main(void)
{
    void *(*const bodies[])(void *) = {sleep_until_tomorrow, wait_until_tomorrow, sleep_for_a_day};
    pthread_t threads[3];
    sigset_t alarms;

    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarms, NULL);
    tomorrow.tv_sec = time(NULL) + DAY;
    for (int index = 0; index < 3; index++) {
        pthread_create(&threads[index], NULL, bodies[index], NULL);
    }
    start_timer(TIMER_ABSTIME, tomorrow);
    timer_t relative = start_timer(0, (struct timespec){.tv_sec = DAY});
    usleep(SETTLE_US);
    if (clock_settime(CLOCK_REALTIME, &(struct timespec){.tv_sec = time(NULL) + (365 * DAY)}) !=
        0) {
        perror("clock_settime");
        return 1;
    }
    struct itimerspec left;
    sigwaitinfo(&alarms, NULL);
    timer_gettime(relative, &left);
    usleep(SETTLE_US);
    pthread_cancel(threads[2]);
    printf("%s %s %s %ld\n", outcome(threads[0]), outcome(threads[1]), outcome(threads[2]),
           (left.it_value.tv_sec + (DAY / 2)) / DAY);
    return 0;
}
