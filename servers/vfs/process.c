/* The table of processes, and pm's requests that keep it true. */
#include "process.h"

#include "quota.h"
#include "request.h"
#include "servers/vfs/devices/session.h"
#include "servers/vfs/mappings/mapping.h"
#include "servers/vfs/names/vnode.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

static LIST_HEAD(, process) table;

struct process *process_find(endpoint_t endpoint)
{
    const struct caller *caller = caller_find(endpoint);
    return caller && caller->process->endpoint == endpoint ? caller->process : NULL;
}

const struct process *process_find_in_group(int32_t process_group)
{
    const struct process *process = LIST_FIRST(&table);
    while (process && process->process_group != process_group) {
        process = LIST_NEXT(process, in_table);
    }
    return process;
}

const struct process *process_find_by_pid(int32_t pid)
{
    const struct process *process = LIST_FIRST(&table);
    while (process && process->pid != pid) {
        process = LIST_NEXT(process, in_table);
    }
    return process;
}

void process_close_executable(struct process *process)
{
    vnode_release(process->executable);
    process->executable = NULL;
}

/* Adds a process that inherits from `parent`. */
static int add(const struct vfs_process *arguments, const struct process *parent,
               struct mapping_table *mappings)
{
    if (caller_find(arguments->process)) {
        return -EEXIST;
    }
    struct process *process = malloc(sizeof *process);
    if (!process) {
        return -ENOMEM;
    }
    *process = *parent;
    process->endpoint = arguments->process;
    process->pid = arguments->pid;
    LIST_INIT(&process->callers);
    process->mappings = mappings;
    process->executable = NULL; /* another thread of the parent may be in an exec */
    process->executable_set_id_bits = 0;
    quota_payer = parent->real_user;
    struct caller *first = caller_create(process, process->endpoint);
    if (!first || descriptor_copy_table(&process->descriptors, &parent->descriptors)) {
        if (first) {
            caller_destroy(first);
        }
        free(process);
        return -ENOMEM;
    }
    process->root->references++;
    process->directory->references++;
    if (process->program) {
        process->program->references++;
    }
    LIST_INSERT_HEAD(&table, process, in_table);
    return 0;
}

int64_t serve_vfs_process_create(struct caller *, const struct vfs_process *arguments)
{
    if (!mount_has_server(MOUNT_ROOT)) {
        return -ENODEV;
    }
    struct vnode *root = vnode_acquire(mount_root());
    if (!root) {
        return -ENOMEM;
    }
    const struct process model = {
        .process_group = arguments->pid,
        .session = arguments->pid,
        .umask = S_IWGRP | S_IWOTH,
        .file_size_limit = UINT64_MAX,
        .root = root,
        .directory = root,
        .descriptors = {.limit = VFS_DESCRIPTORS},
    };
    int error = add(arguments, &model, NULL);
    vnode_release(root);
    return error;
}

int64_t serve_vfs_process_fork(struct caller *caller, const struct vfs_process *arguments)
{
    const struct process *parent = process_find(arguments->parent);
    struct mapping_table *mappings = NULL;
    int64_t result =
        parent ? mapping_copy_all(caller, parent, arguments->process, &mappings) : -ESRCH;
    result = result ? result : add(arguments, parent, mappings);
    if (result) {
        mapping_end_all(&mappings);
    }
    return result;
}

static void set_user_and_group(struct process *process, const struct vfs_identity *identity)
{
    process->real_user = identity->real_user;
    process->real_group = identity->real_group;
    process->saved_user = identity->saved_user;
    process->saved_group = identity->saved_group;
    process->credentials.user = identity->effective_user;
    process->credentials.group = identity->effective_group;
}

/* Leaves only the first thread's record, with no request in it. */
static void end_calls(struct process *process)
{
    for (struct caller *next = LIST_FIRST(&process->callers); next;) {
        struct caller *caller = next;
        next = LIST_NEXT(caller, in_process);
        caller_finish(caller);
    }
    wait_release(LIST_FIRST(&process->callers));
}

int64_t serve_vfs_process_exec(struct caller *, const struct vfs_identity *identity)
{
    struct process *process = process_find(identity->process);
    if (!process) {
        return -ESRCH;
    }
    set_user_and_group(process, identity);
    end_calls(process);
    descriptor_close_for_exec(process);
    mapping_end_all(&process->mappings);
    vnode_release(process->program);
    process->program = process->executable;
    process->program_stamp = process->executable_stamp;
    process->executable = NULL;
    return 0;
}

int64_t serve_vfs_process_exit(struct caller *, const struct vfs_process *arguments)
{
    struct process *process = process_find(arguments->process);
    if (!process) {
        return -ESRCH;
    }
    LIST_REMOVE(process, in_table);
    end_calls(process);
    session_leave(process);
    descriptor_close_all(process);
    mapping_end_all(&process->mappings);
    process_close_executable(process);
    vnode_release(process->program);
    vnode_release(process->directory);
    vnode_release(process->root);
    caller_destroy(LIST_FIRST(&process->callers));
    free(process);
    return 0;
}

int64_t serve_vfs_process_identity(struct caller *, const struct vfs_identity *identity,
                                   struct buffer groups)
{
    struct process *process = process_find(identity->process);
    if (!process) {
        return -ESRCH;
    }
    struct credentials changed = process->credentials;
    if (groups.size > sizeof changed.groups) {
        return -EINVAL;
    }
    int error = groups.size > 0 ? buffer_read(groups, 0, changed.groups, groups.size) : 0;
    if (error) {
        return error;
    }
    changed.group_count = groups.size / sizeof changed.groups[0];
    process->credentials = changed;
    set_user_and_group(process, identity);
    process->process_group = identity->process_group;
    process->has_left_terminal &= process->session == identity->session;
    process->session = identity->session;
    return 0;
}

int64_t serve_vfs_process_limits(struct caller *, const struct vfs_limits *limits)
{
    struct process *process = process_find(limits->process);
    if (!process) {
        return -ESRCH;
    }
    if (limits->descriptors > VFS_DESCRIPTORS) {
        return -EPERM;
    }
    process->descriptors.limit = limits->descriptors;
    process->file_size_limit = limits->file_size;
    return 0;
}

int64_t serve_vfs_umask(struct caller *caller, const struct vfs_umask *arguments)
{
    uint32_t old = caller->process->umask;
    caller->process->umask = arguments->mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    return old;
}
