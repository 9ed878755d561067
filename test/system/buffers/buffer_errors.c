/* `buffer_errors CASE buggy` misses one local or global. `buffer_errors CASE legal` is its twin. */
#include <alloca.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-*, bugprone-signal-handler): the errors are the point. */

#define SMALL       13
#define LARGE       100000
#define PAGE        4096
#define STACK_BYTES 0x20000
#define CASE        __attribute__((noinline)) static void

struct record {
    char text[40];
};

char zeros[SMALL];
char data[SMALL] = "data";
char large_zeros[LARGE];
const char constant[SMALL] = "constant";
const char *const pointers[] = {zeros, data};
int scalar;

static volatile int is_buggy;
static volatile size_t small = SMALL;
static char *volatile escaped;
static sigjmp_buf landing;

/* The optimizer learns nothing of what passes through here. */
static char *hidden(const void *pointer)
{
    escaped = (char *)pointer;
    return escaped;
}

static void look(const void *object, long offset)
{
    (void)*(volatile char *)(hidden(object) + offset);
}

static void poke(void *object, long offset)
{
    *(volatile char *)(hidden(object) + offset) = 1;
}

static void poke_end(void *object, long size)
{
    poke(object, size - 1 + is_buggy);
}

static void look_at_end(const void *object, long size)
{
    look(object, size - 1 + is_buggy);
}

CASE overflow(void)
{
    char buffer[SMALL];
    poke_end(buffer, sizeof buffer);
}

CASE underflow(void)
{
    char buffer[SMALL];
    look(buffer, -is_buggy);
}

CASE far_overflow(void)
{
    char buffer[SMALL];
    char neighbour[SMALL];
    poke(neighbour, 0);
    look(buffer, is_buggy ? SMALL + 120 : 0);
    poke(neighbour, 0);
}

CASE large_overflow(void)
{
    char buffer[LARGE];
    poke_end(buffer, sizeof buffer);
}

CASE aligned_overflow(void)
{
    _Alignas(PAGE) char buffer[SMALL];
    if ((size_t)hidden(buffer) % PAGE != 0) {
        abort();
    }
    poke_end(buffer, sizeof buffer);
}

CASE scalar_overflow(void)
{
    int number = 0;
    poke_end(&number, sizeof number);
}

CASE wide_overflow(void)
{
    char buffer[SMALL];
    *(volatile long *)(hidden(buffer) + SMALL - sizeof(long) + is_buggy) = 0;
}

CASE library_overflow(void)
{
    char buffer[SMALL];
    strcpy(hidden(buffer), is_buggy ? "thirteen long" : "twelve long.");
}

CASE varying_overflow(void)
{
    char buffer[small];
    poke_end(buffer, SMALL);
}

CASE alloca_overflow(void)
{
    poke_end(alloca(small), SMALL);
}

__attribute__((noinline)) void take_record(struct record record)
{
    poke_end(&record, sizeof record);
}

CASE argument_overflow(void)
{
    take_record((struct record){"argument"});
}

CASE leave_local(void)
{
    char buffer[SMALL];
    poke(buffer, 0);
}

CASE leave_varying(void)
{
    char buffer[small];
    poke(buffer, 0);
}

static void look_back(void)
{
    if (is_buggy) {
        look(escaped, 4);
    }
}

CASE use_after_return(void)
{
    leave_local();
    look_back();
}

CASE varying_use_after_return(void)
{
    leave_varying();
    look_back();
}

CASE use_after_scope(void)
{
    {
        char buffer[SMALL];
        poke(buffer, 0);
    }
    look_back();
}

CASE jump_out(void)
{
    char buffer[SMALL];
    poke(buffer, 0);
    siglongjmp(landing, 1);
}

/* The frame that is jumped to keeps its own local. */
CASE use_after_longjmp(void)
{
    char kept[SMALL];
    if (sigsetjmp(landing, 1) == 0) {
        jump_out();
    }
    look_back();
    poke(kept, SMALL - 1);
}

CASE overflow_after_longjmp(void)
{
    if (sigsetjmp(landing, 1) == 0) {
        char wide[small * 100];
        poke(wide, 0);
        jump_out();
    }
    overflow();
}

static void (*volatile errand)(void);

static void run_errand(int number)
{
    (void)number;
    errand();
}

__attribute__((noinline)) static void in_handler(void (*function)(void), int flags)
{
    char interrupted[SMALL];
    stack_t stack = {.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    errand = function;
    sigaltstack(&stack, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = run_errand, .sa_flags = flags}, NULL);
    poke(interrupted, 0);
    raise(SIGUSR1);
    poke(interrupted, SMALL - 1);
}

CASE overflow_in_handler(void)
{
    in_handler(overflow, 0);
}

CASE overflow_on_signal_stack(void)
{
    in_handler(overflow, SA_ONSTACK);
}

CASE use_after_leaving_signal_stack(void)
{
    if (sigsetjmp(landing, 1) == 0) {
        in_handler(jump_out, SA_ONSTACK);
    }
    look_back();
}

CASE jump_at_once(void)
{
    siglongjmp(landing, 1);
}

