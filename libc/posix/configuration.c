/* What a program can ask about the system. An option that Riffle lacks reads as -1. */
#include "interfaces/protocols/pm.h"
#include "interfaces/protocols/vfs.h"

#include <errno.h>
#include <limits.h>
#include <paths.h>
#include <riffle/kernel.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define TICKS_A_SECOND 100 /* of times() */
#define EXT2_LINK_MAX  32000
#define FILE_SIZE_BITS 64
#define LAST_SYSCONF   _SC_XOPEN_UUCP

_Static_assert(PATH_MAX == VFS_PATH_SIZE && NAME_MAX == VFS_NAME_LENGTH, "vfs sets these limits");

static const int fixed_values[LAST_SYSCONF + 1] = {
    [_SC_2_VERSION] = _POSIX2_VERSION,
    [_SC_ARG_MAX] = ARG_MAX,
    [_SC_BARRIERS] = _POSIX_BARRIERS,
    [_SC_CLK_TCK] = TICKS_A_SECOND,
    [_SC_CLOCK_SELECTION] = _POSIX_CLOCK_SELECTION,
    [_SC_CPUTIME] = _POSIX_CPUTIME,
    [_SC_DELAYTIMER_MAX] = INT_MAX,
    [_SC_FSYNC] = _POSIX_FSYNC,
    [_SC_HOST_NAME_MAX] = HOST_NAME_MAX,
    [_SC_IOV_MAX] = IOV_MAX,
    [_SC_JOB_CONTROL] = _POSIX_JOB_CONTROL,
    [_SC_LINE_MAX] = LINE_MAX,
    [_SC_LOGIN_NAME_MAX] = LOGIN_NAME_MAX,
    [_SC_MAPPED_FILES] = _POSIX_MAPPED_FILES,
    [_SC_MEMLOCK] = _POSIX_MEMLOCK,
    [_SC_MEMLOCK_RANGE] = _POSIX_MEMLOCK_RANGE,
    [_SC_MEMORY_PROTECTION] = _POSIX_MEMORY_PROTECTION,
    [_SC_MESSAGE_PASSING] = _POSIX_MESSAGE_PASSING,
    [_SC_MONOTONIC_CLOCK] = _POSIX_MONOTONIC_CLOCK,
    [_SC_MQ_PRIO_MAX] = MQ_PRIO_MAX,
    [_SC_NGROUPS_MAX] = NGROUPS_MAX,
    [_SC_NPROCESSORS_CONF] = 1,
    [_SC_NPROCESSORS_ONLN] = 1,
    [_SC_PAGESIZE] = PAGE_BYTES,
    [_SC_PRIORITY_SCHEDULING] = _POSIX_PRIORITY_SCHEDULING,
    [_SC_READER_WRITER_LOCKS] = _POSIX_READER_WRITER_LOCKS,
    [_SC_REALTIME_SIGNALS] = _POSIX_REALTIME_SIGNALS,
    [_SC_REGEXP] = _POSIX_REGEXP,
    [_SC_RE_DUP_MAX] = RE_DUP_MAX,
    [_SC_RTSIG_MAX] = SIGRTMAX - SIGRTMIN + 1,
    [_SC_SAVED_IDS] = _POSIX_SAVED_IDS,
    [_SC_SEMAPHORES] = _POSIX_SEMAPHORES,
    [_SC_SEM_VALUE_MAX] = SEM_VALUE_MAX,
    [_SC_SHARED_MEMORY_OBJECTS] = _POSIX_SHARED_MEMORY_OBJECTS,
    [_SC_SHELL] = _POSIX_SHELL,
    [_SC_SIGQUEUE_MAX] = PM_QUEUED_SIGNALS,
    [_SC_SPAWN] = _POSIX_SPAWN,
    [_SC_SPIN_LOCKS] = _POSIX_SPIN_LOCKS,
    [_SC_SYMLOOP_MAX] = SYMLOOP_MAX,
    [_SC_THREADS] = _POSIX_THREADS,
    [_SC_THREAD_ATTR_STACKADDR] = _POSIX_THREAD_ATTR_STACKADDR,
    [_SC_THREAD_ATTR_STACKSIZE] = _POSIX_THREAD_ATTR_STACKSIZE,
    [_SC_THREAD_CPUTIME] = _POSIX_THREAD_CPUTIME,
    [_SC_THREAD_DESTRUCTOR_ITERATIONS] = PTHREAD_DESTRUCTOR_ITERATIONS,
    [_SC_THREAD_KEYS_MAX] = PTHREAD_KEYS_MAX,
    [_SC_THREAD_PRIORITY_SCHEDULING] = _POSIX_THREAD_PRIORITY_SCHEDULING,
    [_SC_THREAD_PRIO_PROTECT] = _POSIX_THREAD_PRIO_PROTECT,
    [_SC_THREAD_PROCESS_SHARED] = _POSIX_THREAD_PROCESS_SHARED,
    [_SC_THREAD_SAFE_FUNCTIONS] = _POSIX_THREAD_SAFE_FUNCTIONS,
    [_SC_THREAD_STACK_MIN] = PTHREAD_STACK_MIN,
    [_SC_TIMEOUTS] = _POSIX_TIMEOUTS,
    [_SC_TIMERS] = _POSIX_TIMERS,
    [_SC_TIMER_MAX] = PM_CREATED_TIMERS,
    [_SC_TTY_NAME_MAX] = TTY_NAME_MAX,
    [_SC_VERSION] = _POSIX_VERSION,
};

