/* For a small machine: a user fills a component, and then the rest of memory. */
#include "test/system/network/sockets.h"

#include <fcntl.h>
#include <sys/resource.h>

#define PAIRS         127
#define HOLDERS       2
#define DESCRIPTORS   4096
#define CHUNK         (256 << 10)
#define SPARED_CHUNKS 2

static void take_the_rest(void)
{
    void *volatile last[SPARED_CHUNKS] = {NULL};
    for (unsigned i = 0;; i++) {
        void *chunk = malloc(CHUNK);
        if (!chunk) {
            break;
        }
        last[i % SPARED_CHUNKS] = chunk;
    }
    for (unsigned i = 0; i < SPARED_CHUNKS; i++) {
        free(last[i]);
    }
}

/* It would be killed for this, if the buffers had left nothing. */
static void touch_new_pages(void)
{
    static volatile char untouched[CHUNK];
    for (size_t i = 0; i < sizeof untouched; i++) {
        untouched[i] = 1;
    }
}

static void fill_sockets(void)
{
    static const char bytes[1 << 16];
    int listener = new_listener();
    for (int i = 0; i < PAIRS; i++) {
        struct pair pair = pair_through(listener);
        while (send(pair.client, bytes, sizeof bytes, MSG_DONTWAIT) > 0 ||
               send(pair.server, bytes, sizeof bytes, MSG_DONTWAIT) > 0) {
        }
    }
    touch_new_pages();
}

static void open_files(void)
{
    CHECK_EQUAL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}), 0);
    while (open("/etc/passwd", O_RDONLY) >= 0) {
    }
}

static pid_t as_user(uid_t user, void (*take)(void))
{
    int done[2];
    CHECK_EQUAL(pipe(done), 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK_EQUAL(setuid(user), 0);
        take();
        close(done[1]);
        idle();
    }
    close(done[1]);
    CHECK_EQUAL(read(done[0], &(char){0}, 1), 0);
    return child;
}

TEST(every_component_moves_whatever_users_hold)
{
    for (int i = 0; i < HOLDERS; i++) {
        as_user(BOB, open_files);
    }
    pid_t sender = as_user(ALICE, fill_sockets);
    as_user(ALICE, take_the_rest);
    as_user(BOB + 1, open_files);
    CHECK_EQUAL(system("rerand --all && rerand net vfs"), 0);
    CHECK_EQUAL(waitpid(sender, NULL, WNOHANG), 0); /* or its sockets were empty for the moves */
}
