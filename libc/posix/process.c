/* Making, replacing and ending processes. All of it is safe in a signal handler. */
#include "libc/posix/probe.h"
#include "libc/posix/program.h"

#include "libc/posix/fork_canary.h"

#include "libc/posix/mapping_lock.h"
#include "libc/posix/signal_delivery.h"
#include "libc/report/report.h"
#include "libc/thread/table.h"
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/reboot.h>
#include <unistd.h>

#define SMALL_ARGUMENT_BYTES 2048

struct __lock __fork_lock;
bool __has_forked;

pid_t __fork_to_exec(void)
{
    /* No handler may see the child before it knows who it is. */
    sigset_t mask = __signal_block_all();
    __lock_acquire(__fork_lock);
    __has_forked = true;
    pid_t child = __pm_result(ask_pm_fork(ENDPOINT_PM));

    if (child == 0) {
        __self()->id = __startup->pid;
        __locks_new_mappings = false;
    }
    if (child == 0 && __is_threaded) {
        __table_keep_only_self();
    }
    __lock_release(__fork_lock);
    __signal_set_mask(mask);
    return child;
}

pid_t _Fork(void)
{
    pid_t child = __fork_to_exec();
    if (child == 0) {
        __canary_renew();
    }
    return child;
}

pid_t vfork(void)
{
    return __fork_to_exec();
}

void _exit(int status)
{
    __lock_acquire(__report_lock); /* a thread that is reporting its fault ends the process */
    ask_pm_exit(ENDPOINT_PM, (struct pm_exit){.status = status});
    __builtin_trap();
}

/* Adds the strings' size to `size`, and returns how many there are, or a negated error. */
static int measure(char *const *strings, size_t *size)
{
    for (int count = 0; strings != NULL; count++) {
        if (!CAN_READ(&strings[count])) {
            return -EFAULT;
        }
        if (strings[count] == NULL) {
            return count;
        }
        int64_t length = __probe_length(strings[count], PM_ARGUMENT_BYTES);
        *size += (size_t)length + 1;
        if (length < 0 || *size > PM_ARGUMENT_BYTES) {
            return length < 0 ? -EFAULT : -E2BIG;
        }
    }
    return 0;
}

static char *pack(char *end, char *const *strings, int count)
{
    for (int index = 0; index < count; index++) {
        end = stpcpy(end, strings[index]) + 1;
    }
    return end;
}

int execve(const char *path, char *const arguments[], char *const environment[])
{
    size_t size = 0;
    int64_t path_length = __probe_length(path, PATH_MAX);
    int argument_count = path_length < 0 ? -EFAULT : measure(arguments, &size);
    int environment_count = argument_count < 0 ? argument_count : measure(environment, &size);
    if (environment_count < 0) {
        return __pm_result(environment_count);
    }
    char small[SMALL_ARGUMENT_BYTES];
    char *strings = small;
    if (size > sizeof small) {
        strings = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (strings == MAP_FAILED) {
            return -1;
        }
    }
    pack(pack(strings, arguments, argument_count), environment, environment_count);

    struct pm_exec counts = {.argument_count = argument_count,
                             .environment_count = environment_count};
    int64_t result;
    /* Another thread's exec either ends this one, or fails. */
    while ((result = ask_pm_exec(ENDPOINT_PM, counts, buffer_in(path, (size_t)path_length),
                                 buffer_in(strings, size))) == -EBUSY) {
        kernel_yield();
    }
    if (strings != small) {
        munmap(strings, size);
    }
    return __pm_result(result);
}

int reboot(int command)
{
    if (command != RB_POWER_OFF && command != RB_HALT_SYSTEM) {
        return __pm_result(command == RB_AUTOBOOT ? -ENOSYS : -EINVAL);
    }
    return __pm_result(ask_pm_power_off(ENDPOINT_PM));
}
