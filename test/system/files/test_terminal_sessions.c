/* Job control on pseudo-terminals. */
#include "pseudo_terminal.h"

TEST(keys_and_sizes_signal_only_their_own_session)
{
    const struct pair pairs[] = {open_pair(), open_pair()};
    pid_t leaders[2];
    for (int i = 0; i < 2; i++) {
        IN_BACKGROUND (leaders[i]) {
            block_all_signals();
            log_in(pairs[i]);
            put(pairs[i].slave, "in");
            await_signal(i == 0 ? SIGINT : SIGWINCH);
            await_signal(SIGQUIT);
            CHECK(!is_pending(SIGINT) && !is_pending(SIGWINCH));
        }
        expect(pairs[i].master, "in");
        CHECK_EQUAL(tcgetpgrp(pairs[i].master), leaders[i]);
        CHECK_EQUAL(tcgetsid(pairs[i].master), leaders[i]);
        CHECK_FAILS(tcgetpgrp(pairs[i].slave), ENOTTY);
    }
    put(pairs[0].master, "\003");
    struct winsize window = {.ws_row = 50, .ws_col = 132};
    CHECK_EQUAL(ioctl(pairs[1].master, TIOCSWINSZ, &window), 0);
    for (int i = 0; i < 2; i++) {
        CHECK_EQUAL(ioctl(pairs[i].slave, TIOCGWINSZ, &window), 0);
        CHECK_EQUAL(window.ws_col, i == 0 ? 0 : 132);
        put(pairs[i].master, "\034");
        finish(leaders[i]);
        CHECK_EQUAL(tcgetpgrp(pairs[i].master), 0);
    }
}

TEST(a_session_has_one_terminal_and_a_terminal_one_session)
{
    struct pair first = open_pair();
    struct pair second = open_pair();
    IN_CHILD {
        CHECK(setsid() > 0);
        must_open("/dev/ptmx", O_RDWR);
        CHECK_FAILS(open("/dev/tty", O_RDWR), ENXIO);
        must_open(first.name, O_RDWR);
        must_open(second.name, O_RDWR);
        CHECK_FAILS(ioctl(second.slave, TIOCSCTTY, 0), EPERM);
        put(must_open("/dev/tty", O_RDWR), "first");
        IN_CHILD {
            CHECK_EQUAL(ioctl(first.slave, TIOCNOTTY), 0);
            CHECK_FAILS(open("/dev/tty", O_RDWR), ENXIO);
            CHECK(setsid() > 0);
            become(ALICE);
            CHECK_FAILS(ioctl(first.slave, TIOCSCTTY, 1), EPERM);
            CHECK_EQUAL(ioctl(second.slave, TIOCSCTTY, 0), 0);
            put(must_open("/dev/tty", O_RDWR), "second");
        }
        CHECK_EQUAL(tcgetsid(first.slave), getpid());
        IN_CHILD {
            CHECK(setsid() > 0);
            CHECK_EQUAL(ioctl(first.slave, TIOCSCTTY, 1), 0);
        }
        CHECK_FAILS(open("/dev/tty", O_RDWR), ENXIO);
    }
    expect(first.master, "first");
    expect(second.master, "second");
}

TEST(a_background_job_is_stopped)
{
    struct pair pair = open_pair();
    put(pair.master, "line\r");
    IN_CHILD {
        log_in(pair);
        pid_t job = 0;
        IN_BACKGROUND (job) {
            CHECK_EQUAL(setpgid(0, 0), 0);
            expect(pair.slave, "line\n");
        }
        int status = 0;
        CHECK_EQUAL(waitpid(job, &status, WUNTRACED), job);
        CHECK(WIFSTOPPED(status) && WSTOPSIG(status) == SIGTTIN);
        CHECK_EQUAL(tcsetpgrp(pair.slave, job) | kill(job, SIGCONT), 0);
        finish(job);
    }
}

TEST(a_hang_up_reaches_the_leader_and_then_the_foreground)
{
    struct pair pair = open_pair();
    int report[2];
    CHECK_EQUAL(pipe(report), 0);
    pid_t leader = 0;
    IN_BACKGROUND (leader) {
        block_all_signals();
        log_in(pair);
        pid_t job = 0;
        IN_BACKGROUND (job) {
            await_signal(SIGUSR1);
            CHECK(!is_pending(SIGHUP));
            kill(getppid(), SIGUSR1);
            await_signal(SIGHUP);
            put(report[1], "heard");
        }
        put(pair.slave, "in");
        await_signal(SIGHUP);
        await_signal(SIGCONT);
        CHECK_FAILS(open("/dev/tty", O_RDWR), ENXIO);
        kill(job, SIGUSR1);
        await_signal(SIGUSR1);
    }
    expect(pair.master, "in");
    CHECK_EQUAL(close(pair.master) | close(report[1]), 0);
    finish(leader);
    expect(report[0], "heard");
}

TEST(forkpty_runs_a_command_on_a_new_terminal)
{
    int master = -1;
    pid_t child = forkpty(&master, NULL, NULL, &(struct winsize){.ws_row = 7, .ws_col = 9});
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", "stty size </dev/tty; read word; echo \"$word$word\"", NULL);
        _exit(EXIT_FAILURE);
    }
    expect(master, "7 9\r\n");
    put(master, "ab\r");
    finish(child);
    expect(master, "ab\r\nabab\r\n");
    CHECK_FAILS(read(master, &(char){0}, 1), EIO);
}

TEST(getpass_echoes_nothing)
{
    struct pair pair = open_pair();
    pid_t child = 0;
    IN_BACKGROUND (child) {
        log_in(pair);
        CHECK_STRING(getpass("Password: "), "secret");
    }
    expect(pair.master, "Password: ");
    put(pair.master, "secret\r");
    expect(pair.master, "\r\n");
    finish(child);
    CHECK(settings_of(pair.slave).c_lflag & ECHO);
}
