/* pm's requests to vfs, which never calls pm and so must be told of every change to a process. */
#include "servers/pm/files.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

_Static_assert(PM_GROUPS <= VFS_GROUPS, "vfs must hold every group of a process");

static struct vfs_process about(const struct process *process)
{
    return (struct vfs_process){
        .process = process->endpoint,
        .parent = process->parent == NULL ? ENDPOINT_NONE : process->parent->endpoint,
        .pid = process->pid,
    };
}

int files_create(const struct process *init)
{
    return (int)ask_vfs_process_create(ENDPOINT_VFS, about(init));
}

int files_fork(const struct process *child)
{
    return (int)ask_vfs_process_fork(ENDPOINT_VFS, about(child));
}

void files_exit(const struct process *process)
{
    ask_vfs_process_exit(ENDPOINT_VFS, about(process));
}

static struct vfs_identity identity_of(const struct process *process)
{
    const struct credentials *credentials = &process->credentials;
    return (struct vfs_identity){
        .process = process->endpoint,
        .real_user = credentials->user.real,
        .effective_user = credentials->user.effective,
        .real_group = credentials->group.real,
        .effective_group = credentials->group.effective,
        .saved_user = credentials->user.saved,
        .saved_group = credentials->group.saved,
        .process_group = process->process_group,
        .session = process->session,
    };
}

/* Otherwise the process would keep access that it has given up. */
static void require_accepted(const struct process *process, int64_t result)
{
    if (result < 0) {
        component_abort("vfs refused the IDs of process %d (error %ld)", process->pid, -result);
    }
}

void files_exec(const struct process *process)
{
    require_accepted(process, ask_vfs_process_exec(ENDPOINT_VFS, identity_of(process)));
}

void files_update_identity(const struct process *process)
{
    const struct credentials *credentials = &process->credentials;
    struct buffer groups =
        buffer_in(credentials->groups, credentials->group_count * sizeof *credentials->groups);
    require_accepted(process, ask_vfs_process_identity(ENDPOINT_VFS, identity_of(process), groups));
}

int files_set_limits(const struct process *process)
{
    struct vfs_limits limits = {
        .process = process->endpoint,
        .descriptors = (uint32_t)process->limits[RLIMIT_NOFILE].soft,
        .file_size = process->limits[RLIMIT_FSIZE].soft,
    };
    return (int)ask_vfs_process_limits(ENDPOINT_VFS, limits);
}

int files_shut_down(void)
{
    return (int)ask_vfs_shutdown(ENDPOINT_VFS);
}

bool files_take_notice(struct vfs_notice *notice)
{
    union vfs_queue_notice_call call = vfs_queue_notice_call();
    int64_t result = ipc_call(ENDPOINT_VFS, &call.message);

    *notice = call.reply;
    return result == 0;
}

bool files_take_io_signal(struct vfs_io_signal *signal)
{
    union vfs_io_signal_call call = vfs_io_signal_call();
    int64_t result = ipc_call(ENDPOINT_VFS, &call.message);

    *signal = call.reply;
    return result == 0;
}

int files_supply(const struct process *process, const struct fault *fault)
{
    struct vfs_pages page = {
        .process = process->endpoint, .access = fault->access, .address = fault->address};
    return (int)ask_vfs_page_supply(ENDPOINT_VFS, page);
}

void files_supply_all(const struct process *process, const struct pm_measured *measured)
{
    struct vfs_pages pages = {.process = process->endpoint,
                              .access = measured->is_code_only ? PAGE_EXECUTE : PAGE_READ,
                              .address = measured->start,
                              .size = measured->size};
    ask_vfs_page_supply_all(ENDPOINT_VFS, pages);
}

bool files_reclaim(void)
{
    return ask_vfs_page_reclaim(ENDPOINT_VFS) > 0;
}

int files_open(const struct process *process, const char *path, struct vfs_executable *executable)
{
    union vfs_executable_open_call call =
        vfs_executable_open_call(about(process), buffer_in(path, strlen(path)));
    int64_t result = ipc_call(ENDPOINT_VFS, &call.message);
    if (result < 0) {
        return (int)result;
    }
    *executable = call.reply;
    return 0;
}

int files_reopen(const struct process *process, struct vfs_executable *executable)
{
    union vfs_executable_reopen_call call = vfs_executable_reopen_call(about(process));
    int64_t result = ipc_call(ENDPOINT_VFS, &call.message);

    *executable = call.reply;
    return (int)result;
}

void files_close(const struct process *process)
{
    ask_vfs_executable_close(ENDPOINT_VFS, about(process));
}

int files_read(const struct vfs_executable *executable, uint64_t offset, void *to, size_t size)
{
    if (offset > executable->size || size > executable->size - offset) {
        return -ENOEXEC;
    }
    struct vfs_executable_read place = {.offset = offset, .process = executable->process};
    int64_t result = ask_vfs_executable_read(ENDPOINT_VFS, place, buffer_out(to, size));
    if (result < 0) {
        return (int)result;
    }
    return (size_t)result == size ? 0 : -ENOEXEC;
}
