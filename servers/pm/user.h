/* The real users who have processes, zombies included. */
#ifndef PM_USER_H
#define PM_USER_H

#include "servers/pm/process.h"

struct user {
    uint32_t id;
    uint32_t process_count;
    uint32_t extra_threads; /* of those processes */
    LIST_HEAD(, process) processes;
    RB_ENTRY(user) by_id;
};

/* Makes the process that user's. Changes nothing if it fails, with -EAGAIN. */
int user_join(struct process *process, uint32_t id);
void user_leave(struct process *process);

/* In the order of their IDs: NULL gives the first, and the last gives NULL. */
struct user *user_next(struct user *user);

#endif
