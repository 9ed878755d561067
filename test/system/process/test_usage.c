/* CPU time is sampled, so these work until the samples show what they must, or patience runs out.
 */
#include "support.h"

#include <sys/mman.h>
#include <sys/random.h>
#include <sys/times.h>

#define SECOND_US   1000000L
#define ENOUGH_US   200000L
#define SAMPLE_US   10000L
#define PATIENCE_US (20 * SECOND_US)
#define PAGE_BYTES  4096
#define PEAK_KIB    (32 << 10)
#define PEAK_BYTES  ((size_t)PEAK_KIB << 10)

enum kind {
    USER,
    SYSTEM,
};

static struct rusage usage_of(int who)
{
    struct rusage usage;
    CHECK(getrusage(who, &usage) == 0);
    return usage;
}

static int64_t microseconds(struct timeval time)
{
    return (time.tv_sec * SECOND_US) + time.tv_usec;
}

static int64_t used_us(enum kind kind)
{
    struct rusage usage = usage_of(RUSAGE_SELF);
    return microseconds(kind == USER ? usage.ru_utime : usage.ru_stime);
}

static char *map(void)
{
    char *memory =
        mmap(NULL, PEAK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

/* Returns once most of the time that `work` took has counted as this kind. It gets fresh pages. */
static void work_until_mostly(enum kind kind, void (*work)(char *memory))
{
    int64_t counted_us = 0;
    int64_t elapsed_us = 0;
    while (counted_us < ENOUGH_US || counted_us < elapsed_us / 2) {
        CHECK(elapsed_us < PATIENCE_US);
        char *memory = map();
        int64_t start_ns = now_ns(CLOCK_MONOTONIC);
        int64_t before_us = used_us(kind);
        work(memory);
        counted_us += used_us(kind) - before_us;
        elapsed_us += (now_ns(CLOCK_MONOTONIC) - start_ns) / 1000;
        CHECK(munmap(memory, PEAK_BYTES) == 0);
    }
}

static void compute(char *memory)
{
    for (int round = 0; round < 10000000; round++) {
        ++*(volatile char *)memory;
    }
}

static void touch_pages(char *memory)
{
    for (size_t offset = 0; offset < PEAK_BYTES; offset += PAGE_BYTES) {
        ((volatile char *)memory)[offset] = 1;
    }
}

static void call_the_kernel(char *memory)
{
    CHECK_EQUAL(getrandom(memory, 1 << 20, 0), 1 << 20);
}

/* The file system does the work, for vfs, for the caller. */
static void read_a_file(char *memory)
{
    int file = open("sparse", O_RDWR | O_CREAT, 0600);
    CHECK(file >= 0 && ftruncate(file, PEAK_BYTES) == 0);
    CHECK(read(file, memory, PEAK_BYTES) == PEAK_BYTES && close(file) == 0);
}

static void use_system_time(void)
{
    work_until_mostly(SYSTEM, read_a_file);
}

TEST(computing_is_user_time)
{
    work_until_mostly(USER, compute);
}

TEST(the_kernels_work_is_system_time)
{
    work_until_mostly(SYSTEM, call_the_kernel);
    work_until_mostly(SYSTEM, touch_pages);
}

TEST(the_servers_work_is_system_time)
{
    use_system_time();
    struct tms ticks;
    int64_t total_us = used_us(USER) + used_us(SYSTEM);
    CHECK(now_ns(CLOCK_PROCESS_CPUTIME_ID) / 1000 >= total_us);
    CHECK(times(&ticks) != (clock_t)-1 && ticks.tms_stime >= ENOUGH_US / SAMPLE_US);
}

static void have_a_child_use_system_time(void)
{
    CHECK(exits_with(spawn(use_system_time), 0));
}

TEST(a_parent_learns_its_descendants_system_time)
{
    struct rusage waited;
    struct tms ticks;
    pid_t child = spawn(have_a_child_use_system_time);
    int status = -1;
    CHECK(wait4(child, &status, 0, &waited) == child && status == 0);
    CHECK(microseconds(waited.ru_stime) >= ENOUGH_US);
    CHECK(microseconds(usage_of(RUSAGE_CHILDREN).ru_stime) >= ENOUGH_US);
    CHECK(times(&ticks) != (clock_t)-1 && ticks.tms_cstime >= ENOUGH_US / SAMPLE_US);
}

static int64_t left_us(int timer)
{
    struct itimerval value;
    CHECK(getitimer(timer, &value) == 0);
    return microseconds(value.it_value);
}

TEST(only_the_profiling_timer_counts_system_time)
{
    const struct itimerval far = {.it_value.tv_sec = 1000};
    CHECK(setitimer(ITIMER_PROF, &far, NULL) == 0 && setitimer(ITIMER_VIRTUAL, &far, NULL) == 0);
    use_system_time();
    int64_t virtual_us = left_us(ITIMER_VIRTUAL);
    CHECK(virtual_us - left_us(ITIMER_PROF) >= ENOUGH_US / 2);

    handle(SIGVTALRM, count_call, 0);
    int64_t before_us = used_us(USER);
    CHECK(setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = ENOUGH_US}, NULL) == 0);
    while (calls == 0) {
    }
    CHECK(used_us(USER) - before_us >= ENOUGH_US / 2);
}

