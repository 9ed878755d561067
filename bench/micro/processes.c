/* Making a process, and waiting for its end. The exit status shows which code ran in it. */
#include "bench/micro/micro.h"

static void fork_and_wait(void)
{
    pid_t child = fork();
    if (child == 0) {
        _exit(EXIT_MARK);
    }
    require_exit(child, EXIT_MARK);
}

static void exec_and_wait(void)
{
    pid_t child = fork();
    if (child == 0) {
        execl(own_path, own_path, EXIT_OPTION, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    require_exit(child, EXIT_MARK);
}

const struct benchmark process_benchmarks[] = {
    {.name = "fork", .operate = fork_and_wait},
    {.name = "exec", .operate = exec_and_wait},
    {0},
};
