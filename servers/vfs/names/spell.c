/*
 * The path of a directory, which is not stored, and so is never stale. Each step up needs the name
 * that the parent has for it. The cache mostly has a hint; if not, the parent is read through, in
 * slices if it is large.
 */
#include "spell.h"

#include "busy.h"
#include "node.h"
#include "path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define LISTING_WORDS    512
#define LISTINGS_A_SLICE 32

/* A path is built backwards, from the end of `text`. */
struct spelling {
    char text[VFS_PATH_SIZE];
    uint32_t start;
    struct node reached;  /* the text leads down from here */
    struct node searched; /* its parent, while that is being read through */
    uint64_t position;
    uint32_t listings_left;
};

static bool is_name_of(struct node child, struct node parent, const struct name *name)
{
    struct node found;
    return node_lookup(parent, name, &found) == 0 && node_equal(found, child);
}

/* -EAGAIN if that takes another slice. */
static int search(struct spelling *spelling, struct node child, struct node parent,
                  struct name *name)
{
    uint64_t listing[LISTING_WORDS] = {0};
    if (!node_equal(spelling->searched, parent)) {
        spelling->searched = parent;
        spelling->position = 0;
    }
    while (spelling->listings_left > 0) {
        spelling->listings_left--;
        int64_t size =
            node_read_directory(parent, &spelling->position, buffer_out(listing, sizeof listing));
        if (size == FS_BUSY) {
            break;
        }
        if (size <= 0) {
            return size < 0 ? (int)size : -ENOENT;
        }
        for (size_t word = 0; word < (size_t)size / sizeof listing[0];) {
            const struct fs_entry *entry = (const struct fs_entry *)&listing[word];
            if (entry->inode == child.inode) {
                name->length = (uint32_t)strnlen(entry->name, FS_NAME_MAX);
                memcpy(name->text, entry->name, name->length);
                cache_store_hint(child, name);
                return 0;
            }
            word += entry->size / sizeof listing[0];
        }
    }
    return -EAGAIN;
}

static int step_up(struct spelling *spelling)
{
    struct node child = mount_leave(spelling->reached);
    struct node parent;
    struct name name;
    int error = node_lookup(child, &parent_name, &parent);
    if (!error && !(cache_find_hint(child, &name) && is_name_of(child, parent, &name))) {
        error = search(spelling, child, parent, &name);
    }
    if (error || name.length >= spelling->start) {
        return error ? error : -ENAMETOOLONG;
    }
    spelling->start -= name.length;
    memcpy(&spelling->text[spelling->start], name.text, name.length);
    spelling->text[--spelling->start] = '/';
    spelling->reached = parent;
    return 0;
}

static int climb(struct spelling *spelling, const struct process *process)
{
    spelling->listings_left = LISTINGS_A_SLICE;
    int error = 0;
    while (!error && !path_is_root(process, spelling->reached)) {
        /* From outside the process's root, the climb misses it. */
        error = node_equal(spelling->reached, mount_root()) ? -ENOENT : step_up(spelling);
    }
    return error;
}

static int deliver(const struct spelling *spelling, struct buffer room)
{
    const char *text = spelling->text[spelling->start] ? &spelling->text[spelling->start] : "/";
    size_t size = strlen(text) + 1;
    return size > room.size ? -ERANGE : buffer_write(room, 0, text, size);
}

/* Whether the text still leads from where the climb has reached down to `directory`. */
static bool leads_to(const struct spelling *spelling, struct node directory)
{
    struct node node = spelling->reached;
    for (const char *next = &spelling->text[spelling->start]; *next++ == '/';) {
        struct name name = {.length = (uint32_t)strcspn(next, "/")};
        memcpy(name.text, next, name.length);
        next += name.length;
        if (node_lookup(node, &name, &node) != 0) {
            return false;
        }
        node = mount_enter(node);
    }
    return node_equal(mount_leave(node), mount_leave(directory));
}

int64_t spell_directory(struct caller *caller, struct node directory, struct buffer room)
{
    struct wait *wait = &caller->wait;
    busy_allow();
    struct spelling spelling = {.start = VFS_PATH_SIZE - 1, .reached = directory};
    /* After a rename between two slices, the parts might make a path that never was. */
    if (wait->spelling && leads_to(wait->spelling, directory)) {
        spelling = *wait->spelling;
    }
    int error = climb(&spelling, caller->process);
    if (error != -EAGAIN) {
        return error ? error : deliver(&spelling, room);
    }
    if (!wait->spelling) {
        wait->spelling = malloc(sizeof *wait->spelling);
    }
    if (!wait->spelling) {
        return -ENOMEM;
    }
    *wait->spelling = spelling;
    wait->ignores_signals = true;
    return wait_for_slice(caller);
}
