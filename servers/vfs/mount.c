/* A mount that is not in the tree covers inode zero, which no lookup returns. */
#include "mount.h"

#include "devfs.h"
#include "node.h"

#include <errno.h>
#include <riffle/component.h>
#include <sys/stat.h>

struct mount {
    endpoint_t server; /* none if vfs serves it */
    uint32_t root;
    struct node covered;
};

static struct mount mounts[MOUNT_COUNT];

static void mount_devices(void)
{
    static const struct name name = {.text = "dev", .length = sizeof "dev" - 1};
    struct node directory;
    struct fs_attributes attributes;
    if (node_lookup(mount_root(), &name, &directory) || node_attributes(directory, &attributes) ||
        !S_ISDIR(attributes.mode)) {
        component_abort("the root disk has no /dev folder; make an empty one");
    }
    mounts[MOUNT_DEVICES] = (struct mount){.root = DEVFS_ROOT, .covered = directory};
}

void mount_start(void)
{
    mounts[MOUNT_ROOT].server = ENDPOINT_EXT2;
    struct message message = {.type = FS_MOUNT};
    int64_t error = mount_call(MOUNT_ROOT, &message);
    if (error) {
        component_abort("can't mount the root disk: error %d", (int)-error);
    }
    mounts[MOUNT_ROOT].root = PAYLOAD_AS(struct fs_attributes, &message.payload)->inode;
    mount_devices();
}

struct node mount_root(void)
{
    return (struct node){.mount = MOUNT_ROOT, .inode = mounts[MOUNT_ROOT].root};
}

struct node mount_enter(struct node directory)
{
    for (uint32_t i = 0; i < MOUNT_COUNT; i++) {
        if (node_equal(mounts[i].covered, directory)) {
            return (struct node){.mount = i, .inode = mounts[i].root};
        }
    }
    return directory;
}

struct node mount_leave(struct node root)
{
    const struct mount *mount = &mounts[root.mount];
    return root.inode == mount->root && mount->covered.inode != 0 ? mount->covered : root;
}

bool mount_has_server(uint32_t mount)
{
    return mounts[mount].server != ENDPOINT_NONE;
}

int64_t mount_call(uint32_t mount, struct message *message)
{
    if (!mount_has_server(mount)) {
        return -EPERM;
    }
    int64_t result = ipc_call(mounts[mount].server, message);
    return result == -EOWNERDEAD || result == -ESRCH ? -EIO : result;
}

int mount_call_all(uint16_t type)
{
    int first_error = 0;
    for (uint32_t i = 0; i < MOUNT_COUNT; i++) {
        struct message message = {.type = type};
        int error = mount_has_server(i) ? (int)mount_call(i, &message) : 0;
        first_error = first_error ? first_error : error;
    }
    return first_error;
}
