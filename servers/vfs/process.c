/* The table of processes, and pm's requests that keep it true. */
#include "process.h"

#include "quota.h"
#include "request.h"
#include "servers/vfs/devices/terminal.h"
#include "servers/vfs/mappings/mapping.h"
#include "servers/vfs/names/vnode.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define BUCKETS 128

static struct process *buckets[BUCKETS];

/* The link that points to the process, or that would. */
static struct process **find_link(endpoint_t endpoint)
{
    struct process **link = &buckets[ENDPOINT_SLOT(endpoint) % BUCKETS];
    while (*link && (*link)->endpoint != endpoint) {
        link = &(*link)->next;
    }
    return link;
}

struct process *process_find(endpoint_t endpoint)
{
    return *find_link(endpoint);
}

const struct process *process_find_in_group(int32_t process_group)
{
    for (size_t i = 0; i < BUCKETS; i++) {
        for (const struct process *process = buckets[i]; process; process = process->next) {
            if (process->process_group == process_group) {
                return process;
            }
        }
    }
    return NULL;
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
    struct process **link = find_link(arguments->process);
    if (*link) {
        return -EEXIST;
    }
    struct process *process = malloc(sizeof *process);
    if (!process) {
        return -ENOMEM;
    }
    *process = *parent;
    process->endpoint = arguments->process;
    process->pid = arguments->pid;
    process->wait = (struct wait){.is_held = false};
    process->mappings = mappings;
    process->next = NULL;
    quota_payer = parent->real_user;
    if (descriptor_copy_table(&process->descriptors, &parent->descriptors)) {
        free(process);
        return -ENOMEM;
    }
    process->directory->references++;
    *link = process;
    return 0;
}

int64_t serve_vfs_process_create(struct process *, const struct vfs_process *arguments)
{
    if (!mount_has_server(MOUNT_ROOT)) {
        return -ENODEV;
    }
    const struct process model = {
        .process_group = arguments->pid,
        .session = arguments->pid,
        .umask = S_IWGRP | S_IWOTH,
        .file_size_limit = UINT64_MAX,
        .directory = vnode_acquire(mount_root()),
        .descriptors = {.limit = VFS_DESCRIPTORS},
    };
    if (!model.directory) {
        return -ENOMEM;
    }
    int error = add(arguments, &model, NULL);
    vnode_release(model.directory);
    return error;
}

int64_t serve_vfs_process_fork(struct process *caller, const struct vfs_process *arguments)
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
    process->credentials.user = identity->effective_user;
    process->credentials.group = identity->effective_group;
}

int64_t serve_vfs_process_exec(struct process *, const struct vfs_identity *identity)
{
    struct process *process = process_find(identity->process);
    if (!process) {
        return -ESRCH;
    }
    set_user_and_group(process, identity);
    wait_end(process);
    wait_release(process);
    descriptor_close_for_exec(process);
    mapping_end_all(&process->mappings);
    process_close_executable(process);
    return 0;
}

int64_t serve_vfs_process_exit(struct process *, const struct vfs_process *arguments)
{
    struct process **link = find_link(arguments->process);
    struct process *process = *link;
    if (!process) {
        return -ESRCH;
    }
    *link = process->next;
    wait_end(process);
    terminal_leave(process);
    descriptor_close_all(process);
    mapping_end_all(&process->mappings);
    process_close_executable(process);
    vnode_release(process->directory);
    wait_release(process);
    free(process);
    return 0;
}

int64_t serve_vfs_process_identity(struct process *, const struct vfs_identity *identity,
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
    process->session = identity->session;
    return 0;
}

int64_t serve_vfs_process_limits(struct process *, const struct vfs_limits *limits)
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

int64_t serve_vfs_umask(struct process *caller, const struct vfs_umask *arguments)
{
    uint32_t old = caller->umask;
    caller->umask = arguments->mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    return old;
}
