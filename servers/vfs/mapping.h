/* A process's shared mappings of files, which a fork inherits and an exec ends. */
#ifndef SERVERS_VFS_MAPPING_H
#define SERVERS_VFS_MAPPING_H

#include "process.h"

/* Gives the child all of them, or none and -ENOMEM. */
int mapping_copy_all(struct process *child, const struct process *parent);
void mapping_end_all(struct process *process);

#endif
