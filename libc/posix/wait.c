/* Waiting for children. */
#include "libc/posix/interruptible.h"
#include "libc/posix/probe.h"
#include "libc/posix/program.h"

#include <limits.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define STATUS_SHIFT     8
#define STATUS_STOPPED   0x7f
#define STATUS_CONTINUED 0xffff

static uint32_t pm_options(int options)
{
    return (options & WEXITED ? PM_WAIT_EXITED : 0) | (options & WSTOPPED ? PM_WAIT_STOPPED : 0) |
           (options & WCONTINUED ? PM_WAIT_CONTINUED : 0) | (options & WNOHANG ? PM_WAIT_POLL : 0) |
           (options & WNOWAIT ? PM_WAIT_PEEK : 0);
}

static int wait_for(enum pm_selector selector, pid_t id, int options, struct pm_waited *reply)
{
    union pm_wait_call call = pm_wait_call(
        (struct pm_wait){.selector = selector, .id = id, .options = pm_options(options)});
    int64_t result = __call_restartable(ENDPOINT_PM, &call.message);
    *reply = call.reply;
    return __pm_result(result);
}

static int encode_status(const struct pm_waited *waited)
{
    switch (waited->code) {
    case CLD_EXITED:
        return waited->status << STATUS_SHIFT;
    case CLD_STOPPED:
        return waited->status << STATUS_SHIFT | STATUS_STOPPED;
    case CLD_CONTINUED:
        return STATUS_CONTINUED;
    default:
        return waited->status;
    }
}

pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    if (options & ~(WNOHANG | WUNTRACED | WCONTINUED)) {
        return __pm_result(-EINVAL);
    }
    if (pid == INT_MIN) {
        return __pm_result(-ECHILD);
    }
    enum pm_selector selector = pid > 0 ? PM_SELECT_PROCESS : PM_SELECT_GROUP;
    struct pm_waited reply;
    if (wait_for(pid == -1 ? PM_SELECT_ALL : selector, pid < 0 ? -pid : pid, options | WEXITED,
                 &reply) != 0) {
        return -1;
    }
    if (reply.pid != 0 && (!NULL_OR_WRITABLE(status) || !NULL_OR_WRITABLE(usage))) {
        return __pm_result(-EFAULT);
    }
    if (reply.pid != 0 && status != NULL) {
        *status = encode_status(&reply);
    }
    if (reply.pid != 0 && usage != NULL) {
        __rusage_from(&reply.usage, usage);
    }
    return reply.pid;
}

pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

pid_t waitpid(pid_t pid, int *status, int options)
{
    return wait4(pid, status, options, NULL);
}

pid_t wait(int *status)
{
    return wait4(-1, status, 0, NULL);
}

int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
    static const enum pm_selector selectors[] = {
        [P_ALL] = PM_SELECT_ALL,
        [P_PID] = PM_SELECT_PROCESS,
        [P_PGID] = PM_SELECT_GROUP,
    };
    if ((unsigned)type > P_PGID ||
        (options & ~(WNOHANG | WNOWAIT | WEXITED | WSTOPPED | WCONTINUED))) {
        return __pm_result(-EINVAL);
    }
    struct pm_waited reply;
    if (wait_for(selectors[type], (pid_t)id, options, &reply) != 0) {
        return -1;
    }
    if (!NULL_OR_WRITABLE(info)) {
        return __pm_result(-EFAULT);
    }
    if (info != NULL) {
        *info = (siginfo_t){
            .si_signo = reply.pid == 0 ? 0 : SIGCHLD,
            .si_code = reply.code,
            .si_pid = reply.pid,
            .si_uid = reply.user,
            .si_status = reply.status,
        };
    }
    return 0;
}
