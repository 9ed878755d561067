/* The terminal's signals, raised while pm takes no message, as the test has hung a move of it. */
#include "test/system/process/support.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <termios.h>

#define GROUPS     40 /* more than pm's queue holds */
#define STALL_NS   100000000
#define FIRST_ROWS 100

static volatile uint64_t *answers_of_pm;
static int console;

static void keep_asking_pm(void)
{
    for (;;) {
        getpgid(1);
        ++*answers_of_pm;
    }
}

static void hang_a_move_of_pm(void)
{
    execlp("rerand", "rerand", "--inject", "hang", "pm", (char *)NULL);
}

static void await_stall_of_pm(void)
{
    uint64_t seen = *answers_of_pm;
    for (int64_t since_ns = now_ns(CLOCK_MONOTONIC);
         now_ns(CLOCK_MONOTONIC) - since_ns < STALL_NS;) {
        if (seen != *answers_of_pm) {
            seen = *answers_of_pm;
            since_ns = now_ns(CLOCK_MONOTONIC);
        }
    }
}

static void exit_with_signal(int signal)
{
    _exit(signal);
}

static void raise_in_each_group(int number, void (*provoke)(int index))
{
    pid_t groups[GROUPS];
    pid_t leader = fork();
    if (leader != 0) {
        CHECK(exits_with(leader, 0));
        return;
    }
    CHECK(setsid() > 0);
    console = open("/dev/console", O_RDWR | O_NOCTTY);
    signal(SIGTTOU, SIG_IGN);
    signal(number, exit_with_signal);
    for (int index = 0; index < GROUPS; index++) {
        groups[index] = spawn(idle);
        CHECK_EQUAL(setpgid(groups[index], 0), 0);
    }
    answers_of_pm = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t asker = spawn(keep_asking_pm);
    pid_t mover = spawn(hang_a_move_of_pm);
    await_stall_of_pm();
    for (int index = 0; index < GROUPS; index++) {
        CHECK_EQUAL(ioctl(console, TIOCSCTTY, 0), 0);
        CHECK_EQUAL(tcsetpgrp(console, groups[index]), 0);
        provoke(index);
    }
    kill(asker, SIGKILL);
    CHECK(exits_with(mover, 1));
    alarm(30);
    for (int index = 0; index < GROUPS; index++) {
        CHECK(exits_with(groups[index], number));
    }
    _exit(0);
}

static void give_up_terminal(int index)
{
    (void)index;
    CHECK_EQUAL(ioctl(console, TIOCNOTTY), 0);
}

static void resize(int index)
{
    CHECK_EQUAL(ioctl(console, TIOCSWINSZ, &(struct winsize){.ws_row = FIRST_ROWS + index}), 0);
}

TEST(hang_ups)
{
    raise_in_each_group(SIGHUP, give_up_terminal);
}

TEST(resizes)
{
    raise_in_each_group(SIGWINCH, resize);
}
