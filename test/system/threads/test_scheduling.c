/* Policies and niceness. Shares are counted in CPU time, so the host's load doesn't change them. */
#include "shared.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char order[8];

static void set_priority(int policy, int priority)
{
    CHECK_EQUAL(pthread_setschedparam(pthread_self(), policy, &(struct sched_param){priority}), 0);
}

static void *queue_up(void *digit)
{
    set_priority(SCHED_FIFO, *(char *)digit - '0');
    about_to_wait++;
    pthread_mutex_lock(&mutex);
    strcat(order, digit); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    pthread_mutex_unlock(&mutex);
    return NULL;
}

TEST(a_lock_goes_to_the_highest_priority)
{
    pthread_mutex_lock(&mutex);
    pthread_t threads[] = {start_waiter(queue_up, "2"), start_waiter(queue_up, "7"),
                           start_waiter(queue_up, "1"), start_waiter(queue_up, "5")};
    pthread_mutex_unlock(&mutex);
    for (size_t index = 0; index < COUNT(threads); index++) {
        finish(threads[index]);
    }
    CHECK_STRING(order, "7521");
}

static atomic_bool should_stop;

static void *spin(void *)
{
    while (!should_stop) {
        __asm__ volatile("");
    }
    return NULL;
}

static void *count_turns(void *)
{
    while (!should_stop) {
        about_to_wait++;
        sched_yield();
    }
    return NULL;
}

TEST(even_the_shortest_wait_lets_others_run)
{
    const int waits = 100;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_t thread = start(count_turns, NULL);
    pthread_mutex_lock(&mutex);
    for (int wait = 0; wait < waits; wait++) {
        struct timespec deadline = from_now(CLOCK_REALTIME, 1);
        CHECK_EQUAL(pthread_cond_timedwait(&condition, &mutex, &deadline), ETIMEDOUT);
    }
    CHECK(about_to_wait >= waits / 2);
    should_stop = true;
    finish(thread);
}

static void *hog(void *)
{
    set_priority(SCHED_FIFO, 1);
    about_to_wait++;
    return spin(NULL);
}

TEST(real_time_leaves_others_a_little)
{
    pthread_t thread = start(hog, NULL);
    while (about_to_wait == 0) {
        sched_yield();
    }
    should_stop = true;
    finish(thread);
}

static void *spin_at_priority_1(void *)
{
    set_priority(SCHED_FIFO, 1);
    about_to_wait++;
    for (;;) {
        calls++;
    }
}

TEST(a_ceiling_keeps_lower_threads_out)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    CHECK_EQUAL(pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_PROTECT), 0);
    CHECK_EQUAL(pthread_mutexattr_setprioceiling(&attributes, 5), 0);
    pthread_mutex_init(&mutex, &attributes);
    set_priority(SCHED_RR, 6);
    CHECK_EQUAL(pthread_mutex_lock(&mutex), EINVAL);

    set_priority(SCHED_OTHER, 0);
    CHECK_EQUAL(pthread_mutex_lock(&mutex), 0);
    start_waiter(spin_at_priority_1, NULL);
    int before = calls;
    for (int round = 0; round < 1000; round++) {
        sched_yield();
    }
    CHECK_EQUAL(calls, before);
}

static void spin_in_child(void)
{
    spin(NULL);
}

TEST(a_nice_process_gets_less)
{
    pid_t children[] = {spawn(spin_in_child), spawn(spin_in_child)};
    clockid_t clocks[2];
    CHECK_EQUAL(setpriority(PRIO_PROCESS, children[1], 100), 0);
    CHECK_EQUAL(getpriority(PRIO_PROCESS, children[1]), 19);
    CHECK(clock_getcpuclockid(children[0], &clocks[0]) == 0 &&
          clock_getcpuclockid(children[1], &clocks[1]) == 0);
    /* By turns and not by their lengths, which a stalled host would stretch. */
    int turns[2] = {0};
    for (long last[2] = {0}; turns[0] < 40; sched_yield()) {
        for (int index = 0; index < 2; index++) {
            turns[index] += now_ns(clocks[index]) != last[index];
            last[index] = now_ns(clocks[index]);
        }
    }
    kill(children[0], SIGKILL);
    kill(children[1], SIGKILL);
    CHECK(turns[1] >= 1 && turns[1] <= 10);
}

static void try_to_gain(void)
{
    set_priority(SCHED_FIFO, 1);
    CHECK_EQUAL(setuid(ALICE), 0);
    CHECK_FAILS(sched_setscheduler(0, SCHED_RR, &(struct sched_param){1}), EPERM);
    CHECK_FAILS(sched_setscheduler(getppid(), SCHED_OTHER, &(struct sched_param){0}), EPERM);
    CHECK_FAILS(setpriority(PRIO_PROCESS, getppid(), 5), EPERM);
    CHECK_EQUAL(nice(2), 5);
    CHECK_FAILS(nice(-1), EPERM);
    CHECK_FAILS(setpriority(PRIO_PROCESS, 0, 0), EACCES);
}

TEST(only_root_gains_priority)
{
    CHECK_EQUAL(nice(3), 3);
    CHECK(exits_with(spawn(try_to_gain), 0));
}
