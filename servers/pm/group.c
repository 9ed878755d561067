/* A process remembers what it is counted as, so each count is the sum of its members' flags. */
#include "servers/pm/group.h"

#include "lib/order.h"
#include "servers/pm/pm.h"

#include <stdlib.h>

static RB_HEAD(group_table, group) groups;

static int compare(const struct group *first, const struct group *second)
{
    return ORDER(first->id, second->id);
}

RB_GENERATE_STATIC(group_table, group, by_id, compare)

struct group *group_find(int32_t id)
{
    return RB_FIND(group_table, &groups, &(struct group){.id = id});
}

struct process *group_first_member(int32_t id)
{
    const struct group *group = group_find(id);
    return group == NULL ? NULL : LIST_FIRST(&group->members);
}

static void count_as(struct process *process, bool is_anchor, bool is_stopped)
{
    process->group->anchors += is_anchor - process->counts_as_anchor;
    process->group->stopped += is_stopped - process->counts_as_stopped;
    process->counts_as_anchor = is_anchor;
    process->counts_as_stopped = is_stopped;
}

void group_recount(struct process *process)
{
    if (process->group != NULL) {
        count_as(process, process_is_alive(process) && job_is_anchored_by_parent(process),
                 process->life == LIFE_STOPPED);
    }
}

static void free_if_unused(struct group *group)
{
    if (LIST_EMPTY(&group->members) && group->session_members == 0) {
        RB_REMOVE(group_table, &groups, group);
        free(group);
    }
}

void group_leave(struct process *process)
{
    struct group *group = process->group;
    if (group == NULL) {
        return;
    }
    struct group *session = group_find(process->session);
    count_as(process, false, false);
    LIST_REMOVE(process, in_group);
    process->group = NULL;
    session->session_members--;
    if (session != group) {
        free_if_unused(session);
    }
    free_if_unused(group);
}

static struct group *find_or_make(int32_t id)
{
    struct group *group = group_find(id);
    if (group == NULL) {
        group = calloc(1, sizeof *group);
        if (group != NULL) {
            group->id = id;
            RB_INSERT(group_table, &groups, group);
        }
    }
    return group;
}

int group_join(struct process *process, int32_t id, int32_t session)
{
    struct group *group = find_or_make(id);
    if (group == NULL) {
        return -ENOMEM;
    }
    group_find(session)->session_members++;
    group->session_members++; /* keeps it meanwhile */
    group_leave(process);
    group->session_members--;
    LIST_INSERT_HEAD(&group->members, process, in_group);
    process->group = group;
    process->process_group = id;
    process->session = session;
    family_refile(process);
    for (struct process *child = family_first_child(process); child != NULL;
         child = family_next_sibling(child)) {
        group_recount(child);
    }
    return 0;
}
