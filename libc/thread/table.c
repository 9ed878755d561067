/* A handle is a number that is not soon used again, so a stale one is refused and harms nothing. */
#include "libc/thread/table.h"
#include "libc/posix/signal_delivery.h"
#include "libc/thread/futex.h"
#include <pthread.h>
#include <string.h>

#define BUCKETS     256
#define LAST_HANDLE (1U << 30) /* a lock's word has room for it */

char __is_threaded;

static unsigned lock;
static struct thread *buckets[BUCKETS];
static uint32_t last_handle = FIRST_HANDLE;
static uint32_t running;
static bool has_lost_threads;

sigset_t __table_lock(void)
{
    sigset_t mask = __signal_block_all();

    __cancel_hold();
    __word_lock(&lock, __self()->handle);
    return mask;
}

void __table_unlock(sigset_t mask)
{
    __word_unlock(&lock, 0);
    __cancel_release();
    __signal_set_mask(mask); /* last, as a handler may jump away */
}

static struct thread **find_link(pthread_t handle)
{
    struct thread **link = &buckets[handle % BUCKETS];

    while (*link != NULL && (*link)->handle != handle) {
        link = &(*link)->next;
    }
    return link;
}

static void enter(struct thread *thread)
{
    thread->next = NULL;
    *find_link(thread->handle) = thread;
    running++;
}

void __table_start(void)
{
    if (!__is_threaded) {
        enter(__self());
        __is_threaded = true;
    }
}

void __table_add(struct thread *thread)
{
    do {
        last_handle = last_handle % LAST_HANDLE + 1;
    } while (*find_link(last_handle) != NULL);
    thread->handle = last_handle;
    enter(thread);
}

void __table_remove(const struct thread *thread)
{
    running -= !thread->has_ended;
    *find_link(thread->handle) = thread->next;
}

struct thread *__table_find(pthread_t handle)
{
    return handle == __self()->handle ? __self() : *find_link(handle);
}

void __table_visit(void (*visit)(struct thread *thread))
{
    for (size_t index = 0; index < BUCKETS; index++) {
        for (struct thread *thread = buckets[index]; thread != NULL; thread = thread->next) {
            visit(thread);
        }
    }
}

bool __table_count_end(void)
{
    if (running <= 1) {
        return true;
    }
    running--;
    __self()->has_ended = true;
    return false;
}

void __table_keep_only_self(void)
{
    memset(buckets, 0, sizeof buckets);
    running = 0;
    lock = 0;
    has_lost_threads = true;
    __self()->is_awaited = false;
    enter(__self());
}

bool __table_knows(uint32_t handle)
{
    if (!has_lost_threads) {
        return true;
    }
    sigset_t mask = __table_lock();
    bool is_known = *find_link(handle) != NULL;
    __table_unlock(mask);
    return is_known;
}

int32_t __thread_id(void)
{
    /* Its creator holds the lock until it has stored the ID. */
    if (__atomic_load_n(&__self()->id, __ATOMIC_ACQUIRE) == 0) {
        __table_unlock(__table_lock());
    }
    return __self()->id;
}

pthread_t pthread_self(void)
{
    return __self()->handle;
}

int pthread_equal(pthread_t first, pthread_t second)
{
    return first == second;
}

pid_t gettid(void)
{
    return __thread_id();
}
