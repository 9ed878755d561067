/* vfs's side of a process. pm reports each birth, death and change of identity. */
#ifndef SERVERS_VFS_PROCESS_H
#define SERVERS_VFS_PROCESS_H

#include "caller.h"
#include "servers/vfs/files/descriptor.h"
#include "servers/vfs/names/access.h"

/* What tells that a program's file has been written since its exec. */
struct program_stamp {
    uint64_t size;
    int64_t modify_ns;
    bool is_readable; /* by the user who ran it */
};

struct process {
    endpoint_t endpoint; /* of its first thread */
    int32_t pid;
    int32_t process_group;
    int32_t session;
    bool has_left_terminal;         /* by TIOCNOTTY, while its session keeps it */
    struct credentials credentials; /* the effective ones */
    uint32_t real_user;
    uint32_t real_group;
    uint32_t saved_user;
    uint32_t saved_group;
    uint32_t umask;
    uint64_t file_size_limit;
    struct vnode *root;
    struct vnode *directory;
    struct vnode *executable;        /* that pm is loading for it */
    uint32_t executable_set_id_bits; /* that pm was told of */
    struct program_stamp executable_stamp;
    struct vnode *program; /* that it runs, in which a report finds names */
    struct program_stamp program_stamp;
    struct mapping_table *mappings;
    struct descriptor_table descriptors;
    LIST_HEAD(, caller) callers;
    LIST_ENTRY(process) in_table;
};

/* NULL if pm has reported no such process. */
struct process *process_find(endpoint_t endpoint);

const struct process *process_find_by_pid(int32_t pid);

void process_close_executable(struct process *process);

/* Any living member of the process group, or NULL. */
const struct process *process_find_in_group(int32_t process_group);

#endif
