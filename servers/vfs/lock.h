/* Advisory locks: fcntl's, which a process owns, and flock's, which an open file owns. */
#ifndef SERVERS_VFS_LOCK_H
#define SERVERS_VFS_LOCK_H

struct file;
struct process;
struct vnode;

/* Closing any descriptor of a file drops all of the process's record locks on it. */
void lock_drop_records(struct vnode *vnode, const struct process *process);
void lock_drop_whole_file(const struct file *file);

#endif
