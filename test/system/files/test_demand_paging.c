/* The pages of a mapped file come when they are touched, or when a call needs them. */
#include "mapped.h"

#include <netinet/in.h>
#include <sys/random.h>
#include <sys/socket.h>

#define GIB (1L << 30)

static const int sharings[] = {MAP_SHARED, MAP_PRIVATE};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared */
#define FOR_EACH_SHARING(flags) for (const int *flags = sharings; (flags) < sharings + 2; (flags)++)

TEST(past_the_end_is_a_bus_error)
{
    FOR_EACH_SHARING(sharing)
    {
        int file = sized_file("file", PAGE + 1);
        char *memory = map_with(*sharing, file, 0, 4, READ_WRITE);
        CHECK(!is_bus_error(memory + (2 * PAGE) - 1, 0));
        CHECK(is_bus_error(memory + (2 * PAGE), 0) && is_bus_error(memory + (3 * PAGE) + 5, 'x'));
        CHECK_EQUAL(pwrite(file, "grown", 5, 2 * PAGE), 5);
        CHECK_STRING(memory + (2 * PAGE), "grown");
        pid_t child = 0;
        IN_BACKGROUND (child) {
            memory[3 * PAGE] = 'x';
        }
        CHECK_EQUAL(WTERMSIG(wait_status(child)), SIGBUS);
    }
}

TEST(truncation_takes_pages_away)
{
    FOR_EACH_SHARING(sharing)
    {
        int file = sized_file("file", 40 * PAGE);
        char *memory = memset(map_with(*sharing, file, 0, 40, READ_WRITE), 'x', 40 * PAGE);
        CHECK_EQUAL(ftruncate(file, PAGE), 0);
        CHECK(is_bus_error(memory + PAGE, 0) && is_bus_error(memory + (39 * PAGE), 'y'));
        CHECK_EQUAL(ftruncate(file, 40 * PAGE), 0);
        CHECK(memory[PAGE - 1] == 'x' && memory[PAGE] == 0 && memory[39 * PAGE] == 0);
        CHECK_EQUAL(fsync(file), 0);
        CHECK_EQUAL(byte_at(file, PAGE), 0);
    }
}

TEST(a_private_page_follows_the_file_until_it_is_stored_to)
{
    int file = sized_file("file", 2 * PAGE);
    volatile char *memory = map_with(MAP_PRIVATE, file, 0, 2, READ_WRITE);
    char *shared = map(file, 0, 2, READ_WRITE);
    memory[0] = (char)(memory[PAGE] + 'p');
    shared[1] = shared[PAGE] = 's';
    CHECK(memory[0] == 'p' && memory[1] == 0 && memory[PAGE] == 's');
    IN_CHILD {
        CHECK(memory[0] == 'p' && memory[PAGE] == 's');
        memory[0] = memory[PAGE] = 'c';
    }
    CHECK(memory[0] == 'p' && byte_at(file, 0) == 0 && byte_at(file, PAGE) == 's');
}

/* More places than a process may have page tables for. */
TEST(a_huge_file_is_touched_here_and_there)
{
    const long places = 2600;
    const long distance = 24 * MIB;
    become(ALICE);
    int file = sized_file("/tmp/huge", 64 * GIB);
    CHECK_EQUAL(unlink("/tmp/huge"), 0);
    long free_before = sysconf(_SC_AVPHYS_PAGES);
    char *memory = map(file, 0, 64 * GIB / PAGE, READ_WRITE);
    CHECK(sysconf(_SC_AVPHYS_PAGES) > free_before - (MIB / PAGE));
    for (long place = 0; place < places; place++) {
        memory[place * distance] = (char)(place | 1);
    }
    for (long place = 0; place < places; place++) {
        CHECK_EQUAL(memory[place * distance], (char)(place | 1));
        CHECK_EQUAL(byte_at(file, place * distance), (char)(place | 1));
    }
}

/* A new mapping, of a file whose first page ends with the text. */
static char *untouched(int sharing, const char *text)
{
    int file = sized_file("untouched", 64 * PAGE);
    long offset = PAGE - (long)strlen(text);
    CHECK_EQUAL(pwrite(file, text, strlen(text), offset), strlen(text));
    char *memory = map_with(sharing, file, 0, 80, READ_WRITE);
    CHECK_EQUAL(unlink("untouched") | close(file), 0);
    return memory + offset;
}

