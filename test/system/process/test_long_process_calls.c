/* pm's calls that take long. Others are served meanwhile. */
#include "test/system/files/midway.h"

#include <elf.h>
#include <pthread.h>

#define PROGRAM_BYTES (128 * MEBIBYTE)

/* A copy of `true` with one more segment, which is a hole in the file. */
static void make_large_program(void)
{
    CHECK_EQUAL(system("cat /bin/true >true && chmod +x true"), 0);
    int file = must_open("true", O_RDWR);
    Elf64_Ehdr header;
    Elf64_Phdr segment = {.p_type = PT_NULL};
    CHECK_EQUAL(read(file, &header, sizeof header), sizeof header);
    CHECK(lseek(file, (off_t)header.e_phoff, SEEK_SET) > 0);
    while (segment.p_type != PT_GNU_STACK) {
        CHECK_EQUAL(read(file, &segment, sizeof segment), sizeof segment);
    }
    segment = (Elf64_Phdr){.p_type = PT_LOAD,
                           .p_flags = PF_R,
                           .p_offset = PROGRAM_BYTES,
                           .p_vaddr = PROGRAM_BYTES,
                           .p_filesz = PROGRAM_BYTES,
                           .p_memsz = PROGRAM_BYTES};
    CHECK(lseek(file, -(off_t)sizeof segment, SEEK_CUR) > 0);
    CHECK_EQUAL(write(file, &segment, sizeof segment), sizeof segment);
    CHECK_EQUAL(ftruncate(file, 2 * PROGRAM_BYTES) | close(file), 0);
}

static pid_t start_large_program(void)
{
    pid_t child;
    IN_BACKGROUND (child) {
        execl("./true", "true", NULL);
        check_fail("exec", "failed");
    }
    return child;
}

static long free_bytes_after_a_call(void)
{
    CHECK(getppid() > 0);
    return free_bytes();
}

static pid_t catch_loading(void)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        long before = free_bytes();
        pid_t child = start_large_program();
        if (catch_midway(child, free_bytes_after_a_call, before, before - PROGRAM_BYTES)) {
            return child;
        }
        finish(child);
    }
    check_fail("the observer", "was never served during the exec");
}

TEST(pm_serves_others_while_it_reads_a_large_program)
{
    make_large_program();
    pid_t first = catch_loading();
    pid_t second = start_large_program();
    CHECK_EQUAL(kill(first, SIGSTOP) | kill(first, SIGCONT), 0);
    CHECK_EQUAL(system("rerand --verify pm vfs"), 0);
    finish(first);
    finish(second);
    CHECK_EQUAL(unlink("true"), 0);
}

TEST(a_process_that_is_killed_in_a_long_exec_leaves_nothing)
{
    make_large_program();
    long before = free_bytes();
    pid_t child = catch_loading();
    CHECK_EQUAL(kill(child, SIGKILL), 0);
    CHECK_EQUAL(WTERMSIG(wait_status(child)), SIGKILL);
    CHECK(free_bytes() > before - (PROGRAM_BYTES / 8));
    CHECK_EQUAL(unlink("true"), 0);
}

/* Whether pm answered while some of them had yet to end. */
static bool kill_a_crowd(void)
{
    pid_t children[300];
    const size_t count = sizeof children / sizeof children[0];
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    for (size_t i = 0; i < count; i++) {
        IN_BACKGROUND (children[i]) {
            take(ends[0], 1);
        }
        CHECK_EQUAL(setpgid(children[i], children[0]), 0);
    }
    CHECK_EQUAL(kill(-children[0], SIGKILL), 0);
    put(ends[1], "nobody takes this");
    bool was_served = !has_ended(children[0]) || !has_ended(children[count - 1]);
    for (size_t i = 0; i < count; i++) {
        CHECK_EQUAL(WTERMSIG(wait_status(children[i])), SIGKILL);
    }
    CHECK_STRING(take(ends[0], SIZE_MAX), "nobody takes this");
    return was_served;
}

TEST(pm_serves_others_while_a_crowd_ends)
{
    bool was_served = false;
    for (int attempt = 0; attempt < ATTEMPTS && !was_served; attempt++) {
        was_served = kill_a_crowd();
    }
    CHECK(was_served);
}

static void *fork_for_ever(void *)
{
    for (;;) {
        pid_t child = fork();
        if (child == 0) {
            _exit(0);
        }
        waitpid(child, NULL, 0);
    }
}

TEST(a_thread_forks_while_another_execs)
{
    pid_t child;
    make_large_program();
    IN_BACKGROUND (child) {
        pthread_t forker;
        CHECK_EQUAL(pthread_create(&forker, NULL, fork_for_ever, NULL), 0);
        execl("./true", "true", NULL);
        check_fail("exec", "failed");
    }
    finish(child);
    CHECK_EQUAL(unlink("true"), 0);
}
