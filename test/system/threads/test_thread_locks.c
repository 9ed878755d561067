/* Locks of each kind, between threads and between processes. A holder yields, so that they clash.
 */
#include "shared.h"

#define ROUNDS  300
#define WORKERS 4

static struct shared {
    pthread_mutex_t mutex;
    pthread_cond_t change;
    pthread_rwlock_t rwlock;
    pthread_barrier_t barrier;
    pthread_spinlock_t spin;
    sem_t semaphore;
    volatile long counts[4];
    long turn;
    atomic_long serials;
} *shared;

static void prepare(int sharing, int robustness)
{
    pthread_mutexattr_t mutex;
    pthread_condattr_t change;
    pthread_rwlockattr_t rwlock;
    pthread_barrierattr_t barrier;
    shared = map_shared(sizeof *shared);
    pthread_mutexattr_init(&mutex);
    pthread_mutexattr_setpshared(&mutex, sharing);
    pthread_mutexattr_setrobust(&mutex, robustness);
    pthread_mutex_init(&shared->mutex, &mutex);
    pthread_condattr_init(&change);
    pthread_condattr_setpshared(&change, sharing);
    pthread_cond_init(&shared->change, &change);
    pthread_rwlockattr_init(&rwlock);
    pthread_rwlockattr_setpshared(&rwlock, sharing);
    pthread_rwlock_init(&shared->rwlock, &rwlock);
    pthread_barrierattr_init(&barrier);
    pthread_barrierattr_setpshared(&barrier, sharing);
    pthread_barrier_init(&shared->barrier, &barrier, WORKERS);
    pthread_spin_init(&shared->spin, sharing);
    sem_init(&shared->semaphore, sharing, 1);
}

static void add_slowly(int which)
{
    long before = shared->counts[which];
    sched_yield();
    shared->counts[which] = before + 1;
}

static void take_turn(long number)
{
    pthread_mutex_lock(&shared->mutex);
    while (shared->turn % WORKERS != number) {
        CHECK_EQUAL(pthread_cond_wait(&shared->change, &shared->mutex), 0);
    }
    shared->turn++;
    pthread_cond_broadcast(&shared->change);
    pthread_mutex_unlock(&shared->mutex);
}

static void *contend(void *number)
{
    for (int round = 0; round < ROUNDS; round++) {
        CHECK_EQUAL(pthread_mutex_lock(&shared->mutex), 0);
        add_slowly(0);
        CHECK_EQUAL(pthread_mutex_unlock(&shared->mutex), 0);

        CHECK_EQUAL(pthread_rwlock_wrlock(&shared->rwlock), 0);
        add_slowly(1);
        CHECK_EQUAL(pthread_rwlock_unlock(&shared->rwlock), 0);
        CHECK_EQUAL(pthread_rwlock_rdlock(&shared->rwlock), 0);
        long seen = shared->counts[1];
        sched_yield();
        CHECK_EQUAL(shared->counts[1], seen);
        CHECK_EQUAL(pthread_rwlock_unlock(&shared->rwlock), 0);

        pthread_spin_lock(&shared->spin);
        add_slowly(2);
        pthread_spin_unlock(&shared->spin);

        CHECK_EQUAL(sem_wait(&shared->semaphore), 0);
        add_slowly(3);
        sem_post(&shared->semaphore);

        take_turn((long)number);
        shared->serials += pthread_barrier_wait(&shared->barrier) == PTHREAD_BARRIER_SERIAL_THREAD;
        CHECK(shared->counts[3] >= (round + 1L) * WORKERS);
    }
    return NULL;
}

static void check_counts(void)
{
    for (size_t which = 0; which < COUNT(shared->counts); which++) {
        CHECK_EQUAL(shared->counts[which], ROUNDS * WORKERS);
    }
    CHECK_EQUAL(shared->serials, ROUNDS);
}

TEST(locks_exclude_threads)
{
    prepare(PTHREAD_PROCESS_PRIVATE, PTHREAD_MUTEX_STALLED);
    in_threads(contend, WORKERS);
    check_counts();
}

static long next_number;

static void contend_as_process(void)
{
    contend((void *)next_number);
}

TEST(shared_locks_exclude_processes)
{
    pid_t children[WORKERS];
    prepare(PTHREAD_PROCESS_SHARED, PTHREAD_MUTEX_ROBUST);
    for (next_number = 0; next_number < WORKERS; next_number++) {
        children[next_number] = spawn(contend_as_process);
    }
    for (size_t index = 0; index < WORKERS; index++) {
        CHECK(exits_with(children[index], 0));
    }
    check_counts();
}

static volatile int steps;

