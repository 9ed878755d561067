/* guarded CASE: what test_guarded_programs.py builds with --cfi. A plain build only has its base.
 */
#include "test/check.h"

#include <fcntl.h>
#include <pthread.h>
#include <riffle/kernel.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEPTH       4000
#define STACK_BYTES (1 << 20)
#define THREADS     300

static sigjmp_buf way_back;
static volatile uintptr_t fault_address;
static volatile int sink;

static __attribute__((noinline)) int descend(int depth, void (*at_bottom)(void))
{
    if (depth == 0) {
        at_bottom();
        return 0;
    }
    sink = descend(depth - 1, at_bottom);
    return sink + 1;
}

static void nothing(void)
{
    sink = 0;
}

static void *recurse(void *result)
{
    *(int *)result = descend(DEPTH, nothing);
    return NULL;
}

static void note_fault(int, siginfo_t *fault, void *)
{
    fault_address = (uintptr_t)fault->si_addr;
    siglongjmp(way_back, 1);
}

/* Only code of the program's own can learn it: null has no shadow, so this faults at the base. */
static uintptr_t base_of_gs(void)
{
    struct sigaction action = {.sa_sigaction = note_fault, .sa_flags = SA_SIGINFO};

    sigaction(SIGSEGV, &action, NULL);
    if (sigsetjmp(way_back, 1) == 0) {
        __asm__ volatile("cmpb $0, %%gs:0" : : : "memory");
    }
    return fault_address;
}

TEST(print_base)
{
    printf("base %lx\n", base_of_gs());
}

TEST(no_call_reaches_a_shadow)
{
    char *shadow = (char *)__builtin_frame_address(0) + base_of_gs() + sizeof(void *);
    char *page = shadow - (uintptr_t)shadow % PAGE_BYTES;

    CHECK(*(void **)shadow == __builtin_return_address(0));
    CHECK_FAILS(read(open("/dev/zero", O_RDONLY), shadow, 1), EFAULT);
    CHECK_FAILS(write(open("file", O_WRONLY | O_CREAT, 0600), shadow, 1), EFAULT);
    CHECK(munmap(page, PAGE_BYTES) != 0 && mprotect(page, PAGE_BYTES, PROT_READ) != 0);
    CHECK_EQUAL(kernel_shadow_enable(), -EBUSY);
    /* The shadow of this would be within reach. */
    CHECK(mmap((void *)USER_START, PAGE_BYTES, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED);
}

static pid_t child;

static __attribute__((noinline)) void fork_here(void)
{
    child = fork();
}

/* The child overwrites what its parent will return through, if they share a shadow. */
TEST(a_child_has_its_own_copy)
{
    int status = 0;

    CHECK_EQUAL(descend(DEPTH, fork_here), DEPTH);
    if (child == 0) {
        int depth = 0;
        recurse(&depth);
        _exit(depth != DEPTH);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void handle(int)
{
    sink = descend(DEPTH / 4, nothing);
}

static __attribute__((noinline)) void raise_signal(void)
{
    (void)raise(SIGUSR1);
}

TEST(a_stack_may_be_anywhere)
{
    static char in_image[STACK_BYTES];
    void *mapped = mmap(0, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *stacks[] = {in_image, malloc(STACK_BYTES), mapped};

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
    for (size_t i = 0; i < sizeof stacks / sizeof *stacks; i++) {
        pthread_attr_t attributes;
        pthread_t thread;
        int depth = 0;
        CHECK_EQUAL(sigaltstack(&(stack_t){.ss_sp = stacks[i], .ss_size = STACK_BYTES}, NULL), 0);
        CHECK_EQUAL(descend(DEPTH, raise_signal), DEPTH);
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, stacks[i], STACK_BYTES);
        CHECK(pthread_create(&thread, &attributes, recurse, &depth) == 0);
        CHECK(pthread_join(thread, NULL) == 0 && depth == DEPTH);
    }
}

static void *touch_stack(void *)
{
    sink = descend(PAGE_BYTES / sizeof(void *), nothing);
    return NULL;
}

static void run_threads(void)
{
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, touch_stack, NULL) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
}

static int64_t free_frames(void)
{
    struct system_info system;

    kernel_system_info(&system);
    return (int64_t)system.free_frames;
}

/* Each thread's shadow has several pages, and so has each child's. */
TEST(a_shadow_goes_with_its_stack)
{
    run_threads();
    int64_t before = free_frames();
    run_threads();
    for (int i = 0; i < THREADS; i++) {
        if (fork() == 0) {
            _exit(touch_stack(NULL) != NULL);
        }
        wait(NULL);
    }
    CHECK(before - free_frames() < THREADS);
}

static __attribute__((noinline)) void jump_back(void)
{
    siglongjmp(way_back, 1);
}

TEST(a_copy_of_a_jump_buffer_will_do)
{
    sigjmp_buf copy;

    if (sigsetjmp(way_back, 0) == 0) {
        memcpy(copy, way_back, sizeof copy);
        if (sigsetjmp(way_back, 1) == 0) {
            descend(DEPTH, jump_back);
        }
        memcpy(way_back, copy, sizeof copy);
        descend(DEPTH, jump_back);
    }
}

static void elsewhere(void)
{
    _exit(0);
}

TEST(forge_jump)
{
    const int saved_return = 7;

    if (sigsetjmp(way_back, 0) == 0) {
        way_back->__registers[saved_return] = (uintptr_t)elsewhere;
        jump_back();
    }
    abort();
}

static void on_abort(int)
{
    _exit(0);
}

static __attribute__((noinline)) void victim(void)
{
    ((void *volatile *)__builtin_frame_address(0))[1] = (void *)elsewhere;
}

static void *hijack(void *)
{
    victim();
    return &way_back;
}

TEST(forge_return_in_a_thread)
{
    pthread_t thread;

    (void)signal(SIGABRT, on_abort);
    pthread_create(&thread, NULL, hijack, NULL);
    pthread_join(thread, NULL);
    abort();
}
