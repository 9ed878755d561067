/* pm's requests to vfs. Those that can fail return zero or a negated errno. */
#ifndef PM_FILES_H
#define PM_FILES_H

#include "interfaces/protocols/vfs.h"
#include "servers/pm/process.h"

int files_create(const struct process *init);
int files_fork(const struct process *child);
void files_exec(const struct process *process);
void files_exit(const struct process *process);
void files_update_identity(const struct process *process);
int files_set_limits(const struct process *process);
int files_shut_down(void);

/* Of a message queue. False if none is due. */
bool files_take_notice(struct vfs_notice *notice);

/* The same for a SIGIO. */
bool files_take_io_signal(struct vfs_io_signal *signal);

/* The pages of mapped files: the one that a process faulted at, or those that attest wants. */
int files_supply(const struct process *process, const struct fault *fault);
void files_supply_all(const struct process *process, const struct pm_measured *measured);

/* Has some of them freed. False if none could be. */
bool files_reclaim(void);

/* A process has one executable open, until its next files_open, files_close or files_exec. */
int files_open(const struct process *process, const char *path, struct vfs_executable *executable);
int files_reopen(const struct process *process, struct vfs_executable *executable); /* its own */
void files_close(const struct process *process);

/* Reads all `size` bytes; -ENOEXEC if the file is too short for that. */
int files_read(const struct vfs_executable *executable, uint64_t offset, void *to, size_t size);

#endif