CASE use_of_interrupted_frame(void)
{
    if (sigsetjmp(landing, 1) == 0) {
        in_handler(jump_at_once, SA_ONSTACK);
    }
    look_back();
}

static void *start_errand(void *unused)
{
    errand();
    return unused;
}

static void in_thread(void (*function)(void), void *stack)
{
    pthread_attr_t attributes;
    pthread_t thread;
    errand = function;
    pthread_attr_init(&attributes);
    if (stack != NULL) {
        pthread_attr_setstack(&attributes, stack, STACK_BYTES);
    }
    if (pthread_create(&thread, &attributes, start_errand, NULL) != 0) {
        abort();
    }
    pthread_join(thread, NULL);
}

CASE overflow_in_thread(void)
{
    in_thread(overflow, NULL);
}

CASE overflow_on_given_stack(void)
{
    in_thread(overflow, malloc(STACK_BYTES));
}

CASE overflow_on_local_stack(void)
{
    _Alignas(16) char stack[STACK_BYTES];
    in_thread(overflow, stack);
}

CASE use_after_longjmp_in_thread(void)
{
    in_thread(use_after_longjmp, malloc(STACK_BYTES));
}

CASE overflow_escaped(void)
{
    poke_end(escaped, SMALL);
}

CASE overflow_from_another_thread(void)
{
    char buffer[SMALL];
    hidden(buffer);
    in_thread(overflow_escaped, NULL);
}

/* The child's locals close and open while the parent's stay as they are. */
static void in_child(void (*function)(void))
{
    char shared[SMALL];
    int status = 0;
    poke(shared, 0);
    if (fork() == 0) {
        function();
        return;
    }
    wait(&status);
    poke(shared, SMALL - 1);
    _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

CASE overflow_in_child(void)
{
    in_child(overflow_escaped);
}

CASE use_after_return_in_child(void)
{
    in_child(use_after_return);
}

CASE global_overflow(void)
{
    poke_end(zeros, sizeof zeros);
}

CASE global_overflow_in_child(void)
{
    in_child(global_overflow);
}

CASE global_underflow(void)
{
    poke(data, -is_buggy);
}

CASE far_global_overflow(void)
{
    poke(data, is_buggy ? SMALL + 200 : 0);
}

CASE large_global_overflow(void)
{
    poke_end(large_zeros, sizeof large_zeros);
}

CASE global_overflow_by_pages(void)
{
    memset(hidden(large_zeros), 1, LARGE + (is_buggy * 2 * PAGE));
}

CASE global_scalar_overflow(void)
{
    poke_end(&scalar, sizeof scalar);
}

CASE static_overflow(void)
{
    static char kept[SMALL];
    poke_end(kept, sizeof kept);
}

CASE constant_overflow(void)
{
    look_at_end(constant, sizeof constant);
}

CASE relocated_overflow(void)
{
    look_at_end(pointers, sizeof pointers);
}

CASE literal_overflow(void)
{
    look_at_end("literal", sizeof "literal");
}

/* The kernel checks its own copies, and refuses. */
CASE system_call_overflow(void)
{
    char buffer[SMALL];
    int ends[2];
    pipe(ends);
    write(ends[1], "more than thirteen bytes", 2 * SMALL - 2);
    if (read(ends[0], hidden(buffer), SMALL + is_buggy) < 0) {
        exit(errno);
    }
}

#define ROW(name) {#name, name}

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    ROW(overflow),
    ROW(underflow),
    ROW(far_overflow),
    ROW(large_overflow),
    ROW(aligned_overflow),
    ROW(scalar_overflow),
    ROW(wide_overflow),
    ROW(library_overflow),
    ROW(varying_overflow),
    ROW(alloca_overflow),
    ROW(argument_overflow),
    ROW(use_after_return),
    ROW(varying_use_after_return),
    ROW(use_after_scope),
    ROW(use_after_longjmp),
    ROW(overflow_after_longjmp),
    ROW(overflow_in_handler),
    ROW(overflow_on_signal_stack),
    ROW(use_after_leaving_signal_stack),
    ROW(use_of_interrupted_frame),
    ROW(overflow_in_thread),
    ROW(overflow_on_given_stack),
    ROW(overflow_on_local_stack),
    ROW(use_after_longjmp_in_thread),
    ROW(overflow_from_another_thread),
    ROW(overflow_in_child),
    ROW(use_after_return_in_child),
    ROW(global_overflow),
    ROW(global_overflow_in_child),
    ROW(global_underflow),
    ROW(far_global_overflow),
    ROW(large_global_overflow),
    ROW(global_overflow_by_pages),
    ROW(global_scalar_overflow),
    ROW(static_overflow),
    ROW(constant_overflow),
    ROW(relocated_overflow),
    ROW(literal_overflow),
    ROW(system_call_overflow),

};

int main(int count, char **arguments)
{
    for (size_t index = 0; count == 3 && index < sizeof cases / sizeof cases[0]; index++) {
        if (strcmp(arguments[1], cases[index].name) == 0) {
            is_buggy = strcmp(arguments[2], "buggy") == 0;
            cases[index].run();
            puts("finished");
            return 0;
        }
    }
    return 2;
}

/* NOLINTEND(clang-analyzer-*, bugprone-signal-handler) */
