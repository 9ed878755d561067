/* Those who wait for one thing are woken one at a time, and none of them may be forgotten. */
#include "files.h"

#include <sys/file.h>
#include <sys/mman.h>

static int set_range(int file, int command, short type, off_t start, off_t length)
{
    return fcntl(file, command, &(struct flock){.l_type = type, .l_start = start, .l_len = length});
}

TEST(a_reader_that_fails_passes_its_turn_on)
{
    int ends[2];
    pid_t readers[3];
    CHECK_EQUAL(pipe(ends), 0);
    IN_BACKGROUND (readers[0]) {
        void *closed = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK_FAILS(read(ends[0], closed, 1), EFAULT);
    }
    let_others_run();
    for (int i = 1; i < 3; i++) {
        IN_BACKGROUND (readers[i]) {
            CHECK_STRING(take(ends[0], 1), "x");
        }
    }
    let_others_run();
    put(ends[1], "xx");
    finish(readers[1]);
    finish(readers[2]);
    put(ends[1], "x");
    finish(readers[0]);
}

TEST(sharers_pass_a_waiter_for_an_exclusive_flock)
{
    int file = must_open("file", O_RDWR | O_CREAT);
    pid_t waiters[3];
    CHECK_EQUAL(flock(file, LOCK_EX), 0);
    for (int i = 0; i < 3; i++) {
        IN_BACKGROUND (waiters[i]) {
            CHECK_EQUAL(flock(must_open("file", O_RDWR), i == 0 ? LOCK_EX : LOCK_SH), 0);
        }
        let_others_run();
    }
    CHECK_EQUAL(flock(file, LOCK_SH), 0);
    finish(waiters[1]);
    finish(waiters[2]);
    CHECK_EQUAL(flock(file, LOCK_UN), 0);
    finish(waiters[0]);
}

TEST(an_upgrade_passes_those_whom_its_own_lock_blocks)
{
    int file = must_open("file", O_RDWR | O_CREAT);
    int ready[2];
    pid_t stranger;
    pid_t upgrader;
    CHECK_EQUAL(pipe(ready) | set_range(file, F_SETLK, F_RDLCK, 0, 1), 0);
    IN_BACKGROUND (stranger) {
        CHECK_EQUAL(set_range(file, F_SETLKW, F_WRLCK, 0, 1), 0);
    }
    let_others_run();
    IN_BACKGROUND (upgrader) {
        CHECK_EQUAL(set_range(file, F_SETLK, F_RDLCK, 0, 1), 0);
        put(ready[1], "x");
        CHECK_EQUAL(set_range(file, F_SETLKW, F_WRLCK, 0, 1), 0);
    }
    take(ready[0], 1);
    let_others_run();
    CHECK_EQUAL(system("rerand --verify vfs") | close(file), 0);
    finish(upgrader);
    finish(stranger);
}

enum {
    OWNERS = 3,
    MODEL_BYTES = 400,
    STEPS = 6000
};

struct order {
    short type;
    int start;
    int length;
};

static void obey(int file, int orders, int answers)
{
    for (struct order order; read(orders, &order, sizeof order) == sizeof order;) {
        put(answers, set_range(file, F_SETLK, order.type, order.start, order.length) ? "n" : "y");
    }
}

static bool model_allows(short held[OWNERS][MODEL_BYTES], int owner, struct order order)
{
    for (int other = 0; other < OWNERS && order.type != F_UNLCK; other++) {
        for (int byte = order.start; other != owner && byte < order.start + order.length; byte++) {
            if (held[other][byte] == F_WRLCK ||
                (held[other][byte] == F_RDLCK && order.type == F_WRLCK)) {
                return false;
            }
        }
    }
    return true;
}

TEST(many_record_locks_agree_with_a_table_of_bytes)
{
    static const short types[] = {F_RDLCK, F_WRLCK, F_UNLCK, F_UNLCK};
    static short held[OWNERS][MODEL_BYTES];
    int file = must_open("file", O_RDWR | O_CREAT);
    int orders[OWNERS][2];
    int answers[2];
    pid_t owners[OWNERS];
    CHECK_EQUAL(pipe(answers), 0);
    for (int owner = 0; owner < OWNERS; owner++) {
        CHECK_EQUAL(pipe(orders[owner]), 0);
        IN_BACKGROUND (owners[owner]) {
            obey(file, orders[owner][0], answers[1]);
        }
    }
    for (int step = 0; step < STEPS; step++) {
        int owner = (int)(random() % OWNERS);
        struct order order = {.type = types[random() % 4],
                              .length = 1 + (int)(random() % (step % 16 ? 4 : 60))};
        order.start = (int)(random() % (MODEL_BYTES - order.length));
        bool is_allowed = model_allows(held, owner, order);
        CHECK_EQUAL(write(orders[owner][1], &order, sizeof order), sizeof order);
        CHECK_STRING(take(answers[0], 1), is_allowed ? "y" : "n");
        for (int byte = 0; is_allowed && byte < order.length; byte++) {
            held[owner][order.start + byte] = order.type;
        }
    }
    for (int owner = 0; owner < OWNERS; owner++) {
        CHECK_EQUAL(kill(owners[owner], SIGKILL), 0);
        wait_status(owners[owner]);
    }
    CHECK_EQUAL(set_range(file, F_SETLK, F_WRLCK, 0, 0), 0);
}
