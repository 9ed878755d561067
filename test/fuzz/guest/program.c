/*
 * fuzz_calls user|component SEED CALLS
 *
 * Runs as root, and has rounds of random calls made by an ordinary user's processes, or by the
 * component `fuzzer`. In half of a user's rounds, several threads make them at once.
 * A round may well end its own caller. At the end, this prints how often each
 * request succeeded. Whether the system came to harm is for test_fuzzing.py to see.
 */
#include "fuzz.h"

#include "interfaces/protocols/pm.h"
#include "interfaces/protocols/rm.h"
#include "interfaces/protocols/vfs.h"

#include <err.h>
#include <fcntl.h>
#include <mqueue.h>
#include <netinet/in.h>
#include <pthread.h>
#include <riffle/service.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUZZ_USER        60001
#define CALLS_A_ROUND    1500
#define EXTRA_THREADS    3
#define CALLS_A_CHILD    40
#define ALARM_US         2000 /* ends a call that waits */
#define THREAD_ALARM_NS  6000000
#define PATIENCE_US      20000
#define SECRET_BYTES     0x10000
#define QUEUED_BYTES     64
#define FINDING_SIZE     120
#define ROUND_SEED_SHIFT 32
#define COMPONENT_NAME   "fuzzer"

/* Shared with the workers. */
struct progress {
    uint64_t calls;
    uint32_t successes[COMPONENT_SLOTS][FUZZ_REQUEST_TYPES];
    char finding[FINDING_SIZE];
};

static volatile struct progress *progress;

static void ignore(int signal)
{
    (void)signal;
}

static void become_user(void)
{
    if (setgid(FUZZ_USER) != 0 || setuid(FUZZ_USER) != 0) {
        err(EXIT_FAILURE, "can't become a user");
    }
}

/* Random calls would seldom get as far as a connection. Whatever fails here is just left out. */
static void open_sockets(void)
{
    const struct sockaddr_in own = {
        .sin_family = AF_INET, .sin_port = htons(FUZZ_PORT), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const struct sockaddr *address = (const struct sockaddr *)&own;
    const int is_on = 1;

    for (int type = SOCK_STREAM; type <= SOCK_DGRAM; type++) {
        int server = socket(AF_INET, type | SOCK_NONBLOCK, 0);
        (void)setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &is_on, sizeof is_on);
        /* NOLINTBEGIN(bugprone-unused-return-value): a failure is as good an input */
        (void)bind(server, address, sizeof own);
        (void)listen(server, 2);
        (void)connect(socket(AF_INET, type, 0), address, sizeof own);
        (void)accept(server, NULL, NULL);
        /* NOLINTEND(bugprone-unused-return-value) */
    }
}

static void prepare_worker(void)
{
    const struct itimerval alarms = {.it_value.tv_usec = ALARM_US, .it_interval.tv_usec = ALARM_US};
    const char *folder = fuzz_one_in(2) ? "/tmp/fuzz" : "/var/tmp/fuzz";

    (void)mkdir(folder, S_IRWXU);
    if (chown(folder, FUZZ_USER, FUZZ_USER) != 0 || chmod(folder, S_IRWXU) != 0) {
        err(EXIT_FAILURE, "%s", folder);
    }
    (void)!chdir(folder);
    setsid();
    become_user();
    for (int number = 1; number <= PM_SIGNALS; number++) {
        if (number != SIGSEGV && number != SIGILL && number != SIGTRAP && number != SIGBUS &&
            number != SIGFPE) {
            sigaction(number, &(struct sigaction){.sa_handler = ignore}, NULL);
        }
    }
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++) {
        close(number);
    }
    setitimer(ITIMER_REAL, &alarms, NULL);
    if (!fuzz_one_in(3)) {
        fuzz_open_local_sockets();
    }
    if (fuzz_one_in(2)) {
        open_sockets();
    }
    if (fuzz_one_in(2)) {
        (void)mq_open("/fuzz", O_RDWR | O_CREAT, S_IRWXU,
                      &(struct mq_attr){.mq_maxmsg = 2, .mq_msgsize = QUEUED_BYTES});
    }
}

static void make_calls(int count)
{
    for (int left = count; left > 0; left--) {
        progress->calls++;
        struct outcome outcome = fuzz_make_call();
        if (outcome.finding != NULL) {
            snprintf((char *)progress->finding, FINDING_SIZE, "request %u of endpoint %u: %s",
                     outcome.type, outcome.server, outcome.finding);
        }
        if (outcome.result >= 0 && outcome.type < FUZZ_REQUEST_TYPES) {
            progress->successes[outcome.server % COMPONENT_SLOTS][outcome.type]++;
        }
        if (outcome.server == ENDPOINT_PM && outcome.type == PM_FORK && outcome.result == 0) {
            fuzz_seed(fuzz_random());
            left = left < CALLS_A_CHILD ? left / 2 : CALLS_A_CHILD;
        }
        /* A turn would else last for hundreds of calls. */
        if (fuzz_arena_is_shared && fuzz_one_in(4)) {
            sched_yield();
        }
    }
}

/* Its alarm is slower than the first thread's, so that the others change what it waits for. */
static void *work_in_thread(void *)
{
    const struct timespec period = {.tv_nsec = THREAD_ALARM_NS};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGALRM,
                             .sigev_notify_thread_id = gettid()};
    timer_t timer;

    if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) {
        timer_settime(timer, 0, &(struct itimerspec){.it_value = period, .it_interval = period},
                      NULL);
    }
    fuzz_remember((uint64_t)gettid());
    make_calls(CALLS_A_ROUND / EXTRA_THREADS);
    return NULL;
}

