/* Makes calls and forks, checking each result, until it gets SIGTERM. */
#include <riffle/kernel.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALLS_A_FORK 200
#define CHILD_STATUS 7

static volatile sig_atomic_t should_stop;

static void stop(int number)
{
    (void)number;
    should_stop = 1;
}

int main(void)
{
    pid_t parent = getppid();
    unsigned forks = 0;

    sigaction(SIGTERM, &(struct sigaction){.sa_handler = stop, .sa_flags = SA_RESTART}, NULL);
    puts("started");
    fflush(stdout);
    for (; !should_stop; forks++) {
        int status = 0;
        pid_t child = fork();
        if (child == 0) {
            _exit(CHILD_STATUS);
        }
        if (waitpid(child, &status, 0) != child || WEXITSTATUS(status) != CHILD_STATUS) {
            return 1;
        }
        for (int i = 0; i < CALLS_A_FORK; i++) {
            uint64_t before = kernel_clock();
            if (getppid() != parent || kernel_clock() < before) {
                return 1;
            }
        }
    }
    return forks > 0 ? 0 : 1;
}