static void note_step(int, siginfo_t *, void *context)
{
    const uint8_t *next = (const uint8_t *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    steps++;
    calls += next[0] == 0x0f && next[1] == 0x05; /* syscall */
}

/* With the trap flag, the handler sees each instruction before it runs. */
static int kernel_calls_of(void (*body)(void))
{
    calls = 0;
    handle_with_info(SIGTRAP, note_step, 0);
    __asm__ volatile("pushf; orl $0x100, (%%rsp); popf" : : : "memory");
    body();
    __asm__ volatile("pushf; andl $~0x100, (%%rsp); popf" : : : "memory");
    return calls;
}

static void use_each_lock(void)
{
    pthread_mutex_lock(&shared->mutex);
    pthread_cond_signal(&shared->change);
    pthread_mutex_unlock(&shared->mutex);
    pthread_rwlock_wrlock(&shared->rwlock);
    pthread_rwlock_unlock(&shared->rwlock);
    sem_wait(&shared->semaphore);
    sem_post(&shared->semaphore);
    (void)ferror(stdout);
}

static void yield(void)
{
    sched_yield();
}

TEST(a_lock_that_nobody_else_wants_makes_no_kernel_call)
{
    start_waiter(sleep_for_ever, NULL);
    for (int sharing = 0; sharing <= PTHREAD_PROCESS_SHARED; sharing++) {
        prepare(sharing, sharing);
        CHECK_EQUAL(kernel_calls_of(use_each_lock), 0);
    }
    CHECK(steps > 100 && kernel_calls_of(yield) == 1);
}

static void *time_out_on_each(void *)
{
    struct timespec end = from_now(CLOCK_REALTIME, SOON_NS);
    CHECK(pthread_mutex_timedlock(&shared->mutex, &end) == ETIMEDOUT &&
          has_come(CLOCK_REALTIME, end));
    end = from_now(CLOCK_MONOTONIC, SOON_NS);
    CHECK_EQUAL(pthread_rwlock_clockrdlock(&shared->rwlock, CLOCK_MONOTONIC, &end), ETIMEDOUT);
    CHECK(has_come(CLOCK_MONOTONIC, end));
    end = from_now(CLOCK_REALTIME, SOON_NS);
    CHECK_FAILS(sem_timedwait(&shared->semaphore, &end), ETIMEDOUT);
    CHECK(has_come(CLOCK_REALTIME, end));

    end.tv_nsec = SECOND_NS;
    CHECK_EQUAL(pthread_mutex_timedlock(&shared->mutex, &end), EINVAL);
    CHECK_EQUAL(pthread_mutex_trylock(&shared->mutex), EBUSY);
    CHECK_EQUAL(pthread_rwlock_unlock(&shared->rwlock), EPERM);
    return NULL;
}

TEST(waits_end_at_their_deadlines_and_no_sooner)
{
    for (int robustness = 0; robustness <= PTHREAD_MUTEX_ROBUST; robustness++) {
        prepare(PTHREAD_PROCESS_PRIVATE, robustness);
        pthread_mutex_lock(&shared->mutex);
        pthread_rwlock_wrlock(&shared->rwlock);
        CHECK_EQUAL(pthread_rwlock_rdlock(&shared->rwlock), EDEADLK);
        sem_wait(&shared->semaphore);
        in_threads(time_out_on_each, 20);
    }
}

static void *lock_and_leave(void *)
{
    CHECK_EQUAL(pthread_mutex_lock(&shared->mutex), 0);
    return NULL;
}

static void lock_and_exec(void)
{
    lock_and_leave(NULL);
    sem_post(&shared->semaphore);
    execl("/bin/sleep", "sleep", "1000", NULL);
}

TEST(a_robust_mutex_tells_of_its_owners_death)
{
    prepare(PTHREAD_PROCESS_SHARED, PTHREAD_MUTEX_ROBUST);
    finish(start(lock_and_leave, NULL));
    CHECK_EQUAL(pthread_mutex_trylock(&shared->mutex), EOWNERDEAD);
    CHECK_EQUAL(pthread_mutex_consistent(&shared->mutex), 0);
    CHECK_EQUAL(pthread_mutex_unlock(&shared->mutex), 0);

    sem_wait(&shared->semaphore);
    pid_t child = spawn(lock_and_exec);
    sem_wait(&shared->semaphore);
    CHECK_EQUAL(pthread_mutex_lock(&shared->mutex), EOWNERDEAD);
    CHECK_EQUAL(pthread_mutex_unlock(&shared->mutex), 0);
    CHECK_EQUAL(pthread_mutex_lock(&shared->mutex), ENOTRECOVERABLE);
    kill(child, SIGKILL);
}

static void *unlock_anothers(void *mutex)
{
    return (void *)(intptr_t)pthread_mutex_unlock(mutex);
}

TEST(mutexes_of_other_types_check_their_owners)
{
    pthread_mutexattr_t attributes;
    pthread_mutex_t mutex;
    pthread_mutexattr_init(&attributes);
    for (int type = PTHREAD_MUTEX_RECURSIVE; type <= PTHREAD_MUTEX_ERRORCHECK; type++) {
        bool nests = type == PTHREAD_MUTEX_RECURSIVE;
        pthread_mutexattr_settype(&attributes, type);
        pthread_mutex_init(&mutex, &attributes);
        CHECK_EQUAL(pthread_mutex_lock(&mutex), 0);
        CHECK_EQUAL(pthread_mutex_lock(&mutex), nests ? 0 : EDEADLK);
        CHECK_EQUAL(finish(start(unlock_anothers, &mutex)), EPERM);
        CHECK_EQUAL(pthread_mutex_unlock(&mutex), 0);
        CHECK_EQUAL(pthread_mutex_unlock(&mutex), nests ? 0 : EPERM);
        CHECK_EQUAL(pthread_mutex_destroy(&mutex), 0);
    }
}

static pthread_cond_t *doomed;

static void *await_doomed(void *)
{
    pthread_mutex_lock(&shared->mutex);
    about_to_wait++;
    while (doomed != NULL) {
        pthread_cond_wait(doomed, &shared->mutex);
    }
    pthread_mutex_unlock(&shared->mutex);
    return NULL;
}

/* The heap would report a waiter that touched it afterwards. */
TEST(a_condition_can_be_freed_right_after_a_broadcast)
{
    prepare(PTHREAD_PROCESS_PRIVATE, PTHREAD_MUTEX_STALLED);
    doomed = calloc(1, sizeof *doomed);
    pthread_t waiters[] = {start_waiter(await_doomed, NULL), start_waiter(await_doomed, NULL)};
    pthread_mutex_lock(&shared->mutex);
    pthread_cond_broadcast(doomed);
    CHECK_EQUAL(pthread_cond_destroy(doomed), 0);
    free(doomed);
    doomed = NULL;
    pthread_mutex_unlock(&shared->mutex);
    finish(waiters[0]);
    finish(waiters[1]);
}

static sem_t copied;

static void *await_copy(void *)
{
    about_to_wait++;
    CHECK_EQUAL(sem_wait(&copied), 0);
    return NULL;
}

static void post_own_copy(void)
{
    pthread_t waiter = start_waiter(await_copy, NULL);
    sem_post(&copied);
    finish(waiter);
}

TEST(a_forked_copy_of_a_shared_semaphore_steals_no_wake)
{
    sem_init(&copied, true, 0);
    pthread_t waiter = start_waiter(await_copy, NULL);
    CHECK(exits_with(spawn(post_own_copy), 0));
    sem_post(&copied);
    finish(waiter);
}

static void write_by_path(void)
{
    execl("/bin/sh", "sh", "-c", "printf shared >/dev/shm/object", NULL);
}

static void open_as_another_user(void)
{
    CHECK_EQUAL(setuid(ALICE), 0);
    CHECK(sem_open("/named", 0) == SEM_FAILED && errno == EACCES);
    CHECK_FAILS(shm_open("/object", O_RDONLY, 0), EACCES);
    CHECK_FAILS(shm_unlink("/object"), EACCES);
}

static void post_named(void)
{
    CHECK_EQUAL(sem_post(sem_open("/named", 0)), 0);
}

TEST(named_semaphores_and_shared_memory_are_found_by_name)
{
    sem_t *named = sem_open("/named", O_CREAT | O_EXCL, 0600, 0);
    CHECK(named != SEM_FAILED && sem_open("/named", O_CREAT, 0600, 5) == named);
    CHECK(sem_open("/named", O_CREAT | O_EXCL, 0600, 0) == SEM_FAILED && errno == EEXIST);
    pid_t child = spawn(post_named);
    CHECK(sem_wait(named) == 0 && exits_with(child, 0));

    int object = shm_open("/object", O_RDWR | O_CREAT | O_EXCL, 0600);
    CHECK(exits_with(spawn(write_by_path), 0));
    CHECK_STRING(mmap(NULL, 100, PROT_READ, MAP_SHARED, object, 0), "shared");
    CHECK(exits_with(spawn(open_as_another_user), 0));
    CHECK_FAILS(shm_open("/../tmp/escape", O_RDWR | O_CREAT, 0600), EINVAL);

    CHECK(sem_unlink("/named") == 0 && shm_unlink("/object") == 0);
    CHECK(sem_close(named) == 0 && sem_post(named) == 0 && sem_close(named) == 0);
    CHECK(sem_open("/named", 0) == SEM_FAILED && errno == ENOENT);

    char path[32];
    CHECK(chdir("/dev/shm") == 0 && strcmp(getcwd(path, sizeof path), "/dev/shm") == 0);
    CHECK(chdir("..") == 0 && strcmp(getcwd(path, sizeof path), "/dev") == 0);
}
