/* A user's record lasts as long as any process is in it. */
#include "servers/pm/user.h"

#include "lib/order.h"

#include <errno.h>
#include <stdlib.h>

static RB_HEAD(user_table, user) users;

static int compare(const struct user *first, const struct user *second)
{
    return ORDER(first->id, second->id);
}

RB_GENERATE_STATIC(user_table, user, by_id, compare)

int user_join(struct process *process, uint32_t id)
{
    struct user *user = RB_FIND(user_table, &users, &(struct user){.id = id});
    if (user == NULL) {
        user = calloc(1, sizeof *user);
        if (user == NULL) {
            return -EAGAIN;
        }
        user->id = id;
        RB_INSERT(user_table, &users, user);
    }
    user->process_count++;
    user->extra_threads += process->extra_threads;
    user_leave(process);
    LIST_INSERT_HEAD(&user->processes, process, of_user);
    process->user = user;
    return 0;
}

void user_leave(struct process *process)
{
    struct user *user = process->user;
    if (user == NULL) {
        return;
    }
    LIST_REMOVE(process, of_user);
    process->user = NULL;
    user->extra_threads -= process->extra_threads;
    if (--user->process_count == 0) {
        RB_REMOVE(user_table, &users, user);
        free(user);
    }
}

struct user *user_next(struct user *user)
{
    return user == NULL ? RB_MIN(user_table, &users) : RB_NEXT(user_table, &users, user);
}
