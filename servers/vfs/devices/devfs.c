/* No block device opens, so no node can reach a disk, or the builds. */
#include "devfs.h"

#include "device.h"
#include "interfaces/device_numbers.h"
#include "session.h"
#include "source.h"
#include "terminal_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER    (S_IFDIR | 0755)
#define EVERYONES (S_IFCHR | 0666)
#define ROOTS     (S_IFCHR | 0600)

struct first_node {
    const char *name;
    uint32_t mode;
    uint32_t device;
};

static const struct first_node first_nodes[] = {
    {"fd", FOLDER, 0},
    {"pts", FOLDER, 0},
    {"shm", FOLDER, 0},
    {"null", EVERYONES, DEVICE_NULL},
    {"zero", EVERYONES, DEVICE_ZERO},
    {"full", EVERYONES, DEVICE_FULL},
    {"random", EVERYONES, DEVICE_RANDOM},
    {"urandom", EVERYONES, DEVICE_URANDOM},
    {"tty", EVERYONES, DEVICE_OWN_TERMINAL},
    {"ptmx", EVERYONES, DEVICE_NEW_MASTER},
    {"console", ROOTS, DEVICE_CONSOLE},
    {"host", ROOTS, DEVICE_HOST},
    {"stdin", EVERYONES, makedev(MAJOR_DESCRIPTOR, STDIN_FILENO)},
    {"stdout", EVERYONES, makedev(MAJOR_DESCRIPTOR, STDOUT_FILENO)},
    {"stderr", EVERYONES, makedev(MAJOR_DESCRIPTOR, STDERR_FILENO)},
};

int devfs_populate(struct node root)
{
    int error = node_change(
        root, (struct fs_change){.fields = FS_FIELD_MODE, .mode = FOLDER & PERMISSION_BITS});
    for (size_t i = 0; !error && i < sizeof first_nodes / sizeof first_nodes[0]; i++) {
        const struct first_node *node = &first_nodes[i];
        struct entry entry = {.directory = root, .name = {.length = (uint32_t)strlen(node->name)}};
        memcpy(entry.name.text, node->name, entry.name.length);
        struct fs_create create = {
            .mode = node->mode, .device = node->device, .flags = FS_PRIVILEGED};
        struct node created;
        error = node_create(&entry, create, NO_BUFFER, &created);
    }
    return error;
}

static int open_source(struct file *file, const struct file_operations *source)
{
    file->operations = source;
    return 0;
}

static int open_own_terminal(const struct process *process, struct file *file)
{
    struct terminal *terminal = session_terminal(process);
    return terminal ? terminal_file_open(process, file, terminal, O_NOCTTY) : -ENXIO;
}

/* A number changes hands, so a node that lies elsewhere would reach some later user's terminal. */
static int open_slave(const struct path *path, struct file *file, uint32_t flags)
{
    struct terminal *terminal =
        path->node.mount == MOUNT_TERMINALS ? terminal_find(minor(path->attributes.device)) : NULL;
    return terminal ? terminal_file_open(path->process, file, terminal, flags) : -EIO;
}

int devfs_open(const struct path *path, struct file *file, uint32_t flags)
{
    if (!S_ISCHR(file->type) || !mount_has_devices(path->node.mount)) {
        return -ENXIO;
    }
    switch (path->attributes.device) {
    case DEVICE_NULL:
        return open_source(file, &source_null);
    case DEVICE_ZERO:
        return open_source(file, &source_zero);
    case DEVICE_FULL:
        return open_source(file, &source_full);
    case DEVICE_RANDOM:
    case DEVICE_URANDOM:
        return open_source(file, &source_random);
    case DEVICE_OWN_TERMINAL:
        return open_own_terminal(path->process, file);
    case DEVICE_CONSOLE:
        return terminal_file_open(path->process, file, terminal_console(), flags);
    case DEVICE_NEW_MASTER:
        return terminal_file_open_master(path->process, file);
    case DEVICE_HOST:
        device_open_host(file);
        return 0;
    default:
        return major(path->attributes.device) == MAJOR_SLAVE ? open_slave(path, file, flags)
                                                             : -ENXIO;
    }
}
