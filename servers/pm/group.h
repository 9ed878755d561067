/* Process groups. Each knows its members and how they are doing, so no question needs a search. */
#ifndef PM_GROUP_H
#define PM_GROUP_H

#include "servers/pm/process.h"

/* It lasts while it has members, or while the session of the same ID has any. */
struct group {
    int32_t id;
    LIST_HEAD(, process) members;
    uint32_t anchors; /* living members whose parent could be the shell that controls the job */
    uint32_t stopped;
    uint32_t session_members;
    RB_ENTRY(group) by_id;
};

/* NULL if no group and no session has that ID. */
struct group *group_find(int32_t id);

/* NULL if the group has no members. The others follow by LIST_NEXT(member, in_group). */
struct process *group_first_member(int32_t id);

/* The session is one that exists, or the group's own. Changes nothing if it fails, with -ENOMEM. */
int group_join(struct process *process, int32_t id, int32_t session);
void group_leave(struct process *process);

/* Follows a change of the process's life, of its parent, or of its parent's group. */
void group_recount(struct process *process);

#endif
