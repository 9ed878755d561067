/* Makes the error or the leak that its argument names, or holds objects in every legal way. */
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEP __attribute__((noinline)) static

#define SIZE       24
#define LARGE_SIZE 8192
#define OWN_STATUS 5
#define THREADS    3
#define CHAIN      50000
#define DISGUISE   0x5555555555555555UL

static volatile int sink;
static long number;

STEP char *make(size_t size)
{
    char *object = calloc(1, size);
    sink++;
    return object;
}

STEP void drop(void *object)
{
    free(object);
    sink++;
}

STEP void churn(size_t size)
{
    for (long round = 0; round < number; round++) {
        free(malloc(size));
    }
}

STEP void use_after_free(size_t size)
{
    char *volatile object = make(size);
    drop(object);
    churn(size);
    sink = (unsigned char)object[1];
}

STEP void stale_small(void)
{
    use_after_free(SIZE);
}

STEP void stale_large(void)
{
    use_after_free(LARGE_SIZE);
}

STEP void stale_moved(void)
{
    char *volatile object = make(SIZE);
    sink = realloc(object, LARGE_SIZE) != NULL;
    sink = (unsigned char)object[1];
}

STEP void overflow(void)
{
    volatile char *object = make(LARGE_SIZE);
    object[LARGE_SIZE] = 1;
}

STEP void double_free(void)
{
    char *volatile object = make(SIZE);
    drop(object);
    churn(SIZE);
    free(object);
    sink++;
}

/* Three of one size from one place, a large one, and two that hold only each other. */
STEP void leak(void)
{
    for (volatile int count = 0; count < 3; count++) {
        make(SIZE);
    }
    sink = memalign(LARGE_SIZE, LARGE_SIZE) != NULL;
    void **first = malloc(sizeof *first);
    void **second = realloc(malloc(1), 2 * sizeof *second);
    *first = (void *)second;
    *second = (void *)first;
    sink++;
}

STEP void leak_and_fail(void)
{
    leak();
    sink++;
}

/* The allocator's own pointers must hide none of these. */
STEP void leak_every_size(void)
{
    for (size_t size = 0; size < (size_t)number; size++) {
        sink = malloc(size) != NULL;
    }
}

static void *leak_in_thread(void *unused)
{
    leak();
    return unused;
}

STEP void leak_in_ended_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, leak_in_thread, NULL);
    pthread_join(thread, NULL);
}

/* The child is silent about its parent's leak, and fails for its own. */
STEP void leak_around_fork(void)
{
    int statuses[2];
    make(LARGE_SIZE + 1);
    for (int leaks = 0; leaks < 2; leaks++) {
        if (fork() == 0) {
            sink = leaks && make(1) != NULL;
            return;
        }
        wait(&statuses[leaks]);
    }
    (void)dprintf(STDOUT_FILENO, "%d %d\n", WEXITSTATUS(statuses[0]), WEXITSTATUS(statuses[1]));
    _exit(0);
}

static sem_t holding;
static _Thread_local char *volatile in_thread_data;
static char *volatile in_global;
static char *volatile in_array[SIZE];
static char *volatile interior;
static char *volatile past_the_end;
static char *volatile empty;
static void *volatile chain;

static void *hold_in_a_register(void *)
{
    uintptr_t disguised = (uintptr_t)make(SIZE) ^ DISGUISE;
    sem_post(&holding);
    __asm__ volatile("xor %1, %0; 1: jmp 1b" : "+r"(disguised) : "r"(DISGUISE));
    return NULL;
}

static void *hold_while_blocked(void *)
{
    char *volatile in_buffer[SIZE];
    char *volatile local = make(SIZE);
    in_buffer[number] = make(SIZE);
    in_thread_data = make(SIZE);
    sem_post(&holding);
    pause();
    return local + (in_buffer[number] != NULL);
}

static void *hold_as_a_result(void *)
{
    char *result = make(SIZE);
    sem_post(&holding);
    return result;
}

static void *allocate_for_ever(void *)
{
    for (;;) {
        free(make(SIZE));
    }
    return NULL;
}

static void on_signal(int)
{
    exit(0);
}

STEP void hold_in_data(void)
{
    static pthread_key_t key;
    char **mapped =
        mmap(NULL, LARGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapped[SIZE] = make(SIZE);
    mprotect((void *)mapped, LARGE_SIZE, PROT_READ);
    in_global = make(LARGE_SIZE);
    in_array[number + SIZE - 1] = make(SIZE);
    in_thread_data = make(SIZE);
    interior = make(SIZE) + SIZE - sizeof(void *);
    past_the_end = make(SIZE) + SIZE;
    empty = make(0);
    for (int count = 0; count < CHAIN; count++) {
        void **link = malloc(sizeof *link);
        *link = chain;
        chain = (void *)link;
    }
    pthread_key_create(&key, NULL);
    pthread_setspecific(key, make(SIZE));
    setenv("HELD", "by the C library", 1);
    putenv(strdup("PATH=/bin"));
    (void)fprintf(fopen("/dev/null", "w"), "%.30f", 1.0 / (sink + 2));
}

STEP void hold(void)
{
    void *(*const holders[THREADS])(void *) = {hold_in_a_register, hold_while_blocked,
                                               hold_as_a_result};
    char *volatile in_buffer[SIZE];
    char *volatile local = make(SIZE);
    pthread_t thread;
    in_buffer[number] = make(SIZE);
    hold_in_data();
    sem_init(&holding, 0, 0);
    for (int index = 0; index < THREADS; index++) {
        pthread_create(&thread, NULL, holders[index], NULL);
        sem_wait(&holding);
    }
    pthread_create(&thread, NULL, allocate_for_ever, NULL);
    usleep(CHAIN);
    exit(local == in_buffer[number]);
}

STEP void hold_under_a_handler(void)
{
    char *volatile local = make(SIZE);
    sigaltstack(&(stack_t){.ss_sp = make(SIGSTKSZ + LARGE_SIZE), .ss_size = SIGSTKSZ + LARGE_SIZE},
                NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    (void)raise(SIGUSR1);
    sink = local != NULL;
}

#define ROW(name) {#name, name}

static const struct {
    const char *name;
    void (*function)(void);
} cases[] = {
    ROW(stale_small),
    ROW(stale_large),
    ROW(stale_moved),
    ROW(overflow),
    ROW(double_free),
    ROW(leak),
    ROW(leak_and_fail),
    ROW(leak_every_size),
    ROW(leak_in_ended_thread),
    ROW(leak_around_fork),
    ROW(hold),
    ROW(hold_under_a_handler),
};

int main(int count, char **arguments)
{
    number = count > 2 ? strtol(arguments[2], NULL, 0) : 0;
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        if (strcmp(cases[index].name, arguments[1]) == 0) {
            cases[index].function();
            return cases[index].function == leak_and_fail ? OWN_STATUS : 0;
        }
    }
    return EXIT_FAILURE;
}
