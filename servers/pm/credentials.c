/*
 * User and group IDs. Without root, a process only rearranges the IDs that it has. The kernel and
 * vfs learn of a change before the caller runs again.
 */
#include "servers/pm/files.h"
#include "servers/pm/pm.h"
#include "servers/pm/user.h"

#include <string.h>

static bool is_one_of(uint32_t id, const struct pm_ids *ids)
{
    return id == PM_ID_UNCHANGED || id == ids->real || id == ids->effective || id == ids->saved;
}

static uint32_t changed(uint32_t old, uint32_t new)
{
    return new == PM_ID_UNCHANGED ? old : new;
}

static int apply_setid(struct pm_ids *ids, uint32_t id, bool is_root)
{
    if (id == PM_ID_UNCHANGED) {
        return -EINVAL;
    }
    if (is_root) {
        ids->real = id;
        ids->saved = id;
    } else if (id != ids->real && id != ids->saved) {
        return -EPERM;
    }
    ids->effective = id;
    return 0;
}

static int apply_setreid(struct pm_ids *ids, const struct pm_ids *wanted, bool is_root)
{
    uint32_t real = changed(ids->real, wanted->real);
    bool may_have_real = real == ids->real || real == ids->effective;
    if (!is_root && !(may_have_real && is_one_of(wanted->effective, ids))) {
        return -EPERM;
    }
    bool moves_saved = wanted->real != PM_ID_UNCHANGED ||
                       (wanted->effective != PM_ID_UNCHANGED && wanted->effective != ids->real);
    ids->real = real;
    ids->effective = changed(ids->effective, wanted->effective);
    if (moves_saved) {
        ids->saved = ids->effective;
    }
    return 0;
}

static int apply_setresid(struct pm_ids *ids, const struct pm_ids *wanted, bool is_root)
{
    if (!is_root && !(is_one_of(wanted->real, ids) && is_one_of(wanted->effective, ids) &&
                      is_one_of(wanted->saved, ids))) {
        return -EPERM;
    }
    ids->real = changed(ids->real, wanted->real);
    ids->effective = changed(ids->effective, wanted->effective);
    ids->saved = changed(ids->saved, wanted->saved);
    return 0;
}

static int apply_rule(struct pm_ids *ids, const struct pm_set_ids *request, bool is_root)
{
    switch (request->rule) {
    case PM_RULE_SETID:
        return apply_setid(ids, request->ids.effective, is_root);
    case PM_RULE_SETREID:
        return apply_setreid(ids, &request->ids, is_root);
    case PM_RULE_SETRESID:
        return apply_setresid(ids, &request->ids, is_root);
    default:
        return -EINVAL;
    }
}

static int set_id_at_exec(struct process *caller, const struct pm_set_ids *request)
{
    struct credentials *credentials = &caller->credentials;
    if (!process_is_root(caller) || request->ids.effective == PM_ID_UNCHANGED) {
        return process_is_root(caller) ? -EINVAL : -EPERM;
    }
    *(request->is_group ? &credentials->next_group : &credentials->next_user) =
        (struct id_at_exec){.is_set = true, .id = request->ids.effective};
    return 0;
}

int64_t serve_pm_set_ids(struct thread *thread, const struct pm_set_ids *request)
{
    struct process *caller = thread->process;
    if (request->rule == PM_RULE_AT_EXEC) {
        return set_id_at_exec(caller, request);
    }
    struct credentials *credentials = &caller->credentials;
    struct pm_ids *ids = request->is_group ? &credentials->group : &credentials->user;
    struct pm_ids new_ids = *ids;
    int error = apply_rule(&new_ids, request, process_is_root(caller));
    if (error == 0 && !request->is_group) {
        error = user_join(caller, new_ids.real);
    }
    if (error == 0) {
        *ids = new_ids;
        /* A process that gives root up must not keep a way back. */
        credentials->next_user.is_set = false;
        credentials->next_group.is_set = false;
        schedule_tell_kernel_of_all(caller);
        files_update_identity(caller);
    }
    return error;
}

int64_t serve_pm_get_groups(struct thread *thread, struct buffer groups)
{
    struct process *caller = thread->process;
    const struct credentials *credentials = &caller->credentials;
    size_t size = credentials->group_count * sizeof credentials->groups[0];
    if (groups.size == 0 || size == 0) {
        return credentials->group_count;
    }
    if (groups.size < size) {
        return -EINVAL;
    }
    int error = buffer_write(groups, 0, credentials->groups, size);
    return error != 0 ? error : (int64_t)credentials->group_count;
}

int64_t serve_pm_set_groups(struct thread *thread, struct buffer groups)
{
    struct process *caller = thread->process;
    uint32_t wanted[PM_GROUPS] = {0};
    if (!process_is_root(caller)) {
        return -EPERM;
    }
    if (groups.size > sizeof wanted || groups.size % sizeof wanted[0] != 0) {
        return -EINVAL;
    }
    int error = groups.size == 0 ? 0 : buffer_read(groups, 0, wanted, groups.size);
    if (error != 0) {
        return error;
    }
    memcpy(caller->credentials.groups, wanted, sizeof wanted);
    caller->credentials.group_count = groups.size / sizeof wanted[0];
    files_update_identity(caller);
    return 0;
}

int64_t serve_pm_identity(struct thread *thread, const struct pm_target *wanted,
                          struct pm_identity *identity)
{
    struct process *caller = thread->process;
    const struct process *target = wanted->pid == 0 ? caller : process_by_pid(wanted->pid);
    if (target == NULL) {
        return -ESRCH;
    }
    *identity = process_identity(target);
    return 0;
}
