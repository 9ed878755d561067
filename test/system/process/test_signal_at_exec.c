/* A signal that meets an exec goes to the old program's handler, or kills the new program. */
#include "test/check.h"
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS  200
#define STEP_NS 25000
#define HANDLED 7

static void leave(int)
{
    _exit(HANDLED);
}

TEST(no_signal_is_lost_in_an_exec)
{
    CHECK(signal(SIGINT, leave) != SIG_ERR);
    for (long round = 0; round < ROUNDS; round++) {
        pid_t child = fork();
        if (child == 0) {
            execl("/bin/sleep", "sleep", "60", NULL);
            _exit(EXIT_FAILURE);
        }
        int status = 0;
        CHECK_EQUAL(nanosleep(&(struct timespec){.tv_nsec = round * STEP_NS}, NULL), 0);
        CHECK(kill(child, SIGINT) == 0 && waitpid(child, &status, 0) == child);
        CHECK_EQUAL(WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status),
                    WIFSIGNALED(status) ? SIGINT : HANDLED);
    }
}
