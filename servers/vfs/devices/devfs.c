/* An entry's inode is its place in the table, counted from DEVFS_ROOT. The numbers are Linux's. */
#include "devfs.h"

#include "device.h"
#include "interfaces/protocols/character.h"
#include "servers/vfs/process.h"
#include "source.h"
#include "terminal.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define NUMBER(major, minor) ((major) << 8 | (minor))
#define DIRECTORY            (S_IFDIR | 0755)
#define EVERYONES            (S_IFCHR | 0666)
#define ROOTS                (S_IFCHR | 0600)
#define TYPE_SHIFT           12
#define ENTRY_WORDS          4 /* enough for the longest name */

enum device_kind {
    DEVICE_SOURCE,
    DEVICE_CONSOLE,
    DEVICE_OWN_TERMINAL,
    DEVICE_HOST,
    DEVICE_DESCRIPTOR, /* the minor number says which */
};

struct device_entry {
    const char *name;
    uint16_t mode;
    uint16_t number;
    enum device_kind kind;
    const struct file_operations *source;
};

static const struct device_entry table[] = {
    {.name = ".", .mode = DIRECTORY},
    {.name = "..", .mode = DIRECTORY},
    {.name = "shm", .mode = DIRECTORY}, /* for a tmpfs to be mounted on */
    {.name = "null", .mode = EVERYONES, .number = NUMBER(1, 3), .source = &source_null},
    {.name = "zero", .mode = EVERYONES, .number = NUMBER(1, 5), .source = &source_zero},
    {.name = "full", .mode = EVERYONES, .number = NUMBER(1, 7), .source = &source_full},
    {.name = "random", .mode = EVERYONES, .number = NUMBER(1, 8), .source = &source_random},
    {.name = "urandom", .mode = EVERYONES, .number = NUMBER(1, 9), .source = &source_random},
    {.name = "tty", .mode = EVERYONES, .number = NUMBER(5, 0), .kind = DEVICE_OWN_TERMINAL},
    {.name = "console", .mode = ROOTS, .number = NUMBER(5, 1), .kind = DEVICE_CONSOLE},
    {.name = "host", .mode = ROOTS, .number = NUMBER(229, 0), .kind = DEVICE_HOST},
    {.name = "stdin", .mode = EVERYONES, .number = NUMBER(240, 0), .kind = DEVICE_DESCRIPTOR},
    {.name = "stdout", .mode = EVERYONES, .number = NUMBER(240, 1), .kind = DEVICE_DESCRIPTOR},
    {.name = "stderr", .mode = EVERYONES, .number = NUMBER(240, 2), .kind = DEVICE_DESCRIPTOR},
};

#define TABLE_SIZE (sizeof table / sizeof table[0])

static int64_t boot_time_ns;

uint32_t devfs_lookup(uint32_t directory, const struct name *name)
{
    if (directory != DEVFS_ROOT) {
        return name->length == 2 && memcmp(name->text, "..", 2) == 0 ? DEVFS_ROOT : 0;
    }
    for (uint32_t i = 0; i < TABLE_SIZE; i++) {
        if (strlen(table[i].name) == name->length &&
            memcmp(table[i].name, name->text, name->length) == 0) {
            return DEVFS_ROOT + i;
        }
    }
    return 0;
}

struct name devfs_name(uint32_t inode)
{
    const char *text = table[inode - DEVFS_ROOT].name;
    struct name name = {.length = (uint32_t)strlen(text)};
    memcpy(name.text, text, name.length);
    return name;
}

void devfs_attributes(uint32_t inode, struct fs_attributes *attributes)
{
    struct system_info info;
    if (boot_time_ns == 0 && kernel_system_info(&info) == 0) {
        boot_time_ns = (int64_t)info.boot_time_ns;
    }
    const struct device_entry *entry = &table[inode - DEVFS_ROOT];
    *attributes = (struct fs_attributes){.inode = inode,
                                         .mode = entry->mode,
                                         .links = S_ISDIR(entry->mode) ? 2 : 1,
                                         .device = entry->number,
                                         .access_ns = boot_time_ns,
                                         .modify_ns = boot_time_ns,
                                         .change_ns = boot_time_ns};
}

int64_t devfs_read_directory(uint64_t *position, struct buffer entries)
{
    uint32_t size = 0;
    for (; *position < TABLE_SIZE; ++*position) {
        const struct device_entry *device = &table[*position];
        uint64_t record[ENTRY_WORDS] = {0};
        if (entries.size - size < sizeof record) {
            return size > 0 ? (int64_t)size : -EINVAL;
        }
        struct fs_entry *entry = (struct fs_entry *)record;
        entry->inode = DEVFS_ROOT + *position;
        entry->next = *position + 1;
        entry->size = sizeof record;
        entry->type = device->mode >> TYPE_SHIFT;
        memcpy(entry->name, device->name, strlen(device->name));
        int error = buffer_write(entries, size, record, sizeof record);
        if (error) {
            return error;
        }
        size += sizeof record;
    }
    return size;
}

/* As on the BSDs, this is a dup, so it can't give more access than the descriptor has. */
static int open_descriptor(const struct process *process, struct file **file, int number)
{
    struct file *original = descriptor_file(process, number);
    if (!original) {
        return -ENOENT;
    }
    if ((file_is_readable(*file) && !file_is_readable(original)) ||
        (file_is_writable(*file) && !file_is_writable(original))) {
        return -EACCES;
    }
    file_release(*file);
    original->references++;
    *file = original;
    return 0;
}

int devfs_open(struct process *process, struct file **file, uint32_t flags)
{
    const struct device_entry *entry = &table[(*file)->vnode->node.inode - DEVFS_ROOT];
    switch (entry->kind) {
    case DEVICE_SOURCE:
        (*file)->operations = entry->source;
        return 0;
    case DEVICE_CONSOLE:
        terminal_open(process, *file, flags);
        return 0;
    case DEVICE_OWN_TERMINAL:
        return terminal_open_own(process, *file);
    case DEVICE_HOST:
        device_open(*file, ENDPOINT_VIRTIO_CONSOLE);
        /* If this fails, so does each read and write. */
        ask_character_open(ENDPOINT_VIRTIO_CONSOLE);
        return 0;
    case DEVICE_DESCRIPTOR:
        return open_descriptor(process, file, (uint8_t)entry->number);
    }
    return -ENXIO;
}
