/*
 * random_calls SEED COUNT makes that many random file and process calls, and prints each with its
 * result. What it prints depends only on the seed and on the system's answers: it shows no
 * process ID, inode number or time of day, and no call can wait or race. Names and descriptors
 * come from small sets, so that calls often meet.
 */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/system/files/random_calls/random_calls.h"

enum {
    NESTING = 16, /* so that no run of ".." gets out of the test's folder */
};

const char *program;
char home[PATH_MAX] = ".";
bool is_child;

static const struct call *const groups[] = {name_calls, attribute_calls, descriptor_calls,
                                            process_calls};

/* Lays the calls end to end, each as long as its weight. Past the last, it returns NULL. */
static const struct call *call_at(unsigned position)
{
    for (size_t i = 0; i < COUNT(groups); i++) {
        for (const struct call *call = groups[i]; call->name; call++) {
            if (position < call->weight) {
                return call;
            }
            position -= call->weight;
        }
    }
    return NULL;
}

void run(long count)
{
    unsigned total = 0;
    while (call_at(total)) {
        total++;
    }
    for (; count > 0; count--) {
        const struct call *call = call_at(below(total));
        printf("\n%s", call->name);
        call->make();
    }
}

static bool make_home(void)
{
    umask(0);
    for (int depth = 0; depth < NESTING; depth++) {
        if (mkdir("nest", 0777) != 0 || chdir("nest") != 0) {
            return false;
        }
    }
    struct rlimit limit = {.rlim_cur = DESCRIPTOR_LIMIT, .rlim_max = DESCRIPTOR_LIMIT};
    return getcwd(home, sizeof home) && setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

/* Without a count, it is a child that goes on after an exec. */
int main(int count, char **arguments)
{
    program = arguments[0];
    random_state = count > 1 ? strtoull(arguments[1], NULL, 10) : 0;
    is_child = count < 3;
    if (!is_child && !make_home()) {
        perror("random_calls");
        return EXIT_FAILURE;
    }
    struct sigaction action = {.sa_handler = catch_signal};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGPIPE, &action, NULL);
    run(is_child ? CHILD_CALLS : strtol(arguments[2], NULL, 10));
    end_sleepers();
    puts(is_child ? "" : "\nend");
    return EXIT_SUCCESS;
}
