/* The requests about whole file systems. */
#include "interfaces/protocols/share.h"
#include "path.h"
#include "servers/vfs/devices/device.h"
#include "servers/vfs/mappings/effort.h"
#include "servers/vfs/mappings/mapping.h"
#include "servers/vfs/mappings/writeback.h"
#include "servers/vfs/streams/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

/* Each open file is told once of the changes that were lost with their mapping. */
static int64_t save_mapped(struct caller *caller, struct file *file)
{
    int64_t error = writeback_file(caller, file->vnode);
    if (!error && file->losses_seen != file->vnode->losses) {
        file->losses_seen = file->vnode->losses;
        error = file->vnode->loss_error;
    }
    return error;
}

static int64_t sync_after(int64_t unsaved, struct node node)
{
    int64_t error = unsaved == REPLY_LATER ? 0 : node_sync(node);
    return error ? error : unsaved;
}

int64_t serve_vfs_sync(struct caller *caller, const struct vfs_descriptor *arguments)
{
    struct file *file = caller_file(caller, arguments->descriptor);
    if (!file) {
        return -EBADF;
    }
    if (file->relay) {
        return relay_sync(caller, file);
    }
    uint32_t mount = file->vnode->node.mount;
    if (!mount_has_server(mount) || S_ISFIFO(file->type) || S_ISCHR(file->type)) {
        return -EINVAL;
    }
    return sync_after(save_mapped(caller, file), file->vnode->node);
}

int64_t serve_vfs_sync_all(struct caller *caller)
{
    return sync_after(writeback_every_file(caller), mount_root());
}

static int unmount_root(void)
{
    int unsaved = writeback_before_shutdown();
    if (unsaved) {
        component_log("can't save the changes to a mapped file: error %d", -unsaved);
    }
    int error = (int)mount_call(MOUNT_ROOT,
                                MESSAGE_OF(fs_unmount_call((struct fs_inode){mount_root().inode})));
    if (error) {
        component_log("can't unmount the root disk: error %d", -error);
    }
    return error ? error : unsaved;
}

int64_t serve_vfs_shutdown(struct caller *caller)
{
    static int disk_error;

    /* The disk comes first, in case whoever reads the output has stopped. */
    if (!caller->wait.is_held && mount_has_server(MOUNT_ROOT)) {
        disk_error = unmount_root();
    }
    int64_t result = device_drain_all(caller);
    return result != 0 ? result : disk_error;
}

int64_t serve_vfs_volume_status(struct caller *caller, const struct vfs_path *arguments,
                                struct buffer text, struct buffer room)
{
    struct path path;
    int error = path_find_requested(&path, caller, arguments, text);
    if (error) {
        return error;
    }
    struct fs_statistics statistics = {.block_size = PAGE_BYTES, .name_max = FS_NAME_MAX};
    bool is_share = mount_is_live(path.node.mount);
    if (is_share) {
        union share_statistics_call call =
            share_statistics_call((struct fs_inode){mount_root_of(path.node.mount).inode});
        error = (int)mount_call(path.node.mount, &call.message);
        statistics = call.reply;
    } else if (mount_has_server(path.node.mount)) {
        union fs_statistics_call call = fs_statistics_call();
        error = (int)mount_call(path.node.mount, &call.message);
        statistics = call.reply;
    }
    struct statvfs status;
    memset(&status, 0, sizeof status);
    status.f_bsize = statistics.block_size;
    status.f_frsize = statistics.block_size;
    status.f_blocks = statistics.blocks;
    status.f_bfree = statistics.free_blocks;
    status.f_bavail = statistics.available_blocks;
    status.f_files = statistics.inodes;
    status.f_ffree = statistics.free_inodes;
    status.f_favail = statistics.free_inodes;
    status.f_fsid = path.node.mount + 1;
    status.f_flag =
        (is_share ? ST_NOSUID : 0) | (path.attributes.properties & FS_READ_ONLY ? ST_RDONLY : 0);
    status.f_namemax = statistics.name_max;
    return error ? error : buffer_write(room, 0, &status, sizeof status);
}

static int find_mount_point(struct path *path, struct caller *caller,
                            const struct vfs_path *arguments, struct buffer text)
{
    int error = path_find_requested(path, caller, arguments, text);
    return error || access_is_root(&caller->process->credentials) ? error : -EPERM;
}

static int find_folder_to_cover(struct path *path, struct caller *caller,
                                const struct vfs_path *arguments, struct buffer text)
{
    int error = find_mount_point(path, caller, arguments, text);
    if (error || !S_ISDIR(path->attributes.mode)) {
        return error ? error : -ENOTDIR;
    }
    return path->attributes.links == 0 ? -ENOENT : 0;
}

int64_t serve_vfs_mount(struct caller *caller, const struct vfs_path *arguments, struct buffer text)
{
    struct path path;
    int error = find_folder_to_cover(&path, caller, arguments, text);
    return error ? error : mount_add(path.node);
}

int64_t serve_vfs_mount_share(struct caller *caller, const struct vfs_share *share,
                              struct buffer text)
{
    struct path path;
    int error =
        find_folder_to_cover(&path, caller, &(struct vfs_path){.directory = AT_FDCWD}, text);
    return error ? error : mount_add_share(path.node, share->number);
}

int64_t serve_vfs_unmount(struct caller *caller, const struct vfs_path *arguments,
                          struct buffer text)
{
    struct path path;
    int error = find_mount_point(&path, caller, arguments, text);
    /* The mappings of a process that has ended may still hold a file there. */
    if (!error && !mapping_is_tidy()) {
        return effort_pause(caller);
    }
    return error ? error : mount_remove(path.node);
}
