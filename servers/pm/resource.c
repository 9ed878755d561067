/* What processes use, and may use. */
#include "interfaces/protocols/vm.h"
#include "servers/pm/files.h"
#include "servers/pm/pm.h"

#include <string.h>
#include <sys/param.h>

#define DEFAULT_STACK_BYTES 0x800000
#define PROCESSES_A_USER    512

void resource_set_defaults(struct process *process)
{
    struct limit *limits = process->limits;
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        limits[resource] = (struct limit){.soft = PM_UNLIMITED, .hard = PM_UNLIMITED};
    }
    limits[RLIMIT_STACK].soft = DEFAULT_STACK_BYTES;
    limits[RLIMIT_CORE].soft = 0;
    limits[RLIMIT_MEMLOCK] =
        (struct limit){.soft = VM_DEFAULT_LOCKED_BYTES, .hard = VM_DEFAULT_LOCKED_BYTES};
    limits[RLIMIT_NPROC] = (struct limit){.soft = PROCESSES_A_USER, .hard = PROCESSES_A_USER};
    limits[RLIMIT_NOFILE] = (struct limit){.soft = VFS_DESCRIPTORS, .hard = VFS_DESCRIPTORS};
}

static uint64_t plus(uint64_t first, uint64_t second)
{
    return first + second < first ? PM_UNLIMITED : first + second;
}

static void send_memory_limits(const struct process *process)
{
    const struct limit *limits = process->limits;
    /* The first stack is mapped whole from the start, and has a limit of its own. */
    uint64_t stack_size = MIN(limits[RLIMIT_STACK].soft, PM_LARGEST_STACK) + DIRECTORY_BYTES;

    ask_vm_space_limit(ENDPOINT_VM,
                       (struct vm_limits){.space = process->space,
                                          .mapped = plus(limits[RLIMIT_AS].soft, stack_size),
                                          .heap = limits[RLIMIT_DATA].soft,
                                          .locked = limits[RLIMIT_MEMLOCK].soft});
}

/* For a new space, which has the defaults. */
void resource_tell_vm(const struct process *process)
{
    const struct limit *limits = process->limits;

    if (limits[RLIMIT_AS].soft != PM_UNLIMITED || limits[RLIMIT_DATA].soft != PM_UNLIMITED ||
        limits[RLIMIT_MEMLOCK].soft != VM_DEFAULT_LOCKED_BYTES) {
        send_memory_limits(process);
    }
}

int64_t serve_pm_limit(struct thread *thread, const struct pm_limit *limit, struct pm_limit *old)
{
    struct process *caller = thread->process;
    if (limit->resource >= RLIM_NLIMITS || (limit->is_change && limit->soft > limit->hard)) {
        return -EINVAL;
    }
    struct limit *current = &caller->limits[limit->resource];
    old->soft = current->soft;
    old->hard = current->hard;
    if (!limit->is_change || (limit->soft == current->soft && limit->hard == current->hard)) {
        return 0;
    }
    bool is_beyond_vfs = limit->resource == RLIMIT_NOFILE && limit->hard > VFS_DESCRIPTORS;
    if (is_beyond_vfs || (limit->hard > current->hard && !process_is_root(caller))) {
        return -EPERM;
    }
    *current = (struct limit){.soft = limit->soft, .hard = limit->hard};
    if (limit->resource == RLIMIT_NOFILE || limit->resource == RLIMIT_FSIZE) {
        return files_set_limits(caller);
    }
    if (limit->resource == RLIMIT_AS || limit->resource == RLIMIT_DATA ||
        limit->resource == RLIMIT_MEMLOCK) {
        send_memory_limits(caller);
    }
    timer_update(caller);
    return 0;
}

/* The kernel's peak is that of the present program. pm remembers those before an exec. */
struct process_usage resource_usage(const struct process *process)
{
    struct process_usage usage;
    if (kernel_process_usage(process->endpoint, &usage) != 0) {
        return process->usage;
    }
    resource_add(&usage, &(struct process_usage){.peak_pages = process->usage.peak_pages});
    return usage;
}

uint64_t resource_cpu_ns(const struct process *process)
{
    struct process_usage usage = resource_usage(process);
    return usage.user_ns + usage.system_ns;
}

static struct process_usage thread_usage(const struct thread *thread)
{
    struct process_info info = {0};

    kernel_process_info(thread->endpoint, &info);
    return (struct process_usage){.user_ns = info.cpu_ns - info.system_ns,
                                  .system_ns = info.system_ns};
}

/* Zero for one that has ended. */
uint64_t resource_thread_cpu_ns(int32_t id)
{
    const struct thread *thread = thread_by_id(id);
    struct process_usage usage = thread != NULL ? thread_usage(thread) : (struct process_usage){0};

    return usage.user_ns + usage.system_ns;
}

int64_t serve_pm_thread_usage(struct thread *caller, const struct pm_target *wanted,
                              struct pm_usage *usage)
{
    const struct thread *thread = thread_sibling(caller, wanted->pid);

    if (thread == NULL) {
        return -ESRCH;
    }
    usage->own = thread_usage(thread);
    usage->own.peak_pages = resource_usage(caller->process).peak_pages;
    return 0;
}

void resource_measure(struct process *process)
{
    process->usage = resource_usage(process);
}

void resource_add(struct process_usage *total, const struct process_usage *usage)
{
    total->user_ns += usage->user_ns;
    total->system_ns += usage->system_ns;
    if (total->peak_pages < usage->peak_pages) {
        total->peak_pages = usage->peak_pages;
    }
}

int64_t serve_pm_usage(struct thread *thread, struct pm_usage *usage)
{
    struct process *caller = thread->process;
    *usage = (struct pm_usage){.own = resource_usage(caller), .children = caller->children_usage};
    return 0;
}

int64_t serve_pm_cpu_time(struct thread *thread, const struct pm_target *wanted)
{
    struct process *caller = thread->process;
    const struct process *target = wanted->pid == 0 ? caller : process_by_pid(wanted->pid);
    return target == NULL ? -ESRCH : (int64_t)resource_cpu_ns(target);
}

static uint64_t resident_pages(const struct process *process)
{
    struct space_info info;
    return kernel_space_info(process->space, &info) == 0 ? info.mapped_pages : 0;
}

static uint32_t state_letter(const struct process *process)
{
    if (process->life != LIFE_RUNNING) {
        return process->life == LIFE_STOPPED ? 'T' : 'Z';
    }
    FOR_EACH_THREAD (thread, process) {
        struct process_info info = {0};
        kernel_process_info(thread->endpoint, &info);
        bool is_served = info.waiting_for == ENDPOINT_PM && thread->held == HELD_NONE;
        if ((info.waiting_for == ENDPOINT_NONE && !info.awaits_futex) || is_served) {
            return 'R';
        }
    }
    return 'S';
}

int64_t serve_pm_list(struct thread *, struct buffer listings)
{
    size_t offset = 0;
    FOR_EACH_PROCESS (process) {
        if (offset + sizeof(struct pm_listing) > listings.size) {
            break;
        }
        struct pm_listing listing = {
            .identity = process_identity(process),
            .cpu_ns = resource_cpu_ns(process),
            .resident_pages = resident_pages(process),
            .started_ns = process->started_ns,
            .state = state_letter(process),
        };
        memcpy(listing.name, process->name, sizeof listing.name);
        int error = buffer_write(listings, offset, &listing, sizeof listing);
        if (error != 0) {
            return error;
        }
        offset += sizeof listing;
    }
    return process_count();
}
