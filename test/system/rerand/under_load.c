/*
 * under_load COMMAND [ARGUMENT...]
 * Runs a command while six workers use files, pipes, sockets, forks, signals and threads.
 * Each step of each worker is numbered and checked, so a message that is lost or repeated either
 * fails a check or hangs. Prints how many steps each took, and exits with the command's status.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <mqueue.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define BLOCK_WORDS     1500 /* not a multiple of any block or buffer */
#define BLOCKS_PER_FILE 16
#define STATUS_BROKEN   99

#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            err(STATUS_BROKEN, "%s: not %s", __func__, #condition);                                \
        }                                                                                          \
    } while (0)

static volatile bool *should_stop;
static volatile sig_atomic_t signals_taken;

static void fill(uint64_t *block, uint64_t step)
{
    for (uint64_t i = 0; i < BLOCK_WORDS; i++) {
        block[i] = step * BLOCK_WORDS + i;
    }
}

static void write_block(int file, uint64_t step)
{
    uint64_t block[BLOCK_WORDS];

    fill(block, step);
    EXPECT(write(file, block, sizeof block) == sizeof block);
}

/* False at the end of the file. */
static bool read_block(int file, uint64_t step)
{
    uint64_t block[BLOCK_WORDS];
    uint64_t expected[BLOCK_WORDS];
    size_t done = 0;
    ssize_t count = 1;

    while (done < sizeof block && count > 0) {
        count = read(file, (char *)block + done, sizeof block - done);
        done += count > 0 ? count : 0;
    }
    fill(expected, step);
    EXPECT(count >= 0 && (done == 0 || memcmp(block, expected, sizeof block) == 0));
    return done != 0;
}

static pid_t must_fork(void)
{
    pid_t child = fork();

    EXPECT(child >= 0);
    return child;
}