static long soft_limit(int resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) < 0 || limit.rlim_cur > LONG_MAX) {
        return -1;
    }
    return (long)limit.rlim_cur;
}

static long frame_count(int name)
{
    struct system_info info = {0};
    kernel_system_info(&info);
    return (long)(name == _SC_PHYS_PAGES ? info.total_frames : info.free_frames);
}

long sysconf(int name)
{
    switch (name) {
    case _SC_OPEN_MAX:
        return soft_limit(RLIMIT_NOFILE);
    case _SC_CHILD_MAX:
        return soft_limit(RLIMIT_NPROC);
    case _SC_PHYS_PAGES:
    case _SC_AVPHYS_PAGES:
        return frame_count(name);
    default:
        break;
    }
    if (name < 0 || name > LAST_SYSCONF) {
        errno = EINVAL;
        return -1;
    }
    return fixed_values[name] == 0 ? -1 : fixed_values[name];
}

/* Every file system has the same limits. */
static long file_limit(int name)
{
    static const int limits[] = {
        [_PC_2_SYMLINKS] = 1,
        [_PC_ASYNC_IO] = -1,
        [_PC_CHOWN_RESTRICTED] = _POSIX_CHOWN_RESTRICTED,
        [_PC_FILESIZEBITS] = FILE_SIZE_BITS,
        [_PC_LINK_MAX] = EXT2_LINK_MAX,
        [_PC_MAX_CANON] = MAX_CANON,
        [_PC_MAX_INPUT] = MAX_INPUT,
        [_PC_NAME_MAX] = NAME_MAX,
        [_PC_NO_TRUNC] = _POSIX_NO_TRUNC,
        [_PC_PATH_MAX] = PATH_MAX,
        [_PC_PIPE_BUF] = PIPE_BUF,
        [_PC_PRIO_IO] = -1,
        [_PC_SYNC_IO] = -1,
        [_PC_VDISABLE] = _POSIX_VDISABLE,
    };
    if ((size_t)name >= sizeof limits / sizeof *limits) {
        errno = EINVAL;
        return -1;
    }
    return limits[name];
}

long pathconf(const char *path, int name)
{
    struct stat status;
    return stat(path, &status) < 0 ? -1 : file_limit(name);
}

long fpathconf(int descriptor, int name)
{
    struct stat status;
    return fstat(descriptor, &status) < 0 ? -1 : file_limit(name);
}

size_t confstr(int name, char *value, size_t size)
{
    if (name != _CS_PATH) {
        errno = EINVAL;
        return 0;
    }
    return strlcpy(value, _PATH_DEFPATH, size) + 1;
}

int getpagesize(void)
{
    return PAGE_BYTES;
}

int getdtablesize(void)
{
    return (int)sysconf(_SC_OPEN_MAX);
}
