/*
 * Fails in a chosen way and place: `failures WAY [PLACE]`. Each way is reached through `attempt`,
 * so a backtrace must name that. tcc compiles this too.
 */
#include <assert.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAY __attribute__((noinline)) static void

#define PAGE            4096
#define SIGNAL_BASE     128
#define OWN_STATUS      7
#define UNMAPPED        0x70000000UL
#define NOT_CANONICAL   0x4141414141414141UL
#define HANDLER_STACK   0x10000
#define CANARY_DISTANCE 64

static volatile int sink;
static volatile int zero;
static int *volatile nowhere;
static const char *way;

WAY null_write(void)
{
    nowhere[2] = 1; /* the faulting line */
}

WAY null_in_libc(void)
{
    sink = (int)strlen((const char *)nowhere);
}

WAY null_in_assembly(void)
{
    __asm__ volatile("sub $128, %%rsp; call frameless; add $128, %%rsp" : : : "rax", "memory");
    sink = 1;
}

__asm__(".text; .globl frameless; .type frameless, @function; frameless: xor %eax, %eax;"
        "mov (%rax), %eax; ret; .size frameless, . - frameless");

WAY wild(void)
{
    sink = *(volatile int *)UNMAPPED;
}

WAY not_canonical(void)
{
    sink = *(volatile int *)NOT_CANONICAL;
}

WAY read_only(void)
{
    *(volatile char *)mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

WAY no_access(void)
{
    sink = *(volatile int *)mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

WAY null_call(void)
{
    ((void (*)(void))nowhere)();
    sink = 1;
}

WAY wild_jump(void)
{
    void (*volatile target)(void) = (void (*)(void))UNMAPPED;
    target();
    sink = 1;
}

WAY pong(void);

WAY ping(void)
{
    if (zero == 0) {
        pong();
    }
    sink++;
}

WAY pong(void)
{
    ping();
    sink--;
}

WAY recursion(void)
{
    ping();
    sink = 1;
}

WAY aborts(void)
{
    abort();
}

WAY asserts(void)
{
    assert(zero == 1);
}

/* The canary is the one word of the frame that equals the guard. */
WAY canary(void)
{
    extern uintptr_t __stack_chk_guard;
    volatile char buffer[CANARY_DISTANCE];
    buffer[zero] = 1;
    uintptr_t *word = __builtin_frame_address(0);
    while (*word != __stack_chk_guard) {
        word--;
    }
    *(volatile uintptr_t *)word = 0;
}

WAY illegal(void)
{
    __asm__ volatile("ud2");
}

WAY division(void)
{
    sink = (sink + OWN_STATUS) / zero;
}

WAY bus(void)
{
    int file = open("empty", O_RDWR | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    sink = *(volatile int *)mmap(NULL, PAGE, PROT_READ, MAP_SHARED, file, 0);
}

WAY heap_overflow(void)
{
    volatile char *volatile object = malloc(PAGE + PAGE);
    object[PAGE + PAGE] = 1;
}

/* The C library tries the pointer, and recovers. */
WAY probed(void)
{
    sink = pipe((int *)UNMAPPED);
}

/* As an overflow would, it makes its caller's return address one that the attacker knows. */
WAY forged_return(void)
{
    uintptr_t *const *frame = __builtin_frame_address(0);
    ((volatile uintptr_t *)*frame)[1] = UNMAPPED;
    *nowhere = 1;
}

#define ROW(name) {#name, name}

static const struct {
    const char *name;
    void (*function)(void);
} ways[] = {
    ROW(null_write), ROW(null_in_libc),  ROW(null_in_assembly), ROW(wild),      ROW(not_canonical),
    ROW(read_only),  ROW(no_access),     ROW(null_call),        ROW(wild_jump), ROW(recursion),
    ROW(aborts),     ROW(asserts),       ROW(canary),           ROW(illegal),   ROW(division),
    ROW(bus),        ROW(heap_overflow), ROW(forged_return),    ROW(probed),
};

__attribute__((noinline)) static void *attempt(void *unused)
{
    for (size_t index = 0; index < sizeof ways / sizeof *ways; index++) {
        if (strcmp(ways[index].name, way) == 0) {
            ways[index].function();
        }
    }
    sink = 1;
    return unused;
}

static void on_alarm(int number)
{
    attempt(NULL);
    sink = number;
}

static void on_failure(int number)
{
    _exit(number != 0 ? OWN_STATUS : 0);
}

/* The signal comes in a call to a server. */
__attribute__((noinline)) static void wait_for_alarm(void)
{
    struct sigaction action = {.sa_flags = SA_ONSTACK};
    stack_t stack = {.ss_sp = malloc(HANDLER_STACK), .ss_size = HANDLER_STACK};
    int ends[2];
    char byte;
    action.sa_handler = on_alarm;
    sigaltstack(&stack, NULL);
    sigaction(SIGALRM, &action, NULL);
    if (pipe(ends) == 0 && fork() == 0) {
        close(ends[1]);
        usleep(HANDLER_STACK);
        kill(getppid(), SIGALRM);
        _exit(0);
    }
    sink = (int)read(ends[0], &byte, 1);
}

static int in_child(int errors)
{
    int status;
    if (fork() == 0) {
        dup2(errors, STDERR_FILENO);
        attempt(NULL);
        _exit(0);
    }
    wait(&status);
    return WIFSIGNALED(status) ? SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

/* As under inetd. What the peer gets is copied to standard error. */
static int for_peer(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    int peer = socket(AF_INET, SOCK_STREAM, 0);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, 1) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0 ||
        connect(peer, (struct sockaddr *)&address, size) != 0) {
        return EXIT_FAILURE;
    }
    int served = accept(listener, NULL, NULL);
    int status = in_child(served);
    close(served);
    char byte;
    while (read(peer, &byte, 1) == 1) {
        (void)fputc(byte, stderr);
    }
    return status;
}

int main(int count, char **arguments)
{
    const char *place = count > 2 ? arguments[2] : "";
    pthread_t thread;
    way = arguments[1];
    if (strcmp(place, "thread") == 0) {
        pthread_create(&thread, NULL, attempt, NULL);
        return pthread_join(thread, NULL);
    }
    if (strcmp(place, "child") == 0) {
        return in_child(STDERR_FILENO);
    }
    if (strcmp(place, "socket") == 0) {
        return for_peer();
    }
    if (strcmp(place, "handler") == 0) {
        wait_for_alarm();
        return 0;
    }
    if (strcmp(place, "caught") == 0) {
        (void)signal(SIGSEGV, on_failure);
        (void)signal(SIGABRT, on_failure);
    }
    if (strcmp(place, "lost") == 0 && (unlink(arguments[0]) != 0 || chroot("/dev") != 0)) {
        return EXIT_FAILURE;
    }
    attempt(NULL);
    return 0;
}
