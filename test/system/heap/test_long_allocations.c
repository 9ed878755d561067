/* Taking and giving back much memory, which vm does in slices. */
#include "test/system/files/midway.h"

#include <sys/mman.h>

#define LARGE_BYTES (256 * MEBIBYTE)

static long free_bytes_after_a_call(void)
{
    void *volatile object = malloc(8 * PAGE_BYTES);
    CHECK(object != NULL);
    free(object);
    return free_bytes();
}

static void fill_ends(char *bytes, size_t size)
{
    CHECK(bytes != NULL && bytes[size - 1] == 0);
    bytes[0] = bytes[size - 1] = 'x';
}

TEST(vm_serves_others_and_moves_during_a_large_malloc)
{
    bool was_served = false;
    for (int attempt = 0; attempt < ATTEMPTS && !was_served; attempt++) {
        long before = free_bytes();
        pid_t child;
        IN_BACKGROUND (child) {
            char *bytes = calloc(1, LARGE_BYTES + 1);
            fill_ends(bytes, LARGE_BYTES + 1);
            raise(SIGSTOP);
        }
        siginfo_t stopped = {.si_pid = 0};
        while (!was_served && stopped.si_pid == 0) {
            long taken = before - free_bytes_after_a_call();
            was_served = taken > LARGE_BYTES / 4 && taken < LARGE_BYTES * 3 / 4;
            CHECK_EQUAL(waitid(P_PID, (id_t)child, &stopped, WSTOPPED | WNOHANG | WNOWAIT), 0);
        }
        CHECK_EQUAL(system("rerand --verify vm"), 0);
        CHECK_EQUAL(waitpid(child, NULL, WUNTRACED), child);
        CHECK_EQUAL(kill(child, SIGCONT), 0);
        finish(child);
    }
    CHECK(was_served);
}

TEST(a_process_that_is_killed_in_a_large_malloc_leaves_nothing)
{
    long before = free_bytes();
    pid_t child;
    IN_BACKGROUND (child) {
        fill_ends(calloc(1, LARGE_BYTES), LARGE_BYTES);
    }
    catch_midway(child, free_bytes_after_a_call, before, before - LARGE_BYTES);
    CHECK_EQUAL(kill(child, SIGKILL), 0);
    wait_status(child);
    free(memset(malloc(LARGE_BYTES / 8), 1, LARGE_BYTES / 8));
    CHECK(free_bytes() > before - (LARGE_BYTES / 8));
}

TEST(others_are_served_while_a_large_process_ends)
{
    bool was_served = false;
    for (int attempt = 0; attempt < ATTEMPTS && !was_served; attempt++) {
        long before = free_bytes();
        pid_t child;
        IN_BACKGROUND (child) {
            fill_ends(calloc(1, LARGE_BYTES), LARGE_BYTES);
            raise(SIGSTOP);
        }
        CHECK_EQUAL(waitpid(child, NULL, WUNTRACED), child);
        CHECK_EQUAL(kill(child, SIGKILL), 0);
        was_served = catch_midway(child, free_bytes_after_a_call, before - LARGE_BYTES, before);
        CHECK_EQUAL(WTERMSIG(wait_status(child)), SIGKILL);
        CHECK(free_bytes() > before - (LARGE_BYTES / 8));
    }
    CHECK(was_served);
}

TEST(realloc_gives_a_protected_object_back_writable)
{
    const size_t size = 20000;
    char *object = aligned_alloc((size_t)getpagesize(), size);
    object[size - 1] = 1;
    CHECK_EQUAL(mprotect(object, size, PROT_READ), 0);
    char *larger = realloc(object, 2 * size);
    CHECK(larger != NULL && larger[size - 1] == 1);
    memset(larger, 2, 2 * size);
    free(larger);
}
