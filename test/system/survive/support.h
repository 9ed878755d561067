/* What the tests of limits share: an offender, who holds what it took, and root's checks meanwhile.
 */
#ifndef TEST_SURVIVE_SUPPORT_H
#define TEST_SURVIVE_SUPPORT_H

#include "interfaces/protocols/rm.h"
#include "test/system/process/support.h"

#include <riffle/ipc.h>
#include <sys/mman.h>

#define ROOT    0
#define MIB     (1UL << 20)
#define PRIVATE (MAP_PRIVATE | MAP_ANONYMOUS)
#define NAP_US  20000

static inline pid_t spawn_as(uid_t user, void (*body)(void))
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        CHECK(setgid(user) == 0 && setuid(user) == 0);
        body();
        _exit(0);
    }
    return child;
}

/* Lets root go on. It needs no pipe, of which the offender may have used its quota. */
static inline void report(void)
{
    raise(SIGSTOP);
}

static inline void await_report(pid_t offender)
{
    CHECK(stops_with(offender, SIGSTOP) && kill(offender, SIGCONT) == 0);
}

/* Ends an offender's part: it keeps all that it has. */
static inline void hold(void)
{
    report();
    idle();
}

static inline pid_t offend(uid_t user, void (*body)(void))
{
    pid_t offender = spawn_as(user, body);
    await_report(offender);
    return offender;
}

static inline size_t read_statuses(struct rm_status statuses[RM_MAX_SERVICES])
{
    struct message message = {
        .type = RM_STATUS, .buffers = {buffer_out(statuses, RM_MAX_SERVICES * sizeof *statuses)}};
    int64_t count = ipc_call(ENDPOINT_RM, &message);
    CHECK(count > 0);
    return (size_t)count;
}

/* Waits until the schedule, unasked, has moved every component. None may fail to. */
static inline void check_all_move(void)
{
    static struct rm_status before[RM_MAX_SERVICES];
    static struct rm_status now[RM_MAX_SERVICES];
    size_t count = read_statuses(before);
    for (size_t index = 0; index < count;) {
        read_statuses(now);
        CHECK_EQUAL(now[index].rollbacks + now[index].restarts, 0);
        if (now[index].generation > before[index].generation) {
            index++;
        } else {
            usleep(NAP_US);
        }
    }
}

static inline void check_shell_answers(void)
{
    CHECK_EQUAL(
        system("echo answer | cat >/tmp/answer && cp /tmp/answer answer && rm /tmp/answer &&"
               "grep -q answer answer && rm answer && ps >/dev/null"),
        0);
}

static inline void check_system_well(void)
{
    check_shell_answers();
    check_all_move();
}

static inline bool is_alive(pid_t child)
{
    return waitpid(child, NULL, WNOHANG) == 0;
}

static inline struct system_info system_now(void)
{
    struct system_info system = {0};
    CHECK_EQUAL(kernel_system_info(&system), 0);
    return system;
}

/* Forks until that fails. Each child runs `body`. Returns how many there are. */
static inline int fork_all(void (*body)(void))
{
    for (int count = 0;; count++) {
        pid_t child = fork();
        if (child == 0) {
            body();
            _exit(0);
        }
        if (child < 0) {
            return count;
        }
    }
}

#endif