static int status_of(pid_t child)
{
    int status;

    EXPECT(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

/* A repeated append, creation or removal would show. The sync keeps the disk driver busy. */
static uint64_t use_files(void)
{
    uint64_t step = 0;

    for (; !*should_stop; step += BLOCKS_PER_FILE) {
        int file = open("load.new", O_RDWR | O_CREAT | O_EXCL | O_APPEND, 0600);
        EXPECT(file >= 0);
        for (int i = 0; i < BLOCKS_PER_FILE; i++) {
            write_block(file, step + i);
        }
        EXPECT(fsync(file) == 0 && rename("load.new", "load.done") == 0);
        EXPECT(lseek(file, 0, SEEK_SET) == 0);
        for (int i = 0; i <= BLOCKS_PER_FILE; i++) {
            EXPECT(read_block(file, step + i) == (i < BLOCKS_PER_FILE));
        }
        EXPECT(unlink("load.done") == 0 && close(file) == 0);
    }
    return step;
}

static uint64_t stream_through(const int ends[2])
{
    uint64_t step = 0;
    pid_t reader = must_fork();
    if (reader == 0) {
        close(ends[1]);
        while (read_block(ends[0], step)) {
            step++;
        }
        _exit(step % STATUS_BROKEN);
    }
    close(ends[0]);
    while (!*should_stop) {
        write_block(ends[1], step++);
    }
    close(ends[1]);
    EXPECT(status_of(reader) == (int)(step % STATUS_BROKEN));
    return step;
}

static uint64_t use_pipes(void)
{
    int ends[2];

    EXPECT(pipe(ends) == 0);
    return stream_through(ends);
}

/* TCP, over the guest's own loopback. */
static uint64_t use_sockets(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    int client = socket(AF_INET, SOCK_STREAM, 0);

    EXPECT(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0);
    EXPECT(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    EXPECT(connect(client, (struct sockaddr *)&address, size) == 0);
    int server = accept(listener, NULL, NULL);
    EXPECT(server >= 0 && close(listener) == 0);
    return stream_through((int[]){server, client});
}

static uint64_t use_forks(void)
{
    uint64_t step = 0;

    for (; !*should_stop; step++) {
        pid_t child = must_fork();
        if (child == 0) {
            _exit(step % STATUS_BROKEN);
        }
        EXPECT(status_of(child) == (int)(step % STATUS_BROKEN));
        EXPECT(waitpid(-1, NULL, WNOHANG) == -1);
    }
    return step;
}

static void take_signal(int number)
{
    (void)number;
    signals_taken++;
}

static void await_signal(uint64_t step)
{
    sigset_t none;

    sigemptyset(&none);
    sigsuspend(&none);
    EXPECT((uint64_t)signals_taken == step + 1);
}

/* Two processes answer each other's signals. */
static uint64_t use_signals(void)
{
    uint64_t step = 0;
    sigset_t blocked;
    int status;

    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = take_signal}, NULL);
    pid_t partner = must_fork();
    while (partner == 0) {
        await_signal(step++);
        EXPECT(kill(getppid(), SIGUSR1) == 0);
    }
    while (!*should_stop) {
        EXPECT(kill(partner, SIGUSR1) == 0);
        await_signal(step++);
        EXPECT(sigpending(&blocked) == 0 && !sigismember(&blocked, SIGUSR1));
    }
    EXPECT(kill(partner, SIGKILL) == 0 && waitpid(partner, &status, 0) == partner);
    EXPECT(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    return step;
}

/* A step's number goes round a ring of threads, of which each waits in another way. */
static struct {
    int pipe[2];
    mqd_t queue;
    pthread_t signalled;
    pthread_mutex_t mutex;
    pthread_cond_t change;
    uint64_t arrived;
} ring = {.mutex = PTHREAD_MUTEX_INITIALIZER, .change = PTHREAD_COND_INITIALIZER};

static void *from_pipe_to_queue(void *)
{
    for (uint64_t step = 0;; step++) {
        EXPECT(read_block(ring.pipe[0], step));
        EXPECT(mq_send(ring.queue, (const char *)&step, sizeof step, 0) == 0);
    }
}

static void *from_queue_to_signal(void *expected)
{
    uint64_t step = 0;

    EXPECT(mq_receive(ring.queue, (char *)&step, sizeof step, NULL) == sizeof step);
    EXPECT(step == *(uint64_t *)expected && pthread_kill(ring.signalled, SIGUSR2) == 0);
    return expected;
}

static void *from_signal_to_condition(void *signals)
{
    for (;;) {
        EXPECT(sigwaitinfo(signals, NULL) == SIGUSR2);
        pthread_mutex_lock(&ring.mutex);
        ring.arrived++;
        pthread_cond_signal(&ring.change);
        pthread_mutex_unlock(&ring.mutex);
    }
}

static uint64_t use_threads(void)
{
    const struct mq_attr sizes = {.mq_maxmsg = 1, .mq_msgsize = sizeof(uint64_t)};
    uint64_t step = 0;
    pthread_t reader;
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR2);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    ring.queue = mq_open("/load", O_RDWR | O_CREAT, 0600, &sizes);
    EXPECT(mq_unlink("/load") == 0 && pipe(ring.pipe) == 0);
    EXPECT(pthread_create(&reader, NULL, from_pipe_to_queue, NULL) == 0);
    EXPECT(pthread_create(&ring.signalled, NULL, from_signal_to_condition, &signals) == 0);
    for (; !*should_stop; step++) {
        pthread_t receiver;
        void *result = NULL;
        EXPECT(pthread_create(&receiver, NULL, from_queue_to_signal, &step) == 0);
        write_block(ring.pipe[1], step);
        EXPECT(pthread_join(receiver, &result) == 0 && result == &step);
        pthread_mutex_lock(&ring.mutex);
        while (ring.arrived == step) {
            pthread_cond_wait(&ring.change, &ring.mutex);
        }
        EXPECT(ring.arrived == step + 1);
        pthread_mutex_unlock(&ring.mutex);
    }
    EXPECT(pthread_cancel(reader) == 0 && pthread_join(reader, NULL) == 0);
    EXPECT(pthread_cancel(ring.signalled) == 0 && pthread_join(ring.signalled, NULL) == 0);
    return step;
}

static const struct {
    const char *name;
    uint64_t (*work)(void);
} workers[] = {{"files", use_files}, {"pipes", use_pipes},     {"sockets", use_sockets},
               {"forks", use_forks}, {"signals", use_signals}, {"threads", use_threads}};

#define WORKER_COUNT (sizeof workers / sizeof workers[0])

int main(int count, char **arguments)
{
    pid_t children[WORKER_COUNT];

    should_stop = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    EXPECT(count > 1 && should_stop != MAP_FAILED);
    for (size_t i = 0; i < WORKER_COUNT; i++) {
        children[i] = must_fork();
        if (children[i] == 0) {
            printf("%s: %lu steps\n", workers[i].name, workers[i].work());
            return 0;
        }
    }
    pid_t command = must_fork();
    if (command == 0) {
        execvp(arguments[1], arguments + 1);
        err(STATUS_BROKEN, "%s", arguments[1]);
    }
    int status = status_of(command);
    *should_stop = true;
    for (size_t i = 0; i < WORKER_COUNT; i++) {
        EXPECT(status_of(children[i]) == 0);
    }
    return status;
}
