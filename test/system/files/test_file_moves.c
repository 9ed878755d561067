/* Every kind of state that vfs keeps, across moves. */
#include "files.h"

#include <termios.h>

static void move_servers(void)
{
    let_others_run();
    CHECK_EQUAL(system("rerand vfs tty uart && rerand vfs tty uart"), 0);
}

TEST(open_files_survive_a_move)
{
    make_folder("folder");
    CHECK_EQUAL(chdir("folder"), 0);
    make_file("file", "abcdef");
    int file = must_open("file", O_RDWR);
    int copy = dup(file);
    int console = must_open("/dev/console", O_RDWR | O_NOCTTY);
    struct termios before;
    struct termios after;
    CHECK_EQUAL(tcgetattr(console, &before), 0);
    before.c_cc[VEOL] ^= '@';
    CHECK_EQUAL(tcsetattr(console, TCSANOW, &before), 0);
    CHECK_EQUAL(unlink("file"), 0);
    CHECK_STRING(take(file, 2), "ab");
    umask(077);
    move_servers();
    CHECK_STRING(take(copy, 2), "cd");
    CHECK_STRING(take(file, 2), "ef");
    make_file("new", "");
    CHECK_EQUAL(mode_of("../folder/new"), 0600);
    CHECK_EQUAL(tcgetattr(console, &after), 0);
    CHECK_EQUAL(memcmp(&before, &after, sizeof before), 0);
    after.c_cc[VEOL] ^= '@';
    CHECK_EQUAL(tcsetattr(console, TCSADRAIN, &after), 0);
}

TEST(waiting_requests_survive_a_move)
{
    static char bytes[100000];
    int full[2];
    int empty[2];
    pid_t children[4];
    int file = must_open("file", O_RDWR | O_CREAT);
    CHECK_EQUAL(pipe(full) | pipe(empty) | mkfifo("fifo", 0644) | lockf(file, F_LOCK, 0), 0);
    IN_BACKGROUND (children[0]) {
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = (char)(i % 101);
        }
        CHECK_EQUAL(write(full[1], bytes, sizeof bytes), sizeof bytes);
    }
    IN_BACKGROUND (children[1]) {
        struct pollfd entries[] = {{.fd = file}, {.fd = empty[0], .events = POLLIN}};
        CHECK_EQUAL(poll(entries, 2, INT_MAX), 1);
    }
    IN_BACKGROUND (children[2]) {
        CHECK_STRING(contents("fifo"), "named");
    }
    IN_BACKGROUND (children[3]) {
        CHECK_EQUAL(lockf(file, F_LOCK, 0), 0);
    }
    move_servers();
    CHECK_EQUAL(waitpid(-1, NULL, WNOHANG), 0);
    for (size_t total = 0; total < sizeof bytes;) {
        ssize_t count = read(full[0], bytes, sizeof bytes);
        for (ssize_t i = 0; i < count; i++) {
            CHECK_EQUAL(bytes[i], total++ % 101);
        }
    }
    put(empty[1], "x");
    make_file("fifo", "named");
    close(file);
    for (int i = 0; i < 4; i++) {
        finish(children[i]);
    }
}
