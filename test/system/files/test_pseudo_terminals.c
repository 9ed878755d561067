/* Pseudo-terminals: their names, their bytes, and the closing of either side. */
#include "pseudo_terminal.h"

#include <dirent.h>
#include <sys/sysmacros.h>

#define TERMINAL_GROUP 5
#define LONG_SIZE      200000

static bool is_listed(const char *path)
{
    DIR *listing = opendir("/dev/pts");
    CHECK(listing != NULL);
    bool is_found = false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        is_found |= strcmp(entry->d_name, strrchr(path, '/') + 1) == 0 && entry->d_type == DT_CHR;
    }
    closedir(listing);
    return is_found;
}

static int count_of(int descriptor, unsigned long command)
{
    int count = -1;
    CHECK_EQUAL(ioctl(descriptor, command, &count), 0);
    return count;
}

static int await_events(int descriptor, short events)
{
    struct pollfd entry = {.fd = descriptor, .events = events};
    CHECK_EQUAL(poll(&entry, 1, -1), 1);
    return entry.revents;
}

TEST(a_slave_is_locked_at_first_and_goes_with_its_master)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    char name[32];
    CHECK_EQUAL(ptsname_r(master, name, 5), ERANGE);
    CHECK_EQUAL(ptsname_r(master, name, sizeof name), 0);
    CHECK_STRING(ptsname(master), name);
    CHECK_EQUAL(status_of(name).st_rdev, makedev(136, count_of(master, TIOCGPTN)));
    CHECK(is_listed(name));
    CHECK_FAILS(open(name, O_RDWR | O_NOCTTY), EIO);
    CHECK_EQUAL(grantpt(master) | unlockpt(master), 0);
    int slave = must_open(name, O_RDWR | O_NOCTTY);
    CHECK_STRING(ttyname(slave), name);
    CHECK_STRING(ttyname(master), "/dev/ptmx");
    CHECK_EQUAL(ttyname_r(slave, name, 5), ERANGE);
    CHECK_EQUAL(ptsname_r(slave, name, sizeof name), ENOTTY);
    CHECK_FAILS(unlockpt(slave), EINVAL);
    CHECK_FAILS(grantpt(99), EBADF);
    CHECK_EQUAL(ttyname_r(must_open("/dev/null", O_RDONLY), name, sizeof name), ENOTTY);
    CHECK_EQUAL(ptsname_r(master, name, sizeof name), 0);
    CHECK_EQUAL(close(master), 0);
    CHECK(!is_listed(name));
    CHECK_FAILS(access(name, F_OK), ENOENT);
    struct stat status;
    CHECK(fstat(slave, &status) == 0 && S_ISCHR(status.st_mode));
    CHECK(strcmp(open_pair().name, name) != 0);
    CHECK_EQUAL(close(slave), 0);
}

TEST(a_slave_belongs_to_its_maker_until_root_gives_it_away)
{
    IN_CHILD {
        become(ALICE);
        struct stat status = status_of(open_pair().name);
        CHECK(status.st_uid == ALICE && status.st_gid == TERMINAL_GROUP);
        CHECK_EQUAL(status.st_mode, S_IFCHR | 0620);
    }
    struct pair pair = open_pair();
    IN_CHILD {
        become(BOB);
        CHECK_FAILS(open(pair.name, O_WRONLY | O_NOCTTY), EACCES);
        CHECK_FAILS(chmod(pair.name, 0666), EPERM);
    }
    CHECK_EQUAL(chown(pair.name, BOB, STAFF) | fchmod(pair.slave, 0600), 0);
    CHECK_EQUAL(mode_of(pair.name), 0600);
    CHECK_FAILS(unlink(pair.name), EPERM);
    IN_CHILD {
        become(BOB);
        int slave = must_open(pair.name, O_RDWR | O_NOCTTY);
        CHECK_EQUAL(ioctl(slave, TIOCEXCL), 0);
        CHECK_FAILS(open(pair.name, O_RDWR | O_NOCTTY), EBUSY);
        CHECK_EQUAL(ioctl(slave, TIOCNXCL), 0);
        must_open(pair.name, O_RDWR | O_NOCTTY);
    }
}

TEST(each_has_its_own_line_and_settings)
{
    struct pair cooked = open_pair();
    struct pair raw = open_pair();
    make_raw(raw.master, 1, 0);
    put(cooked.master, "ab\177");
    put(raw.master, "x\177\r");
    put(cooked.master, "c\r");
    expect(raw.slave, "x\177\r");
    CHECK_STRING(take(cooked.slave, 99), "ac\n");
    put(cooked.slave, "out\n");
    put(raw.slave, "out\n");
    expect(cooked.master, "ab\b \bc\r\nout\r\n");
    expect(raw.master, "out\n");
    put(cooked.master, "\004");
    CHECK_STRING(take(cooked.slave, 99), "");

    struct termios settings = settings_of(cooked.slave);
    CHECK_EQUAL(cfgetospeed(&settings), B38400);
    cfsetospeed(&settings, B9600);
    CHECK_EQUAL(tcsetattr(cooked.slave, TCSADRAIN, &settings), 0);
    settings = settings_of(cooked.master);
    CHECK_EQUAL(cfgetospeed(&settings), B9600);
    CHECK_EQUAL(tcsendbreak(cooked.slave, 0), 0);
}

