/* Parents and children. Children are sorted by their news and their group, which wait asks by. */
#include "lib/order.h"
#include "servers/pm/group.h"
#include "servers/pm/pm.h"

static int compare(const struct process *first, const struct process *second)
{
    int order = ORDER(first->news, second->news);
    order = order != 0 ? order : ORDER(first->process_group, second->process_group);
    return order != 0 ? order : ORDER(first->pid, second->pid);
}

RB_GENERATE_STATIC(children, process, among_siblings, compare)

static enum news news_of(const struct process *process)
{
    if (process->life == LIFE_ZOMBIE) {
        return NEWS_ENDED;
    }
    if (process->life == LIFE_DYING || process->event_code == 0) {
        return NEWS_NONE;
    }
    return process->life == LIFE_STOPPED ? NEWS_STOPPED : NEWS_CONTINUED;
}

void family_set_parent(struct process *process, struct process *parent)
{
    if (process->parent != NULL) {
        RB_REMOVE(children, &process->parent->children, process);
    }
    process->parent = parent;
    process->news = news_of(process);
    if (parent != NULL) {
        RB_INSERT(children, &parent->children, process);
    }
    group_recount(process);
}

void family_refile(struct process *process)
{
    family_set_parent(process, process->parent);
}

struct process *family_first_child(struct process *parent)
{
    return RB_MIN(children, &parent->children);
}

struct process *family_next_sibling(struct process *child)
{
    return RB_NEXT(children, &child->parent->children, child);
}

struct process *family_find_child(struct process *parent, enum news news, int32_t process_group)
{
    struct process key;
    key.news = news;
    key.process_group = process_group;
    key.pid = 0;
    struct process *child = RB_NFIND(children, &parent->children, &key);
    bool fits = child != NULL && child->news == news &&
                (process_group == ANY_GROUP || child->process_group == process_group);
    return fits ? child : NULL;
}
