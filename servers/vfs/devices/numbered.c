/* A listing's position counts "." and "..", and then every number, whether it is in use or not. */
#include "numbered.h"

#include "interfaces/device_numbers.h"
#include "lib/attribute_rules.h"
#include "servers/vfs/names/times.h"
#include "servers/vfs/process.h"
#include "terminal.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define FIRST_INODE  2 /* of number zero, and its position too */
#define NUMBER_LIMIT VFS_DESCRIPTORS
#define MOST_DIGITS  4
#define DECIMAL      10
#define ENTRY_WORDS  3 /* enough for the longest name */
#define TYPE_SHIFT   12

#define FOLDER_MODE     (S_IFDIR | 0755)
#define DESCRIPTOR_MODE (S_IFCHR | 0666)

_Static_assert(TTY_PSEUDO_TERMINALS <= NUMBER_LIMIT && NUMBER_LIMIT <= 9999, "every name must fit");
_Static_assert(offsetof(struct fs_entry, name) + MOST_DIGITS < ENTRY_WORDS * sizeof(uint64_t),
               "with its NUL");

/* NUMBER_LIMIT or more, unless it is a number as a listing writes it. */
static uint32_t parse(const struct name *name)
{
    if (name->length > MOST_DIGITS || (name->length > 1 && name->text[0] == '0')) {
        return NUMBER_LIMIT;
    }
    uint32_t number = 0;
    for (uint32_t i = 0; i < name->length; i++) {
        if (name->text[i] < '0' || name->text[i] > '9') {
            return NUMBER_LIMIT;
        }
        number = (number * DECIMAL) + (uint32_t)(name->text[i] - '0');
    }
    return number;
}

static void spell(uint32_t number, char *text)
{
    size_t length = 1;
    for (uint32_t rest = number / DECIMAL; rest > 0; rest /= DECIMAL) {
        length++;
    }
    for (; length > 0; number /= DECIMAL) {
        text[--length] = (char)('0' + (number % DECIMAL));
    }
}

uint32_t numbered_lookup(struct node folder, const struct name *name)
{
    uint32_t number = parse(name);
    if (number >= NUMBER_LIMIT) {
        return 0;
    }
    if (folder.mount == MOUNT_TERMINALS) {
        const struct terminal *terminal = terminal_find(number);
        return terminal && !terminal->is_hung_up ? FIRST_INODE + number : 0;
    }
    return FIRST_INODE + number;
}

static struct terminal *terminal_of(struct node node)
{
    bool is_slave = node.mount == MOUNT_TERMINALS && node.inode != NUMBERED_ROOT;
    return is_slave ? terminal_find(node.inode - FIRST_INODE) : NULL;
}

static struct fs_attributes made_at_boot(uint16_t mode, uint16_t links, uint64_t device)
{
    static int64_t boot_time_ns;
    struct system_info info;
    if (boot_time_ns == 0 && kernel_system_info(&info) == 0) {
        boot_time_ns = (int64_t)info.boot_time_ns;
    }
    return (struct fs_attributes){.mode = mode,
                                  .links = links,
                                  .device = device,
                                  .access_ns = boot_time_ns,
                                  .modify_ns = boot_time_ns,
                                  .change_ns = boot_time_ns};
}

int numbered_attributes(struct node node, struct fs_attributes *attributes)
{
    const struct terminal *terminal = terminal_of(node);
    if (terminal) {
        *attributes = terminal->attributes;
    } else if (node.inode == NUMBERED_ROOT) {
        *attributes = made_at_boot(FOLDER_MODE, 2, 0);
    } else if (node.mount == MOUNT_DESCRIPTORS) {
        *attributes =
            made_at_boot(DESCRIPTOR_MODE, 1, makedev(MAJOR_DESCRIPTOR, node.inode - FIRST_INODE));
    } else {
        return -ENOENT;
    }
    attributes->inode = node.inode;
    return 0;
}

int numbered_change(struct node node, const struct fs_change *change)
{
    struct terminal *terminal = terminal_of(node);
    if (!terminal) {
        return -EPERM;
    }
    fs_apply_change(&terminal->attributes, change, times_now_ns());
    return 0;
}

/* The first number in use from that one on, or NUMBER_LIMIT. */
static uint32_t next_in_use(const struct process *reader, struct node folder, uint32_t number)
{
    if (folder.mount == MOUNT_TERMINALS) {
        const struct terminal *terminal = terminal_find_from(number);
        return terminal ? terminal->number : NUMBER_LIMIT;
    }
    while (number < reader->descriptors.capacity && !descriptor_file(reader, number)) {
        number++;
    }
    return number < reader->descriptors.capacity ? number : NUMBER_LIMIT;
}

static int write_entry(uint32_t position, struct buffer entries, uint32_t offset)
{
    uint64_t record[ENTRY_WORDS] = {0};
    struct fs_entry *entry = (struct fs_entry *)record;
    entry->next = position + 1;
    entry->size = sizeof record;
    if (position < FIRST_INODE) {
        entry->inode = NUMBERED_ROOT;
        entry->type = S_IFDIR >> TYPE_SHIFT;
        memset(entry->name, '.', position + 1);
    } else {
        entry->inode = position;
        entry->type = S_IFCHR >> TYPE_SHIFT;
        spell(position - FIRST_INODE, entry->name);
    }
    return buffer_write(entries, offset, record, sizeof record);
}

int64_t numbered_list(const struct process *reader, struct node folder, uint64_t *position,
                      struct buffer entries)
{
    const uint32_t entry_size = ENTRY_WORDS * sizeof(uint64_t);
    uint32_t size = 0;
    while (*position < FIRST_INODE + NUMBER_LIMIT) {
        uint32_t next = (uint32_t)*position;
        if (next >= FIRST_INODE) {
            next = FIRST_INODE + next_in_use(reader, folder, next - FIRST_INODE);
        }
        if (next == FIRST_INODE + NUMBER_LIMIT) {
            break;
        }
        if (entries.size - size < entry_size) {
            return size > 0 ? (int64_t)size : -EINVAL;
        }
        int error = write_entry(next, entries, size);
        if (error) {
            return error;
        }
        size += entry_size;
        *position = next + 1;
    }
    return size;
}
