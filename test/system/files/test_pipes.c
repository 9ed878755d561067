/* Pipes and FIFOs. */
#include "files.h"

#include <sys/ioctl.h>

#define CAPACITY 65536

static int reader, writer;
static unsigned char bytes[3 * CAPACITY];

static void make_pipe(int flags)
{
    int ends[2];
    CHECK_EQUAL(pipe2(ends, flags), 0);
    reader = ends[0];
    writer = ends[1];
}

TEST(a_pipe_ends_when_its_last_writer_has_gone)
{
    make_pipe(O_NONBLOCK | O_CLOEXEC);
    int copy = dup(writer);
    put(writer, "text");
    close(writer);
    int count = 0;
    CHECK_EQUAL(ioctl(reader, FIONREAD, &count), 0);
    CHECK_EQUAL(count, 4);
    CHECK_STRING(take(reader, 9), "text");
    CHECK_FAILS(read(reader, bytes, 1), EAGAIN);
    CHECK_EQUAL(read(reader, bytes, 0), 0);
    close(copy);
    CHECK_EQUAL(read(reader, bytes, 1), 0);
    CHECK_FAILS(lseek(reader, 0, SEEK_CUR), ESPIPE);
    CHECK_FAILS(pread(reader, bytes, 1, 0), ESPIPE);
    CHECK_FAILS(fsync(reader), EINVAL);
    CHECK(!isatty(reader) && errno == ENOTTY);
    struct stat status;
    CHECK_EQUAL(fstat(reader, &status), 0);
    CHECK(S_ISFIFO(status.st_mode));
}

TEST(a_full_pipe_takes_a_small_write_whole_or_not_at_all)
{
    make_pipe(O_NONBLOCK);
    CHECK_EQUAL(write(writer, bytes, sizeof bytes), CAPACITY);
    CHECK_FAILS(write(writer, bytes, 1), EAGAIN);
    CHECK_EQUAL(read(reader, bytes, PIPE_BUF - 1), PIPE_BUF - 1);
    CHECK_FAILS(write(writer, bytes, PIPE_BUF), EAGAIN);
    CHECK_EQUAL(read(reader, bytes, 1), 1);
    CHECK_EQUAL(write(writer, bytes, PIPE_BUF), PIPE_BUF);
}

TEST(a_large_write_arrives_whole_and_in_order)
{
    const unsigned modulus = 251;
    make_pipe(0);
    pid_t child = 0;
    IN_BACKGROUND (child) {
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = (unsigned char)(i % modulus);
        }
        CHECK_EQUAL(write(writer, bytes, sizeof bytes), sizeof bytes);
    }
    close(writer);
    size_t total = 0;
    for (ssize_t count = 0; (count = read(reader, bytes, 7001)) > 0; total += (size_t)count) {
        for (size_t i = 0; i < (size_t)count; i++) {
            CHECK_EQUAL(bytes[i], (total + i) % modulus);
        }
    }
    CHECK_EQUAL(total, sizeof bytes);
    finish(child);
}

TEST(small_writes_of_several_processes_never_mix)
{
    enum {
        WRITERS = 4,
        RECORDS = 40,
        RECORD = PIPE_BUF - 3
    };
    pid_t children[WRITERS];
    make_pipe(0);
    for (int i = 0; i < WRITERS; i++) {
        IN_BACKGROUND (children[i]) {
            memset(bytes, i, RECORD);
            for (int record = 0; record < RECORDS; record++) {
                CHECK_EQUAL(write(writer, bytes, RECORD), RECORD);
            }
        }
    }
    close(writer);
    for (int record = 0; record < WRITERS * RECORDS; record++) {
        CHECK_EQUAL(read(reader, bytes, 100), 100);
        CHECK_EQUAL(read(reader, bytes + 100, RECORD - 100), RECORD - 100);
        CHECK_EQUAL(memcmp(bytes, bytes + 1, RECORD - 1), 0);
    }
    for (int i = 0; i < WRITERS; i++) {
        finish(children[i]);
    }
}

TEST(writing_with_no_reader_raises_sigpipe)
{
    make_pipe(0);
    close(reader);
    pid_t child = 0;
    IN_BACKGROUND (child) {
        signal(SIGPIPE, SIG_DFL);
        put(writer, "x");
    }
    CHECK_EQUAL(WTERMSIG(wait_status(child)), SIGPIPE);
    catch_signal(SIGPIPE, 0);
    CHECK_FAILS(write(writer, "x", 1), EPIPE);
    CHECK_EQUAL(signals_seen, 1);
}

