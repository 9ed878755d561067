/* Pseudo-terminals at their limits, and across moves and crashes. This is Riffle's own. */
#include "pseudo_terminal.h"

#define USERS_LIMIT  256
#define SYSTEM_LIMIT 1024
#define LONG_SIZE    100000

static int open_all_masters(void)
{
    int count = 0;
    while (open("/dev/ptmx", O_RDWR) >= 0) {
        count++;
    }
    CHECK_EQUAL(errno, ENOSPC);
    return count;
}

TEST(users_leave_terminals_for_root)
{
    for (int round = 0; round < 2; round++) {
        IN_CHILD {
            CHECK_EQUAL(setresuid(ALICE, ALICE, 0), 0);
            CHECK_EQUAL(open_all_masters(), USERS_LIMIT);
            CHECK_FAILS(posix_openpt(O_RDWR), EAGAIN);
            CHECK_EQUAL(seteuid(0) | setresuid(BOB, BOB, 0), 0);
            CHECK_EQUAL(open_all_masters(), USERS_LIMIT);
            CHECK_EQUAL(seteuid(0) | setresuid(BOB + 1, BOB + 1, 0), 0);
            CHECK_EQUAL(open_all_masters(), 0);
            CHECK_EQUAL(seteuid(0) | setuid(0), 0);
            struct pair pair = open_pair();
            CHECK_STRING(ttyname(pair.slave), "/dev/pts/512");
            CHECK_EQUAL(open_all_masters(), SYSTEM_LIMIT - (2 * USERS_LIMIT) - 1);
            CHECK_EQUAL(system("rerand --verify vfs tty && [ $(ls /dev/pts | wc -l) = 1024 ]"), 0);
            put(pair.master, "still\r");
            expect(pair.slave, "still\n");
        }
    }
}

TEST(no_signal_of_a_burst_is_lost)
{
    static char keys[2000];
    memset(keys, '\003', sizeof keys - 1);
    struct pair pair = open_pair();
    pid_t leader = 0;
    IN_BACKGROUND (leader) {
        block_all_signals();
        log_in(pair);
        put(pair.slave, "in");
        await_signal(SIGQUIT);
    }
    expect(pair.master, "in");
    put(pair.master, keys);
    put(pair.master, "\034");
    finish(leader);
}

TEST(a_long_write_of_signals_lets_programs_run)
{
    static char keys[1 << 20];
    memset(keys, '\003', sizeof keys);
    struct pair pair = open_pair();
    pid_t leader = 0;
    IN_BACKGROUND (leader) {
        block_all_signals();
        log_in(pair);
        put(pair.slave, "in");
        await_signal(SIGINT);
        kill(getppid(), SIGUSR1);
        await_signal(SIGHUP);
    }
    expect(pair.master, "in");
    catch_signal(SIGUSR1, 0);
    CHECK(write(pair.master, keys, sizeof keys) < (ssize_t)sizeof keys);
    CHECK_EQUAL(close(pair.master), 0);
    finish(leader);
}

TEST(everything_survives_a_move)
{
    struct pair lines = open_pair();
    struct pair stream = open_pair();
    struct pair dead = open_pair();
    CHECK_EQUAL(close(dead.master) | chown(lines.name, ALICE, STAFF), 0);
    make_raw(stream.slave, 1, 0);
    pid_t children[3];
    IN_BACKGROUND (children[0]) {
        block_all_signals();
        log_in(lines);
        put(lines.slave, "in");
        expect(lines.slave, "half done\n");
        await_signal(SIGINT);
    }
    IN_BACKGROUND (children[1]) {
        send_pattern(stream.master, LONG_SIZE);
    }
    IN_BACKGROUND (children[2]) {
        send_pattern(stream.slave, LONG_SIZE);
    }
    expect(lines.master, "in");
    put(lines.master, "halt");
    let_others_run();
    CHECK_EQUAL(system("rerand --verify vfs tty && rerand vfs tty"), 0);
    put(lines.master, "\177f done\r");
    expect(lines.master, "halt\b \bf done\r\n");
    receive_pattern(stream.slave, LONG_SIZE);
    receive_pattern(stream.master, LONG_SIZE);
    put(lines.master, "\003");
    for (int i = 0; i < 3; i++) {
        finish(children[i]);
    }
    CHECK_EQUAL(status_of(lines.name).st_uid, ALICE);
    CHECK_FAILS(write(dead.slave, "a", 1), EIO);
}

TEST(all_but_the_queues_survives_a_crash)
{
    struct pair pair = open_pair();
    struct termios settings = settings_of(pair.slave);
    settings.c_lflag &= ~(tcflag_t)ECHO;
    CHECK_EQUAL(tcsetattr(pair.slave, TCSANOW, &settings), 0);
    struct winsize window = {.ws_row = 50};
    CHECK_EQUAL(ioctl(pair.master, TIOCSWINSZ, &window), 0);
    pid_t leader = 0;
    IN_BACKGROUND (leader) {
        block_all_signals();
        log_in(pair);
        put(pair.slave, "in");
        expect(pair.slave, "secret\n");
        put(pair.slave, "read");
        await_signal(SIGINT);
    }
    expect(pair.master, "in");
    put(pair.master, "lost");
    CHECK_EQUAL(system("service crash tty"), 0);
    put(pair.master, "secret\r");
    expect(pair.master, "read");
    window.ws_row = 0;
    CHECK(ioctl(pair.slave, TIOCGWINSZ, &window) == 0 && window.ws_row == 50);
    put(pair.master, "\003");
    finish(leader);
}
