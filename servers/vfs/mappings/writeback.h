/*
 * Gets stores to shared mappings into their files. A program can store to a page only while it is
 * dirty, and it becomes dirty only once the file has blocks for it. Functions return a negated
 * error. After one, the pages stay dirty, and are tried again later.
 */
#ifndef SERVERS_VFS_MAPPINGS_WRITEBACK_H
#define SERVERS_VFS_MAPPINGS_WRITEBACK_H

#include "cluster.h"

struct caller;

/* Makes a page dirty, before a store. `privilege` is the writer's FS_ flag. */
int writeback_admit(struct cluster *cluster, uint64_t offset, uint32_t privilege, bool is_ordinary);

/* After the cluster has lost pages. */
void writeback_forget_dropped(struct cluster *cluster);

int writeback_cluster(struct cluster *cluster);

/*
 * For a request that may take slices. Saves from `*next` up to `end` while the effort lasts, and
 * notes a failure in the caller's wait. True once it is there.
 */
bool writeback_range(struct caller *caller, const struct mapped_file *file, uint64_t *next,
                     uint64_t end);

/* These return what the handler should, which may be REPLY_LATER. `vnode` may be NULL. */
int64_t writeback_file(struct caller *caller, const struct vnode *vnode);
int64_t writeback_every_file(struct caller *caller);

/* The same in one go, for when nobody else is left to serve. */
int writeback_before_shutdown(void);

/* For the timer and for slices: saves what has been dirty for long, while the effort lasts. */
void writeback_overdue(void);

#endif