static void keep_servers_busy(void)
{
    CHECK(setrlimit(RLIMIT_CPU, &(struct rlimit){1, 5}) == 0);
    char *memory = map();
    int64_t end_ns = now_ns(CLOCK_MONOTONIC) + (PATIENCE_US * 1000);
    while (now_ns(CLOCK_MONOTONIC) < end_ns) {
        read_a_file(memory);
    }
}

TEST(the_cpu_limit_counts_system_time)
{
    CHECK(dies_of(spawn(keep_servers_busy), SIGXCPU));
}

static void reach_a_peak(void)
{
    CHECK(usage_of(RUSAGE_SELF).ru_maxrss < PEAK_KIB);
    char *memory = map();
    touch_pages(memory);
    CHECK(munmap(memory, PEAK_BYTES) == 0);
}

static void check_peak(long peak_kib)
{
    CHECK(peak_kib >= PEAK_KIB && peak_kib < 2 * PEAK_KIB);
}

TEST(the_peak_outlasts_the_memory)
{
    reach_a_peak();
    check_peak(usage_of(RUSAGE_SELF).ru_maxrss);

    /* A child starts from what it has, and its peak is no part of its parent's. */
    CHECK(exits_with(spawn(reach_a_peak), 0));
    check_peak(usage_of(RUSAGE_CHILDREN).ru_maxrss);
    check_peak(usage_of(RUSAGE_SELF).ru_maxrss);
}

/* The heap shows one frame at many addresses. */
TEST(the_peak_counts_a_frame_once)
{
    const size_t object_bytes = 64;
    const long objects_kib = 4 << 10;
    long before_kib = usage_of(RUSAGE_SELF).ru_maxrss;
    for (size_t count = 0; count < (objects_kib << 10) / object_bytes; count++) {
        static char *volatile object;
        object = malloc(object_bytes);
        *object = 1;
    }
    long added_kib = usage_of(RUSAGE_SELF).ru_maxrss - before_kib;
    CHECK(added_kib >= objects_kib / 2 && added_kib < 3 * objects_kib);
}

static void reach_a_peak_and_exec(void)
{
    reach_a_peak();
    CHECK(execlp("true", "true", NULL) == 0);
}

TEST(the_peak_outlasts_the_program)
{
    struct rusage waited;
    pid_t child = spawn(reach_a_peak_and_exec);
    int status = -1;
    CHECK(wait4(child, &status, 0, &waited) == child && status == 0);
    check_peak(waited.ru_maxrss);
}
