/*
 * What can be asked of the host. A handle, which 9P calls a fid, stands for a path until it is
 * opened, and from then on for the file that was there. Functions return a negated error.
 */
#ifndef SERVERS_HOSTFS_HOST_H
#define SERVERS_HOSTFS_HOST_H

#include "interfaces/protocols/share.h"

#include <stdbool.h>

/* Counts up, so that those of a lost connection are known by their age. */
typedef uint64_t handle_t;
#define NO_HANDLE 0

struct share {
    uint32_t number;
    bool is_connected;
    bool is_writable;
    uint32_t user; /* who runs the emulator */
    uint32_t group;
    handle_t top; /* the shared folder, and the connection's first handle */
    struct inode *root;
};

struct name {
    uint32_t length;
    char text[FS_NAME_MAX]; /* no NUL */
};

/* Whether it is `.` or `..`. */
static inline bool name_is_dots(const struct name *name)
{
    return name->length <= 2 && name->text[0] == '.' && name->text[name->length - 1] == '.';
}

struct status {
    uint64_t identity; /* the host may give it to another file once this one is gone and closed */
    struct fs_attributes attributes; /* as the guest sees them, but for the inode */
};

struct host_entry {
    uint64_t identity;
    uint64_t next;
    uint8_t type;
    struct name name;
};

/* What has happened since the caller last cleared it. */
extern struct host_events {
    bool lost_connection;
    bool may_have_changed;
} host_events;

int host_connect(struct share *share);

static inline bool host_knows(const struct share *share, handle_t handle)
{
    return share->is_connected && handle >= share->top;
}

/* Without a name, this makes another handle for the same path. */
int host_walk(struct share *share, handle_t from, const struct name *name, handle_t *handle);
/* It may be NO_HANDLE, or of a lost connection. */
void host_close(struct share *share, handle_t handle);

int host_status(struct share *share, handle_t handle, struct status *status);
/* The owner never changes, but asking for that sets the change time. */
int host_change(struct share *share, handle_t path, const struct fs_change *change);
int host_statistics(struct share *share, struct fs_statistics *statistics);

/* These two make an open handle. A new file is open for reading and writing. */
int host_open(struct share *share, handle_t path, uint32_t uses, handle_t *handle);
int host_create(struct share *share, handle_t directory, const struct name *name, uint32_t mode,
                handle_t *handle);

/* Anything but a regular file. `target` is a symbolic link's. */
int host_make(struct share *share, handle_t directory, const struct name *name, uint32_t mode,
              struct buffer target);
int host_link(struct share *share, handle_t directory, const struct name *name, handle_t path);
int host_unlink(struct share *share, handle_t directory, const struct name *name,
                bool is_directory);
/* Handles for the old path, and for those below it, follow. */
int host_rename(struct share *share, handle_t directory, const struct name *name,
                handle_t new_directory, const struct name *new_name);

/* These return how many bytes, at most WIRE_DATA_BYTES. A buffer with no access writes zeros. */
int64_t host_read_link(struct share *share, handle_t path, struct buffer room);
int64_t host_read(struct share *share, handle_t file, uint64_t offset, struct buffer room);
int64_t host_write(struct share *share, handle_t file, uint64_t offset, struct buffer bytes);
int host_sync(struct share *share, handle_t file);

/* Fetches about `size` bytes of entries, and at least one if any is left. */
int host_list(struct share *share, handle_t directory, uint64_t position, uint32_t size);
/* Right after that. Returns whether there was another. */
int host_next_entry(struct host_entry *entry);

#endif
