/*
 * `crowds KIND N` is `scaling` for the things that servers keep in order or wake in turn: waiting
 * processes, locks, pipes, and names that are searched for.
 */
#include "bench/kinds.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>

#define PLACE           "/tmp/crowds"
#define PRIVATE         0700
#define NAME_SIZE       32
#define ROUNDS          8
#define PIPES_A_PROCESS 2000
#define LONG_SECONDS    100000
#define SCATTER         7919 /* a prime, so its multiples visit every place in turn */
#define MS_PER_SECOND   1000

/* Runs the statement that follows in each of `count` children. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `number` is a name that it declares. */
#define IN_CHILDREN(number, count)                                                                 \
    for (long number = 0; (number) < (count); (number)++)                                          \
        for (; checked_fork() == 0; _exit(0))
/* NOLINTEND(bugprone-macro-parentheses) */

static pid_t checked_fork(void)
{
    pid_t child = fork();
    REQUIRE(child >= 0);
    return child;
}

static void reap(long count)
{
    for (long number = 0; number < count; number++) {
        int status = -1;
        REQUIRE(wait(&status) > 0 && status == 0);
    }
}

static void pass_byte(int descriptor)
{
    REQUIRE(write(descriptor, "x", 1) == 1);
}

static void await_bytes(int descriptor, long count)
{
    for (char byte = 0; count > 0; count--) {
        REQUIRE(read(descriptor, &byte, 1) == 1);
    }
}

static void hold_readers(long count)
{
    int jobs[2];
    int done[2];
    REQUIRE(pipe(jobs) == 0 && pipe(done) == 0);
    IN_CHILDREN (number, count) {
        char byte = 0;
        REQUIRE(close(jobs[1]) == 0);
        do {
            pass_byte(done[1]);
        } while (read(jobs[0], &byte, 1) == 1);
    }
    await_bytes(done[0], count);
    for (long job = 0; job < ROUNDS * count; job++) {
        pass_byte(jobs[1]);
        await_bytes(done[0], 1);
    }
    REQUIRE(close(jobs[1]) == 0);
    reap(count);
}

static int open_place(void)
{
    int file = open(PLACE, O_RDWR | O_CREAT, PRIVATE);
    REQUIRE(file >= 0);
    return file;
}

static void queue_up(long count, void (*set)(int file, bool is_locked))
{
    int ready[2];
    int held = open_place();
    REQUIRE(pipe(ready) == 0);
    set(held, true);
    IN_CHILDREN (number, count) {
        int file = open_place();
        pass_byte(ready[1]);
        for (int round = 0; round < ROUNDS; round++) {
            set(file, true);
            set(file, false);
        }
    }
    await_bytes(ready[0], count);
    set(held, false);
    reap(count);
    REQUIRE(unlink(PLACE) == 0);
}

static void set_flock(int file, bool is_locked)
{
    REQUIRE(flock(file, is_locked ? LOCK_EX : LOCK_UN) == 0);
}

static void set_record(int file, bool is_locked)
{
    REQUIRE(lockf(file, is_locked ? F_LOCK : F_ULOCK, 1) == 0);
}

static void hold_flock_waiters(long count)
{
    queue_up(count, set_flock);
}

static void hold_lock_waiters(long count)
{
    queue_up(count, set_record);
}

static void hold_locks(long count)
{
    int file = open_place();
    for (long step = 0; step < 2 * count; step++) {
        struct flock lock = {.l_type = step < count ? F_WRLCK : F_UNLCK,
                             .l_start = 2 * (step * SCATTER % count),
                             .l_len = 1};
        REQUIRE(fcntl(file, F_SETLK, &lock) == 0);
    }
    REQUIRE(unlink(PLACE) == 0);
}

static void hold_pipes(long count)
{
    int gate[2];
    int ready[2];
    long processes = count / PIPES_A_PROCESS;
    REQUIRE(count % PIPES_A_PROCESS == 0 && pipe(gate) == 0 && pipe(ready) == 0);
    IN_CHILDREN (number, processes) {
        for (int made = 0; made < PIPES_A_PROCESS; made++) {
            int ends[2];
            struct stat status;
            REQUIRE(pipe(ends) == 0 && fstat(ends[0], &status) == 0 && S_ISFIFO(status.st_mode));
        }
        pass_byte(ready[1]);
        await_bytes(gate[0], 1);
    }
    await_bytes(ready[0], processes);
    for (long number = 0; number < processes; number++) {
        pass_byte(gate[1]);
    }
    reap(processes);
}

