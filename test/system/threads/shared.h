/* What the tests of threads share. */
#ifndef TEST_THREADS_SHARED_H
#define TEST_THREADS_SHARED_H

#include "test/system/process/support.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SETTLE_US    50000
#define SOON_NS      20000000L
#define SECOND_NS    1000000000L

static atomic_int about_to_wait;

static inline pthread_t start(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, body, argument), 0);
    return thread;
}

static inline void *finish(pthread_t thread)
{
    void *result = NULL;
    CHECK_EQUAL(pthread_join(thread, &result), 0);
    return result;
}

/* For a body that adds one to `about_to_wait` just before a call that waits. */
static inline pthread_t start_waiter(void *(*body)(void *), void *argument)
{
    int before = about_to_wait;
    pthread_t thread = start(body, argument);
    while (about_to_wait == before) {
        usleep(TICK_US);
    }
    for (int turn = 0; turn < 3; turn++) {
        usleep(SETTLE_US / 3);
    }
    return thread;
}

static inline void *sleep_for_ever(void *)
{
    about_to_wait++;
    idle();
    return NULL;
}

static inline void *echo(void *argument)
{
    return argument;
}

static inline struct timespec from_now(clockid_t clock, long duration_ns)
{
    struct timespec time;
    CHECK_EQUAL(clock_gettime(clock, &time), 0);
    time.tv_sec += (time.tv_nsec + duration_ns) / SECOND_NS;
    time.tv_nsec = (time.tv_nsec + duration_ns) % SECOND_NS;
    return time;
}

static inline bool has_come(clockid_t clock, struct timespec time)
{
    struct timespec now = from_now(clock, 0);
    return now.tv_sec > time.tv_sec || (now.tv_sec == time.tv_sec && now.tv_nsec >= time.tv_nsec);
}

static inline void *map_shared(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

/* Runs `body` in so many threads at once, and gives each its number. */
static inline void in_threads(void *(*body)(void *), size_t count)
{
    pthread_t *threads = calloc(count, sizeof *threads);
    for (size_t index = 0; index < count; index++) {
        threads[index] = start(body, (void *)index);
    }
    for (size_t index = 0; index < count; index++) {
        finish(threads[index]);
    }
    free(threads);
}

#endif