static int socket_to_itself(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int end = socket(AF_INET, SOCK_DGRAM, 0);
    CHECK_EQUAL(bind(end, (struct sockaddr *)&address, sizeof address), 0);
    CHECK_EQUAL(getsockname(end, (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
    CHECK_EQUAL(connect(end, (struct sockaddr *)&address, sizeof address), 0);
    return end;
}

TEST(any_call_may_use_an_untouched_page)
{
    int ends[2];
    int network = socket_to_itself();
    CHECK_EQUAL(pipe(ends) | setgroups(1, (gid_t[]){STAFF}), 0);
    make_file("name", "text");
    FOR_EACH_SHARING(sharing)
    {
        CHECK_EQUAL(write(ends[1], untouched(*sharing, "pipe"), 5), 5);
        char *memory = untouched(*sharing, "??");
        CHECK_EQUAL(read(ends[0], memory, 32 * PAGE), 5);
        CHECK_STRING(memory, "pipe");
        CHECK_EQUAL(send(network, untouched(*sharing, "sent"), 5, 0), 5);
        CHECK_EQUAL(recv(network, memory = untouched(*sharing, "?"), 9, 0), 5);
        CHECK_STRING(memory, "sent");
        CHECK_STRING(contents(untouched(*sharing, "name")), "text");
        CHECK_EQUAL(read(must_open("/dev/zero", O_RDONLY), memory = untouched(*sharing, "?"), 9),
                    9);
        CHECK_EQUAL(*memory, 0);
        CHECK_EQUAL(getrandom(memory = untouched(*sharing, "????????"), 16, 0), 16);
        CHECK(memcmp(memory, "????????", 8) != 0 && memcmp(memory + 8, memory + 16, 8) != 0);
        gid_t *groups = (gid_t *)untouched(*sharing, "");
        CHECK(getgroups(1, groups) == 1 && groups[0] == STAFF);
    }
}

TEST(a_buffer_past_the_end_is_a_bad_address)
{
    int file = sized_file("file", PAGE);
    CHECK_EQUAL(setgroups(1, (gid_t[]){STAFF}), 0);
    FOR_EACH_SHARING(sharing)
    {
        char *past = untouched(*sharing, "") + (64 * PAGE);
        CHECK_FAILS(write(file, past, 1), EFAULT);
        CHECK_FAILS(read(file, past, 1), EFAULT);
        CHECK_FAILS(getrandom(past, 1, 0), EFAULT);
        CHECK_FAILS(getgroups(1, (gid_t *)past), EFAULT);
    }
}

TEST(long_transfers_pass_through_mappings)
{
    const long size = (3 * MIB) + 5;
    const long pages = 4 * MIB / PAGE;
    int source = sized_file("source", size);
    for (long offset = 0; offset < size; offset += 7 * PAGE) {
        CHECK_EQUAL(pwrite(source, &offset, sizeof offset, offset), sizeof offset);
    }
    int ends[2];
    pid_t writer = 0;
    CHECK_EQUAL(pipe(ends), 0);
    IN_BACKGROUND (writer) {
        CHECK_EQUAL(write(ends[1], map(source, 0, pages, PROT_READ), size), size);
    }
    int piped = sized_file("piped", size);
    char *memory = map(piped, 0, pages, READ_WRITE);
    for (long done = 0, count = 0; done < size; done += count) {
        count = read(ends[0], memory + done, size - done);
        CHECK(count > 0);
    }
    finish(writer);
    int last = sized_file("last", size);
    CHECK_EQUAL(read(piped, map(last, 0, pages, READ_WRITE), pages * PAGE), size);
    CHECK_EQUAL(
        write(sized_file("copy", 0), map_with(MAP_PRIVATE, last, 0, pages, PROT_READ), size), size);
    CHECK_EQUAL(system("cmp source piped && cmp source last && cmp source copy"), 0);
}

TEST(a_waiting_read_outlasts_a_sync_but_not_a_truncation)
{
    int file = sized_file("file", 2 * PAGE);
    char *memory = map(file, 0, 2, READ_WRITE);
    int ends[2];
    pid_t reader = 0;
    CHECK_EQUAL(pipe(ends), 0);
    IN_BACKGROUND (reader) {
        CHECK_EQUAL(read(ends[0], memory, 1), 1);
        CHECK_FAILS(read(ends[0], memory + PAGE, 1), EFAULT);
    }
    let_others_run();
    CHECK_EQUAL(fsync(file), 0);
    put(ends[1], "a");
    let_others_run();
    CHECK_EQUAL(ftruncate(file, PAGE), 0);
    put(ends[1], "b");
    finish(reader);
    CHECK_EQUAL(munmap(memory, 2 * PAGE), 0);
    CHECK_STRING(contents("file"), "a");
}

TEST(stores_after_a_sync_are_saved_too)
{
    int file = sized_file("file", PAGE);
    char *memory = map(file, 0, 1, READ_WRITE);
    memory[0] = 'a';
    IN_CHILD {
        memory[1] = 'b';
        CHECK_EQUAL(fsync(file), 0);
        memory[2] = 'c';
    }
    CHECK_EQUAL(msync(memory, PAGE, MS_SYNC), 0);
    CHECK_EQUAL(mprotect(memory, PAGE, PROT_NONE) | mprotect(memory, PAGE, READ_WRITE), 0);
    memory[3] = 'd';
    CHECK_EQUAL(munmap(memory, PAGE), 0);
    CHECK_STRING(contents("file"), "abcd");
}

TEST(the_store_sets_the_time_and_saving_leaves_it)
{
    const struct timespec long_ago[] = {{.tv_sec = 1}, {.tv_sec = 1}};
    static const char *const paths[] = {"file", "/tmp/timed"};
    for (int index = 0; index < 2; index++) {
        int file = sized_file(paths[index], PAGE);
        char *memory = map(file, 0, 1, READ_WRITE);
        CHECK_EQUAL(futimens(file, long_ago), 0);
        memory[0] = 'a';
        CHECK(status_of(paths[index]).st_mtime > 1);
        CHECK_EQUAL(futimens(file, long_ago) | munmap(memory, PAGE) | fsync(file), 0);
        CHECK_EQUAL(status_of(paths[index]).st_mtime, 1);
        CHECK_EQUAL(unlink(paths[index]), 0);
    }
}

TEST(a_process_with_many_mappings_forks_execs_and_exits)
{
    enum {
        COUNT = 30000,
        TOUCHED_EVERY = 100
    };
    static char *pages[COUNT];
    int file = sized_file("file", COUNT * PAGE);
    IN_CHILD {
        for (long index = 0; index < COUNT; index++) {
            pages[index] = map(file, index, 1, READ_WRITE);
        }
        IN_CHILD {
            for (long index = 0; index < COUNT; index += TOUCHED_EVERY) {
                *pages[index] = 'x';
            }
            CHECK_EQUAL(execl("/bin/true", "true", (char *)NULL), 0);
        }
        *pages[COUNT - 1] = 'z';
    }
    for (long index = 0; index < COUNT; index += TOUCHED_EVERY) {
        CHECK_EQUAL(byte_at(file, index * PAGE), 'x');
    }
    CHECK_EQUAL(byte_at(file, (COUNT - 1) * PAGE), 'z');
}

TEST(dev_zero_can_be_mapped)
{
    int zero = must_open("/dev/zero", O_RDWR);
    char *private = map_with(MAP_PRIVATE, zero, 0, 2, READ_WRITE);
    char *shared = map(zero, 0, 2, READ_WRITE);
    IN_CHILD {
        private[PAGE] = shared[PAGE] = 'c';
    }
    CHECK(private[PAGE] == 0 && shared[PAGE] == 'c' && map(zero, 0, 2, PROT_READ)[PAGE] == 0);
    CHECK_FAILS(mmap(NULL, 1, READ_WRITE, MAP_SHARED, must_open("/dev/zero", O_RDONLY), 0), EACCES);
    CHECK_FAILS(mmap(NULL, 1, PROT_READ, MAP_SHARED, must_open("/dev/null", O_RDWR), 0), ENODEV);
}

TEST(calls_on_a_range_need_all_of_it_mapped)
{
    char *memory = map(sized_file("file", 3 * PAGE), 0, 3, READ_WRITE);
    char *gap = memory + PAGE;
    CHECK_EQUAL(munmap(gap, PAGE), 0);
    CHECK_FAILS(msync(gap, PAGE, MS_SYNC), ENOMEM);
    CHECK_FAILS(msync(memory, 3 * PAGE, MS_ASYNC), ENOMEM);
    CHECK_FAILS(msync(NULL, PAGE, MS_SYNC), ENOMEM);
    CHECK_FAILS(msync(memory + 1, 1, MS_SYNC), EINVAL);
    CHECK_FAILS(madvise(memory, 3 * PAGE, MADV_WILLNEED), ENOMEM);
    CHECK_EQUAL(posix_madvise(gap, 1, POSIX_MADV_NORMAL), ENOMEM);
    CHECK_FAILS(mprotect(NULL, PAGE, PROT_READ), ENOMEM);
    CHECK_FAILS(mprotect(memory + 1, 0, PROT_READ), EINVAL);
    CHECK_FAILS(munmap(memory, 0), EINVAL);
    CHECK_FAILS(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 1), EINVAL);
    CHECK_EQUAL(msync(gap, 0, MS_SYNC) | madvise(gap, 0, MADV_NORMAL), 0);
    CHECK_EQUAL(munmap(gap, PAGE) | munmap(NULL, PAGE), 0);
    char *allocated = aligned_alloc(PAGE, 64 * PAGE);
    CHECK_EQUAL(msync(allocated, 64 * PAGE, MS_SYNC) | madvise(allocated, PAGE, MADV_RANDOM), 0);
    free(allocated);
}

TEST(anonymous_mappings_run_to_tens_of_thousands)
{
    enum {
        COUNT = 30000,
        PAGES = 16
    };
    static char *mappings[COUNT];
    become(ALICE);
    /* One that is huge must not spread the others out. */
    map_with(MAP_PRIVATE | MAP_ANONYMOUS, -1, 0, 64 * GIB / PAGE, PROT_NONE);
    long rises = 0;
    for (long step = 0; step < COUNT + (COUNT / 3); step++) {
        long index = step < COUNT ? step : random() % COUNT;
        CHECK(!mappings[index] || munmap(mappings[index], PAGES * PAGE) == 0);
        mappings[index] = map_with(MAP_PRIVATE | MAP_ANONYMOUS, -1, 0, PAGES, READ_WRITE);
        rises += step > 0 && step < COUNT && mappings[index] > mappings[index - 1];
    }
    CHECK(rises > COUNT * 45 / 100 && rises < COUNT * 55 / 100);
}
