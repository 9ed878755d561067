/* Descriptors and streams that threads share. */
#include "shared.h"
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

static void *read_byte(void *descriptor)
{
    char byte = 0;
    about_to_wait++;
    CHECK_EQUAL(read((int)(intptr_t)descriptor, &byte, 1), 1);
    return (void *)(intptr_t)byte;
}

TEST(a_waiting_read_keeps_its_file_when_the_number_is_used_again)
{
    int old[2];
    int new[2];
    CHECK(pipe(old) == 0 && pipe(new) == 0);
    pthread_t reader = start_waiter(read_byte, (void *)(intptr_t)old[0]);
    CHECK_EQUAL(dup2(new[0], old[0]), old[0]);
    CHECK(write(new[1], "n", 1) == 1 && write(old[1], "o", 1) == 1);
    CHECK_EQUAL(finish(reader), 'o');
    CHECK_EQUAL(read_byte((void *)(intptr_t)old[0]), 'n');

    signal(SIGPIPE, SIG_IGN);
    CHECK_FAILS(write(old[1], "o", 1), EPIPE);
}

static void *poll_one(void *descriptor)
{
    struct pollfd entry = {.fd = (int)(intptr_t)descriptor, .events = POLLIN};
    about_to_wait++;
    CHECK_EQUAL(poll(&entry, 1, -1), 1);
    return (void *)(intptr_t)entry.revents;
}

TEST(a_poll_outlives_what_it_watches)
{
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    int watched[] = {socket(AF_INET, SOCK_DGRAM, 0), ends[0]};
    for (size_t index = 0; index < COUNT(watched); index++) {
        pthread_t poller = start_waiter(poll_one, (void *)(intptr_t)watched[index]);
        CHECK_EQUAL(close(watched[index]), 0);
        CHECK_EQUAL(finish(poller), POLLNVAL);
    }
}

static void leave_readers_waiting(void)
{
    for (int count = 0; count < 3; count++) {
        start_waiter(read_byte, (void *)(intptr_t)rendezvous[0]);
    }
    if (calls++ == 0) {
        execl("/bin/true", "true", NULL);
    }
}

TEST(the_calls_of_a_processs_threads_end_with_it)
{
    for (calls = 0; calls < 2; calls++) {
        CHECK(exits_with(spawn(leave_readers_waiting), 0));
        CHECK_EQUAL(write(rendezvous[1], "a", 1), 1);
        CHECK_EQUAL(read_byte((void *)(intptr_t)rendezvous[0]), 'a');
    }
}

static int locked_file;
static struct flock whole = {.l_type = F_WRLCK};

static void *lock_file(void *)
{
    CHECK_EQUAL(fcntl(locked_file, F_SETLKW, &whole), 0);
    return NULL;
}

static void find_parents_lock(void)
{
    CHECK(fcntl(locked_file, F_GETLK, &whole) == 0 && whole.l_pid == getppid());
}

TEST(a_record_lock_belongs_to_the_process)
{
    locked_file = fileno(tmpfile());
    in_threads(lock_file, 3);
    CHECK(exits_with(spawn(find_parents_lock), 0));
}

#define LINES   2000
#define WRITERS 4

static FILE *stream;

static void *write_lines(void *number)
{
    for (int line = 0; line < LINES; line++) {
        fprintf(stream, "%ld %d %.1f\n", (long)number, line, line + 0.5);
    }
    flockfile(stream);
    fputs("end of", stream);
    sched_yield();
    fputs(" one\n", stream);
    funlockfile(stream);
    return NULL;
}

static void *write_a_new_stream(void *)
{
    FILE *fresh = fopen("/dev/null", "w");
    CHECK(fresh == stream && ftrylockfile(fresh) == 0 && fputs("text", fresh) >= 0);
    CHECK_EQUAL(fclose(fresh), 0);
    return NULL;
}

TEST(fclose_ends_the_hold_on_a_stream)
{
    stream = fopen("/dev/null", "w");
    flockfile(stream);
    flockfile(stream);
    CHECK_EQUAL(fclose(stream), 0);
    in_threads(write_a_new_stream, 1);
}

TEST(threads_lines_come_out_whole)
{
    int next[WRITERS] = {0};
    char text[100];
    char expected[100];
    stream = tmpfile();
    in_threads(write_lines, WRITERS);
    CHECK_EQUAL(fseek(stream, 0, SEEK_SET), 0);
    int count = 0;
    for (; fgets(text, sizeof text, stream) != NULL; count++) {
        int writer = text[0] - '0';
        if (writer >= 0 && writer < WRITERS) {
            snprintf(expected, sizeof expected, "%d %d %d.5\n", writer, next[writer], next[writer]);
            next[writer]++;
        } else {
            strcpy(expected, "end of one\n");
        }
        CHECK_STRING(text, expected);
    }
    CHECK_EQUAL(count, WRITERS * (LINES + 1));
}

static void *read_line(void *)
{
    char text[10];
    FILE *input = fdopen(rendezvous[0], "r");
    about_to_wait++;
    return fgets(text, sizeof text, input) != NULL ? input : NULL;
}

static void exit_while_another_reads(void)
{
    alarm(20);
    start_waiter(read_line, NULL);
    fputs("saved", stream);
    exit(0);
}

TEST(exit_flushes_streams_while_another_thread_waits_for_input)
{
    char text[10] = "";
    stream = tmpfile();
    CHECK(exits_with(spawn(exit_while_another_reads), 0));
    CHECK(pread(fileno(stream), text, sizeof text, 0) == 5 && strcmp(text, "saved") == 0);
}

static void *map_and_copy(void *number)
{
    int file = fileno(tmpfile());
    char *pages = NULL;
    CHECK_EQUAL(ftruncate(file, 1 << 16), 0);
    for (int round = 0; round < 100; round++) {
        pages = mmap(NULL, 1 << 16, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        CHECK(pages != MAP_FAILED && pages[40000] == (round == 0 ? 0 : (long)number + round));
        pages[40000] = (char)((long)number + round + 1);
        CHECK(getcwd(pages, 1 << 15) == pages && munmap(pages, 1 << 16) == 0);
    }
    return NULL;
}

TEST(threads_map_files_side_by_side)
{
    in_threads(map_and_copy, 6);
}