TEST(the_queues_are_counted_and_flushed)
{
    struct pair pair = open_pair();
    make_raw(pair.slave, 1, 0);
    CHECK_EQUAL(events_now(pair.master), POLLOUT);
    CHECK_EQUAL(events_now(pair.slave), POLLOUT);
    put(pair.master, "abc");
    put(pair.slave, "de");
    CHECK_EQUAL(await_events(pair.master, POLLIN) & await_events(pair.slave, POLLIN), POLLIN);
    CHECK_EQUAL(count_of(pair.slave, FIONREAD), 3);
    CHECK_EQUAL(count_of(pair.master, FIONREAD), 2);
    CHECK_EQUAL(count_of(pair.slave, TIOCOUTQ), 0);
    CHECK_EQUAL(tcdrain(pair.slave), 0);
    CHECK_EQUAL(tcflush(pair.slave, TCIFLUSH), 0);
    CHECK_EQUAL(count_of(pair.slave, FIONREAD), 0);
    CHECK_EQUAL(count_of(pair.master, FIONREAD), 2);
    CHECK_EQUAL(tcflush(pair.master, TCIFLUSH), 0);
    CHECK_EQUAL(events_now(pair.master), POLLOUT);
}

TEST(a_raw_read_ends_by_count_or_by_time)
{
    struct pair pair = open_pair();
    make_raw(pair.slave, 0, 1);
    CHECK_STRING(take(pair.slave, 9), "");
    make_raw(pair.slave, 9, 1);
    put(pair.master, "a");
    CHECK_STRING(take(pair.slave, 9), "a");
    make_raw(pair.slave, 9, 0);
    pid_t typist = 0;
    IN_BACKGROUND (typist) {
        let_others_run();
        put(pair.master, "b");
        let_others_run();
        put(pair.master, "cdefghij");
    }
    CHECK_STRING(take(pair.slave, 99), "bcdefghij");
    finish(typist);
}

TEST(a_writer_waits_for_its_reader_in_both_directions)
{
    struct pair pair = open_pair();
    make_raw(pair.slave, 1, 0);
    const int ends[] = {pair.master, pair.slave};
    for (int writer = 0; writer < 2; writer++) {
        pid_t child = 0;
        IN_BACKGROUND (child) {
            send_pattern(ends[writer], LONG_SIZE);
        }
        let_others_run();
        CHECK_EQUAL(waitpid(child, NULL, WNOHANG), 0);
        receive_pattern(ends[!writer], LONG_SIZE);
        finish(child);
    }
}

TEST(control_s_holds_the_output)
{
    struct pair pair = open_pair();
    put(pair.master, "\023a\r");
    expect(pair.slave, "a\n");
    CHECK_EQUAL(events_now(pair.slave), 0);
    pid_t child = 0;
    IN_BACKGROUND (child) {
        put(pair.slave, "held");
    }
    let_others_run();
    CHECK_EQUAL(events_now(pair.master), POLLOUT);
    put(pair.master, "\021");
    expect(pair.master, "a\r\nheld");
    finish(child);
    CHECK_EQUAL(tcflow(pair.slave, TCIOFF), 0);
    expect(pair.master, "\023");
}

TEST(packets_tell_the_master_of_flushes_and_stops)
{
    struct pair pair = open_pair();
    CHECK_FAILS(ioctl(pair.slave, TIOCPKT, &(int){1}), ENOTTY);
    CHECK_EQUAL(ioctl(pair.master, TIOCPKT, &(int){1}), 0);
    char packet[8];
    put(pair.slave, "a");
    CHECK(read(pair.master, packet, sizeof packet) == 2 && memcmp(packet, "\0a", 2) == 0);
    CHECK_EQUAL(tcflush(pair.slave, TCIOFLUSH) | tcflow(pair.slave, TCOOFF), 0);
    CHECK_EQUAL(await_events(pair.master, POLLPRI), POLLPRI);
    CHECK_EQUAL(take(pair.master, 8)[0], TIOCPKT_FLUSHREAD | TIOCPKT_FLUSHWRITE | TIOCPKT_STOP);
    CHECK_EQUAL(tcflow(pair.slave, TCOON), 0);
    make_raw(pair.slave, 1, 0);
    CHECK_EQUAL(take(pair.master, 8)[0], TIOCPKT_START | TIOCPKT_NOSTOP);
    CHECK_EQUAL(ioctl(pair.master, TIOCPKT, &(int){0}), 0);
    put(pair.slave, "plain");
    expect(pair.master, "plain");
}

TEST(the_master_reads_all_before_it_learns_that_the_slave_is_closed)
{
    struct pair pair = open_pair();
    make_raw(pair.slave, 1, 0);
    send_pattern(pair.slave, 8000);
    CHECK_EQUAL(close(pair.slave), 0);
    CHECK_EQUAL(await_events(pair.master, POLLIN), POLLIN | POLLHUP);
    receive_pattern(pair.master, 8000);
    CHECK_FAILS(read(pair.master, &(char){0}, 1), EIO);
    CHECK_EQUAL(events_now(pair.master), POLLOUT | POLLHUP);

    pair.slave = must_open(pair.name, O_RDWR | O_NOCTTY);
    CHECK_EQUAL(events_now(pair.master), POLLOUT);
    pid_t child = 0;
    IN_BACKGROUND (child) {
        let_others_run();
    }
    CHECK_EQUAL(close(pair.slave), 0);
    CHECK_FAILS(read(pair.master, &(char){0}, 1), EIO);
    finish(child);
}

TEST(a_slave_without_its_master_is_dead)
{
    struct pair pair = open_pair();
    pid_t child = 0;
    IN_BACKGROUND (child) {
        let_others_run();
    }
    CHECK_EQUAL(close(pair.master), 0);
    CHECK(await_events(pair.slave, POLLIN) & POLLHUP);
    finish(child);
    CHECK_EQUAL(events_now(pair.slave), POLLIN | POLLOUT | POLLERR | POLLHUP);
    CHECK_STRING(take(pair.slave, 9), "");
    CHECK_FAILS(write(pair.slave, "a", 1), EIO);
    CHECK_FAILS(tcgetattr(pair.slave, &(struct termios){0}), EIO);
}
