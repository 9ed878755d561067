/* What processes use, and may use. A limit that nothing would enforce can't be lowered. */
#include "servers/pm/files.h"
#include "servers/pm/pm.h"

#include <string.h>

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
    limits[RLIMIT_NPROC] = (struct limit){.soft = PROCESSES_A_USER, .hard = PROCESSES_A_USER};
    limits[RLIMIT_NOFILE] = (struct limit){.soft = VFS_DESCRIPTORS, .hard = VFS_DESCRIPTORS};
}

/* No core is ever dumped, so that limit always holds. */
static bool is_enforced(uint32_t resource)
{
    return resource != RLIMIT_AS && resource != RLIMIT_DATA && resource != RLIMIT_RSS &&
           resource != RLIMIT_MEMLOCK;
}

int64_t serve_pm_limit(struct process *caller, const struct pm_limit *limit, struct pm_limit *old)
{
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
    if (!is_enforced(limit->resource)) {
        return -ENOSYS;
    }
    *current = (struct limit){.soft = limit->soft, .hard = limit->hard};
    if (limit->resource == RLIMIT_NOFILE || limit->resource == RLIMIT_FSIZE) {
        return files_set_limits(caller);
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

int64_t serve_pm_usage(struct process *caller, struct pm_usage *usage)
{
    *usage = (struct pm_usage){.own = resource_usage(caller), .children = caller->children_usage};
    return 0;
}

int64_t serve_pm_cpu_time(struct process *caller, const struct pm_target *wanted)
{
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
    struct process_info info = {0};
    kernel_process_info(process->endpoint, &info);
    bool is_served = info.waiting_for == ENDPOINT_PM && process->held == HELD_NONE;
    return info.waiting_for == ENDPOINT_NONE || is_served ? 'R' : 'S';
}

int64_t serve_pm_list(struct process *, struct buffer listings)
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
