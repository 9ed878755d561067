/*
 * Serves vfs's requests, each to its end. A share is connected when it is first needed, so a fresh
 * start needs to know nothing: the roots have fixed numbers, and all else is looked up from there.
 */
#include "hostfs.h"

#include "interfaces/protocols/transport.h"

#include <errno.h>

DEFINE_DISPATCH(FS, fs);
DEFINE_DISPATCH(SHARE, share);

int64_t serve_share_mount(const struct message *request, const struct share_number *share,
                          struct fs_attributes *reply)
{
    if (share->number >= TRANSPORT_DEVICES) {
        return -ENODEV;
    }
    return serve_fs_attributes(request, &(struct fs_inode){inode_root_number(share->number)},
                               reply);
}

/* These name no share, so share.h has others in their place. */
int64_t serve_fs_mount(const struct message *, struct fs_attributes *)
{
    return -ENOSYS;
}

int64_t serve_fs_statistics(const struct message *, struct fs_statistics *)
{
    return -ENOSYS;
}

int64_t serve_fs_sync(const struct message *)
{
    return -ENOSYS;
}

/* The host has every change already and applies its ACLs itself, and no request is ever busy. */
int64_t serve_fs_unmount(const struct message *, const struct fs_inode *)
{
    return 0;
}

int64_t serve_fs_check_acl(const struct message *, const struct fs_asker *, struct buffer)
{
    return -ENODATA;
}

int64_t serve_fs_work(const struct message *)
{
    return 0;
}

int64_t serve_fs_is_freeing(const struct message *)
{
    return 0;
}

int64_t serve_fs_await_cuts(const struct message *)
{
    return 0;
}

static int64_t attempt(const struct message *request, struct payload *reply)
{
    host_events = (struct host_events){.lost_connection = false};
    return (request->type < FS_REQUEST_END ? fs_dispatch : share_dispatch)(request, request, reply);
}

static int64_t call(const struct message *request, struct payload *reply)
{
    if (request->type != SHARE_HOLD) {
        open_close_unclaimed();
    }
    int64_t result = attempt(request, reply);
    /* After a restart of the driver, the first question finds the connection gone. */
    if (result < 0 && host_events.lost_connection && !host_events.may_have_changed) {
        result = attempt(request, reply);
    }
    result = result < 0 && host_events.lost_connection ? -EIO : result;
    inodes_trim();
    return result;
}

const struct component component = {.call = call};
