/* pm's requests to vfs, which never calls pm and so must be told of every change to a process. */
#include "servers/pm/files.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

_Static_assert(PM_GROUPS <= VFS_GROUPS, "vfs must hold every group of a process");

static struct message about_process(enum vfs_request type, const struct process *process)
{
    struct message message = {.type = type};
    *PAYLOAD_AS(struct vfs_process, &message.payload) = (struct vfs_process){
        .process = process->endpoint,
        .parent = process->parent == NULL ? ENDPOINT_NONE : process->parent->endpoint,
        .pid = process->pid,
    };
    return message;
}

static int tell(enum vfs_request type, const struct process *process)
{
    struct message message = about_process(type, process);
    return (int)ipc_call(ENDPOINT_VFS, &message);
}

int files_create(const struct process *init)
{
    return tell(VFS_PROCESS_CREATE, init);
}

int files_fork(const struct process *child)
{
    return tell(VFS_PROCESS_FORK, child);
}

void files_exit(const struct process *process)
{
    tell(VFS_PROCESS_EXIT, process);
}

static void tell_identity(enum vfs_request type, const struct process *process)
{
    const struct credentials *credentials = &process->credentials;
    size_t groups_size = credentials->group_count * sizeof credentials->groups[0];
    struct message message = {.type = type,
                              .buffers = {buffer_in(credentials->groups, groups_size)}};
    *PAYLOAD_AS(struct vfs_identity, &message.payload) = (struct vfs_identity){
        .process = process->endpoint,
        .real_user = credentials->user.real,
        .effective_user = credentials->user.effective,
        .real_group = credentials->group.real,
        .effective_group = credentials->group.effective,
        .process_group = process->process_group,
        .session = process->session,
    };
    int64_t result = ipc_call(ENDPOINT_VFS, &message);
    if (result < 0) {
        /* The process would keep access that it has given up. */
        component_abort("vfs refused the IDs of process %d (error %ld)", process->pid, -result);
    }
}

void files_exec(const struct process *process)
{
    tell_identity(VFS_PROCESS_EXEC, process);
}

void files_update_identity(const struct process *process)
{
    tell_identity(VFS_PROCESS_IDENTITY, process);
}

int files_set_limits(const struct process *process)
{
    struct message message = {.type = VFS_PROCESS_LIMITS};
    *PAYLOAD_AS(struct vfs_limits, &message.payload) = (struct vfs_limits){
        .process = process->endpoint,
        .descriptors = (uint32_t)process->limits[RLIMIT_NOFILE].soft,
        .file_size = process->limits[RLIMIT_FSIZE].soft,
    };
    return (int)ipc_call(ENDPOINT_VFS, &message);
}

int files_shut_down(void)
{
    struct message message = {.type = VFS_SHUTDOWN};
    return (int)ipc_call(ENDPOINT_VFS, &message);
}

static int ask_for_pages(enum vfs_request type, struct vfs_pages pages)
{
    struct message message = {.type = type};
    *PAYLOAD_AS(struct vfs_pages, &message.payload) = pages;
    return (int)ipc_call(ENDPOINT_VFS, &message);
}

int files_supply(const struct process *process, const struct fault *fault)
{
    struct vfs_pages page = {
        .process = process->endpoint, .access = fault->access, .address = fault->address};
    return ask_for_pages(VFS_PAGE_SUPPLY, page);
}

void files_supply_all(const struct process *process, const struct pm_measured *measured)
{
    struct vfs_pages pages = {.process = process->endpoint,
                              .access = measured->is_code_only ? PAGE_EXECUTE : PAGE_READ,
                              .address = measured->start,
                              .size = measured->size};
    ask_for_pages(VFS_PAGE_SUPPLY_ALL, pages);
}

bool files_reclaim(void)
{
    return ipc_call(ENDPOINT_VFS, &(struct message){.type = VFS_PAGE_RECLAIM}) > 0;
}

int files_open(const struct process *process, const char *path, struct vfs_executable *executable)
{
    struct message message = about_process(VFS_EXECUTABLE_OPEN, process);
    message.buffers[0] = buffer_in(path, strlen(path));
    int64_t result = ipc_call(ENDPOINT_VFS, &message);
    if (result < 0) {
        return (int)result;
    }
    *executable = *PAYLOAD_AS(struct vfs_executable, &message.payload);
    return 0;
}

void files_close(const struct process *process)
{
    tell(VFS_EXECUTABLE_CLOSE, process);
}

int files_read(const struct vfs_executable *executable, uint64_t offset, void *to, size_t size)
{
    if (offset > executable->size || size > executable->size - offset) {
        return -ENOEXEC;
    }
    struct message message = {.type = VFS_EXECUTABLE_READ, .buffers = {buffer_out(to, size)}};
    *PAYLOAD_AS(struct vfs_executable_read, &message.payload) =
        (struct vfs_executable_read){.offset = offset, .process = executable->process};
    int64_t result = ipc_call(ENDPOINT_VFS, &message);
    if (result < 0) {
        return (int)result;
    }
    return (size_t)result == size ? 0 : -ENOEXEC;
}
