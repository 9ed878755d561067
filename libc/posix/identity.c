/* A process's IDs: its own, its job's and session's, its user's and its groups'. */
#include "libc/posix/probe.h"
#include "libc/posix/program.h"

#include <grp.h>
#include <unistd.h>

_Static_assert(sizeof(uid_t) == sizeof(uint32_t) && sizeof(gid_t) == sizeof(uint32_t),
               "pm's IDs are 32 bits wide, and (uid_t)-1 is PM_ID_UNCHANGED");

static int identify(pid_t pid, struct pm_identity *identity)
{
    union pm_identity_call call = pm_identity_call((struct pm_target){.pid = pid});
    int result = __pm_result(ipc_call(ENDPOINT_PM, &call.message));
    *identity = call.reply;
    return result;
}

static struct pm_identity own_identity(void)
{
    struct pm_identity identity;
    identify(0, &identity);
    return identity;
}

pid_t getpid(void)
{
    return __startup->pid;
}

pid_t getppid(void)
{
    return own_identity().parent;
}

pid_t getpgid(pid_t pid)
{
    struct pm_identity identity;
    return identify(pid, &identity) == 0 ? identity.process_group : -1;
}

pid_t getpgrp(void)
{
    return getpgid(0);
}

pid_t getsid(pid_t pid)
{
    struct pm_identity identity;
    return identify(pid, &identity) == 0 ? identity.session : -1;
}

int setpgid(pid_t pid, pid_t group)
{
    return __pm_result(
        ask_pm_set_group(ENDPOINT_PM, (struct pm_set_group){.pid = pid, .process_group = group}));
}

int setpgrp(void)
{
    return setpgid(0, 0);
}

pid_t setsid(void)
{
    return __pm_result(ask_pm_new_session(ENDPOINT_PM));
}

uid_t getuid(void)
{
    return own_identity().user.real;
}

uid_t geteuid(void)
{
    return own_identity().user.effective;
}

gid_t getgid(void)
{
    return own_identity().group.real;
}

gid_t getegid(void)
{
    return own_identity().group.effective;
}

static int unpack(struct pm_ids ids, uint32_t *real, uint32_t *effective, uint32_t *saved)
{
    if (!CAN_WRITE(real) || !CAN_WRITE(effective) || !CAN_WRITE(saved)) {
        return __pm_result(-EFAULT);
    }
    *real = ids.real;
    *effective = ids.effective;
    *saved = ids.saved;
    return 0;
}

int getresuid(uid_t *real, uid_t *effective, uid_t *saved)
{
    return unpack(own_identity().user, real, effective, saved);
}

int getresgid(gid_t *real, gid_t *effective, gid_t *saved)
{
    return unpack(own_identity().group, real, effective, saved);
}

int issetugid(void)
{
    return (int)__startup->is_set_id;
}

enum id_kind {
    USER,
    GROUP,
};

static int set_ids(enum id_kind kind, enum pm_id_rule rule, uint32_t real, uint32_t effective,
                   uint32_t saved)
{
    return __pm_result(
        ask_pm_set_ids(ENDPOINT_PM, (struct pm_set_ids){.is_group = kind == GROUP,
                                                        .rule = rule,
                                                        .ids = {real, effective, saved}}));
}

static int set_effective(enum id_kind kind, uint32_t id)
{
    if (id == PM_ID_UNCHANGED) {
        return __pm_result(-EINVAL);
    }
    return set_ids(kind, PM_RULE_SETRESID, PM_ID_UNCHANGED, id, PM_ID_UNCHANGED);
}

int setuid(uid_t user)
{
    return set_ids(USER, PM_RULE_SETID, PM_ID_UNCHANGED, user, PM_ID_UNCHANGED);
}

int setgid(gid_t group)
{
    return set_ids(GROUP, PM_RULE_SETID, PM_ID_UNCHANGED, group, PM_ID_UNCHANGED);
}

int seteuid(uid_t user)
{
    return set_effective(USER, user);
}

int setegid(gid_t group)
{
    return set_effective(GROUP, group);
}

int setreuid(uid_t real, uid_t effective)
{
    return set_ids(USER, PM_RULE_SETREID, real, effective, PM_ID_UNCHANGED);
}

int setregid(gid_t real, gid_t effective)
{
    return set_ids(GROUP, PM_RULE_SETREID, real, effective, PM_ID_UNCHANGED);
}

int setresuid(uid_t real, uid_t effective, uid_t saved)
{
    return set_ids(USER, PM_RULE_SETRESID, real, effective, saved);
}

int setresgid(gid_t real, gid_t effective, gid_t saved)
{
    return set_ids(GROUP, PM_RULE_SETRESID, real, effective, saved);
}

int getgroups(int count, gid_t groups[])
{
    if (count < 0) {
        return __pm_result(-EINVAL);
    }
    size_t size = (size_t)(count < PM_GROUPS ? count : PM_GROUPS) * sizeof *groups;
    return __pm_result(ask_pm_get_groups(ENDPOINT_PM, buffer_out(groups, size)));
}

int setgroups(int count, const gid_t *groups)
{
    if (count < 0 || count > PM_GROUPS) {
        return __pm_result(-EINVAL);
    }
    size_t size = (size_t)count * sizeof *groups;
    return __pm_result(ask_pm_set_groups(ENDPOINT_PM, buffer_in(groups, size)));
}
