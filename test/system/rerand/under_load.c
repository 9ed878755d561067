/*
 * under_load COMMAND [ARGUMENT...]
 * Runs a command while four workers keep the servers busy with files, pipes, forks and signals.
 * Each step of each worker is numbered and checked, so a message that is lost or repeated either
 * fails a check or hangs. Prints how many steps each took, and exits with the command's status.
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

static uint64_t use_pipes(void)
{
    uint64_t step = 0;
    int ends[2];

    EXPECT(pipe(ends) == 0);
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

static const struct {
    const char *name;
    uint64_t (*work)(void);
} workers[] = {
    {"files", use_files}, {"pipes", use_pipes}, {"forks", use_forks}, {"signals", use_signals}};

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