/* Each has a deadline in pm and one in vfs, and keeps changing both. */
static void hold_sleepers(long count)
{
    int ready[2];
    int(*bells)[2] = calloc(ROUNDS, sizeof *bells);
    REQUIRE(bells != NULL && pipe(ready) == 0);
    for (int round = 0; round < ROUNDS; round++) {
        REQUIRE(pipe(bells[round]) == 0);
    }
    IN_CHILDREN (number, count) {
        for (int round = 0; round < ROUNDS; round++) {
            int seconds = LONG_SECONDS + (int)((number + round) * SCATTER % LONG_SECONDS);
            struct pollfd bell = {.fd = bells[round][0], .events = POLLIN};
            alarm((unsigned)seconds);
            pass_byte(ready[1]);
            REQUIRE(poll(&bell, 1, seconds * MS_PER_SECOND) == 1);
        }
    }
    for (int round = 0; round < ROUNDS; round++) {
        await_bytes(ready[0], count);
        pass_byte(bells[round][1]);
    }
    reap(count);
    free(bells);
}

static void signal_job(pid_t job, int signal, int options)
{
    REQUIRE(waitpid(-1, NULL, WNOHANG) == 0 && kill(-job, signal) == 0);
    REQUIRE(waitpid(-job, NULL, options) == job);
}

static void hold_jobs(long count)
{
    pid_t *jobs = calloc((size_t)count, sizeof(*jobs));
    REQUIRE(jobs != NULL);
    for (long number = 0; number < count; number++) {
        jobs[number] = checked_fork();
        while (jobs[number] == 0) {
            pause();
        }
        REQUIRE(setpgid(jobs[number], 0) == 0);
    }
    for (long number = 0; number < count; number++) {
        signal_job(jobs[number], SIGTSTP, WUNTRACED);
        signal_job(jobs[number], SIGCONT, WCONTINUED);
        signal_job(jobs[number], SIGKILL, 0);
    }
    free(jobs);
}

static const char *path_of(long number)
{
    static char path[NAME_SIZE];
    (void)snprintf(path, sizeof(path), PLACE "/%07ld", number);
    return path;
}

static void make_folders(long count)
{
    REQUIRE(mkdir(PLACE, PRIVATE) == 0);
    for (long number = 0; number < count; number++) {
        REQUIRE(mkdir(path_of(number), PRIVATE) == 0);
    }
}

static void hold_working_folders(long count)
{
    make_folders(count);
    for (long number = 0; number < count; number++) {
        char path[PATH_MAX];
        REQUIRE(chdir(path_of(number)) == 0 && getcwd(path, sizeof(path)) != NULL);
        REQUIRE(strcmp(path, path_of(number)) == 0);
    }
    for (long number = 0; number < count; number++) {
        REQUIRE(rmdir(path_of(number)) == 0);
    }
    REQUIRE(rmdir(PLACE) == 0);
}

/* A listing goes on from each place in turn, just after the name that was there has gone. */
static void hold_listing_places(long count)
{
    make_folders(count);
    long *places = calloc((size_t)count, sizeof(*places));
    DIR *folder = opendir(PLACE);
    REQUIRE(places != NULL && folder != NULL && readdir(folder) && readdir(folder));
    for (long number = 0; number < count; number++) {
        places[number] = telldir(folder);
        REQUIRE(readdir(folder) != NULL);
    }
    for (long number = count - 2; number >= 0; number--) {
        REQUIRE(rmdir(path_of(number)) == 0);
        seekdir(folder, places[number]);
        const struct dirent *entry = readdir(folder);
        REQUIRE(entry != NULL && whole_number(entry->d_name) == count - 1);
    }
    REQUIRE((count == 0 || rmdir(path_of(count - 1)) == 0) && rmdir(PLACE) == 0);
    REQUIRE(closedir(folder) == 0);
    free(places);
}

int main(int count, char **arguments)
{
    static const struct kind kinds[] = {
        {"readers", hold_readers},
        {"flock-waiters", hold_flock_waiters},
        {"lock-waiters", hold_lock_waiters},
        {"locks", hold_locks},
        {"pipes", hold_pipes},
        {"sleepers", hold_sleepers},
        {"jobs", hold_jobs},
        {"working-folders", hold_working_folders},
        {"listing-places", hold_listing_places},
        {0},
    };
    return run_kind(kinds, count, arguments);
}