TEST(a_writer_whose_reader_leaves_gets_its_count_and_sigpipe)
{
    make_pipe(0);
    catch_signal(SIGPIPE, 0);
    pid_t child = 0;
    IN_BACKGROUND (child) {
        CHECK_EQUAL(read(reader, bytes, 1), 1);
    }
    close(reader);
    CHECK_EQUAL(write(writer, bytes, sizeof bytes), CAPACITY);
    CHECK_EQUAL(signals_seen, 1);
    finish(child);
}

TEST(a_signal_ends_a_wait_with_what_was_done)
{
    make_pipe(0);
    interrupt_often(0);
    CHECK_FAILS(read(reader, bytes, 1), EINTR);
    CHECK_EQUAL(write(writer, bytes, sizeof bytes), CAPACITY);
    CHECK_FAILS(write(writer, bytes, 1), EINTR);
    CHECK_EQUAL(read(reader, bytes, sizeof bytes), CAPACITY);
}

TEST(a_read_restarts_when_asked_to)
{
    make_pipe(0);
    interrupt_often(SA_RESTART);
    pid_t child = 0;
    IN_BACKGROUND (child) {
        usleep(100000);
        put(writer, "late");
    }
    CHECK_STRING(take(reader, 9), "late");
    finish(child);
}

TEST(a_killed_or_stopped_reader_takes_nothing)
{
    make_pipe(0);
    pid_t killed = 0;
    pid_t stopped = 0;
    IN_BACKGROUND (killed) {
        take(reader, 9);
    }
    IN_BACKGROUND (stopped) {
        CHECK_STRING(take(reader, 9), "second");
    }
    let_others_run();
    kill(killed, SIGKILL);
    kill(stopped, SIGSTOP);
    CHECK_EQUAL(WTERMSIG(wait_status(killed)), SIGKILL);
    CHECK_EQUAL(waitpid(stopped, NULL, WUNTRACED), stopped);
    put(writer, "first");
    CHECK_STRING(take(reader, 9), "first");
    kill(stopped, SIGCONT);
    put(writer, "second");
    finish(stopped);
}

TEST(many_pipes_keep_their_own_bytes)
{
    enum {
        PIPES = 220
    };
    int readers[PIPES];
    for (int i = 0; i < PIPES; i++) {
        make_pipe(0);
        readers[i] = reader;
        CHECK_EQUAL(write(writer, &i, sizeof i), sizeof i);
    }
    for (int i = 0; i < PIPES; i++) {
        int found = -1;
        CHECK_EQUAL(read(readers[i], &found, sizeof found), sizeof found);
        CHECK_EQUAL(found, i);
    }
}

TEST(opening_a_fifo_waits_for_a_partner_however_brief)
{
    CHECK_EQUAL(mkfifo("fifo", 0644), 0);
    CHECK(S_ISFIFO(status_of("fifo").st_mode));
    pid_t child = 0;
    IN_BACKGROUND (child) {
        CHECK_STRING(contents("fifo"), "first");
    }
    let_others_run();
    make_file("fifo", "first");
    finish(child);
    IN_BACKGROUND (child) {
        make_file("fifo", "second");
    }
    let_others_run();
    CHECK_STRING(contents("fifo"), "second");
    finish(child);
}

TEST(a_fifo_opens_without_waiting_when_asked_to)
{
    CHECK_EQUAL(mkfifo("fifo", 0644), 0);
    CHECK_FAILS(open("fifo", O_WRONLY | O_NONBLOCK), ENXIO);
    reader = must_open("fifo", O_RDONLY | O_NONBLOCK);
    CHECK_EQUAL(events_now(reader), 0);
    writer = must_open("fifo", O_WRONLY | O_NONBLOCK);
    put(writer, "dropped");
    close(writer);
    CHECK_EQUAL(events_now(reader), POLLIN | POLLHUP);
    close(reader);
    int both = must_open("fifo", O_RDWR);
    CHECK_EQUAL(unlink("fifo"), 0);
    put(both, "kept");
    CHECK_STRING(take(both, 99), "kept");
}

TEST(an_interrupted_open_leaves_no_reader)
{
    CHECK_EQUAL(mkfifo("fifo", 0644), 0);
    interrupt_often(0);
    CHECK_FAILS(open("fifo", O_RDONLY), EINTR);
    CHECK_FAILS(open("fifo", O_WRONLY | O_NONBLOCK), ENXIO);
}