static _Noreturn void work(void)
{
    prepare_worker();
    fuzz_arena_is_shared = fuzz_one_in(2);
    for (int count = 0; fuzz_arena_is_shared && count < EXTRA_THREADS; count++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, work_in_thread, NULL) == 0) {
            progress->successes[ENDPOINT_PM][PM_THREAD_CREATE]++;
        }
    }
    make_calls(fuzz_arena_is_shared ? CALLS_A_ROUND / EXTRA_THREADS : CALLS_A_ROUND);
    _exit(EXIT_SUCCESS);
}

static pid_t fork_or_die(void)
{
    pid_t child = fork();
    if (child < 0) {
        err(EXIT_FAILURE, "root can't fork");
    }
    return child;
}

/* Leaves root's bytes in freed pages, blocks, pipes and sockets, and in two files of its own. */
static void scatter_secrets(void)
{
    static const char *const paths[] = {"/tmp/secret", "/var/tmp/secret"};
    static char secret[SECRET_BYTES];
    int ends[2];

    memset(secret, FUZZ_SECRET_BYTE, sizeof secret);
    for (size_t index = 0; index < COUNT(paths); index++) {
        int file = open(paths[index], O_RDWR | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
        if (write(file, secret, sizeof secret) < 0 || ftruncate(file, PAGE_BYTES) != 0 ||
            mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, file, 0) == MAP_FAILED) {
            err(EXIT_FAILURE, "root can't write %s", paths[index]);
        }
    }
    if (pipe(ends) != 0 || write(ends[1], secret, sizeof secret) < 0) {
        err(EXIT_FAILURE, "root can't use a pipe");
    }
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 ||
        write(ends[1], secret, sizeof secret) < 0) {
        err(EXIT_FAILURE, "root can't use a local socket");
    }
}

/* They outlast their processes, as files do. */
static void remove_queues(void)
{
    char name[VFS_NAME_LENGTH + 1];

    while (ask_vfs_queue_next(ENDPOINT_VFS, NO_BUFFER, buffer_out(name, sizeof name)) == 0) {
        ask_vfs_queue_unlink(ENDPOINT_VFS, buffer_in(name, strlen(name)));
    }
}

static void end_round(void)
{
    int status = 0;
    pid_t child = fork_or_die();

    if (child == 0) {
        scatter_secrets();
        become_user();
        kill(-1, SIGKILL);
        _exit(EXIT_SUCCESS);
    }
    if (waitpid(child, &status, 0) != child || status != 0) {
        errx(EXIT_FAILURE, "root's helper ended with status %#x", status);
    }
}

/* A worker that has stopped itself, or waits with its alarm off, makes no more calls. */
static void run_as_user(void)
{
    pid_t worker = fork_or_die();
    uint64_t calls = progress->calls;
    uint64_t seen = UINT64_MAX;

    if (worker == 0) {
        work();
    }
    while (seen != progress->calls || seen == calls) {
        seen = progress->calls;
        usleep(PATIENCE_US);
        if (waitpid(worker, NULL, WNOHANG) == worker) {
            break;
        }
    }
    end_round();
    waitpid(worker, NULL, 0);
    remove_queues();
}

static void run_as_component(void)
{
    struct message message = {
        .type = FUZZ_RUN,
        .buffers = {buffer_lend(fuzz_arena, sizeof fuzz_arena, BUFFER_READ | BUFFER_WRITE)}};
    int64_t endpoint = service_look_up(COMPONENT_NAME);

    if (endpoint == -ESRCH) {
        ask_rm_start(ENDPOINT_RM, (struct rm_service){COMPONENT_NAME});
        return;
    }
    if (endpoint < 0) {
        errx(EXIT_FAILURE, "first run: service start ./" COMPONENT_NAME ".component");
    }
    PAYLOAD_AS(struct fuzz_run, &message.payload)->seed = fuzz_random();
    int64_t result = ipc_call((endpoint_t)endpoint, &message);
    if (result == FUZZ_FAILED) {
        strcpy((char *)progress->finding, "the log has the component's finding");
    }
    progress->calls += result == FUZZ_PASSED ? FUZZ_BATCH : 0;
}

static void print_successes(void)
{
    for (unsigned slot = 0; slot < COMPONENT_SLOTS; slot++) {
        for (unsigned type = 0; type < FUZZ_REQUEST_TYPES; type++) {
            if (progress->successes[slot][type] != 0) {
                printf("%u %u %u\n", slot, type, progress->successes[slot][type]);
            }
        }
    }
}

int main(int count, char **arguments)
{
    bool is_user = count == 4 && strcmp(arguments[1], "user") == 0;

    if (!is_user && (count != 4 || strcmp(arguments[1], "component") != 0)) {
        errx(2, "usage: fuzz_calls user|component SEED CALLS");
    }
    uint64_t seed = strtoull(arguments[2], NULL, 0);
    uint64_t calls = strtoull(arguments[3], NULL, 0);
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED) {
        err(EXIT_FAILURE, "mmap");
    }
    fuzz_find_components();
    end_round();
    for (uint64_t round = 0; progress->calls < calls; round++) {
        fuzz_seed((seed << ROUND_SEED_SHIFT) + round);
        (is_user ? run_as_user : run_as_component)();
        if (progress->finding[0] != '\0') {
            errx(EXIT_FAILURE, "round %lu: %s", round, (char *)progress->finding);
        }
    }
    print_successes();
    return EXIT_SUCCESS;
}
