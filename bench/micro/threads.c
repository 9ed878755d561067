/* Threads: a lock that nobody else wants, a thread's whole life, and a hand-off between two. */
#include "bench/micro/micro.h"
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t change = PTHREAD_COND_INITIALIZER;
static pthread_t partner;
static bool is_partners_turn;
static bool should_stop;

static void lock_and_unlock(void)
{
    REQUIRE(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
}

static void *echo(void *argument)
{
    return argument;
}

static void create_and_join(void)
{
    pthread_t thread;
    void *result = NULL;
    REQUIRE(pthread_create(&thread, NULL, echo, &thread) == 0);
    REQUIRE(pthread_join(thread, &result) == 0 && result == &thread);
}

/* Gives the turn away, and waits to have it back. Returns whether to go on. */
static bool pass_turn(bool to_partner, bool stops)
{
    pthread_mutex_lock(&mutex);
    is_partners_turn = to_partner;
    should_stop |= stops;
    pthread_cond_signal(&change);
    while (is_partners_turn == to_partner && !should_stop) {
        pthread_cond_wait(&change, &mutex);
    }
    bool goes_on = !should_stop;
    pthread_mutex_unlock(&mutex);
    return goes_on;
}

static void *answer(void *argument)
{
    while (pass_turn(false, false)) {
    }
    return argument;
}

static void hand_off(void)
{
    REQUIRE(pass_turn(true, false));
}

/* A C library may skip its locks' atomic steps until there is a second thread. */
static void start_partner(void)
{
    REQUIRE(pthread_create(&partner, NULL, answer, NULL) == 0);
    hand_off();
}

static void end_partner(void)
{
    pass_turn(true, true);
    REQUIRE(pthread_join(partner, NULL) == 0);
}

const struct benchmark thread_benchmarks[] = {
    {.name = "mutex",
     .operate = lock_and_unlock,
     .set_up = start_partner,
     .tear_down = end_partner},
    {.name = "thread", .operate = create_and_join},
    {.name = "condition", .operate = hand_off, .set_up = start_partner, .tear_down = end_partner},
    {0},
};
