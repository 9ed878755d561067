/*
 * What vfs asks of a file system. Requests name inodes, never paths: vfs walks paths and checks
 * permissions, and the file system keeps its own structure sound whatever it is asked.
 *
 * A name is in buffer 0, without a NUL: 1 to FS_NAME_MAX bytes, none of them '/'. A result is zero
 * unless stated, or a negated errno. Where a request says "replies with", a successful reply's
 * payload is that inode's struct fs_attributes as the request left them.
 */
#ifndef INTERFACES_PROTOCOLS_FILESYSTEM_H
#define INTERFACES_PROTOCOLS_FILESYSTEM_H

#include <riffle/annotations.h>
#include <riffle/message.h>

#define FS_NAME_MAX   255
#define FS_GROUPS_MAX 32

/*
 * A result: the request needs long work to be done first, such as the freeing of a huge file. The
 * file system does that in slices, and notifies vfs when it is worth repeating the request. The
 * request has changed nothing.
 */
#define FS_BUSY (-4098)

/* A result of FS_CHANGE: the file is shorter now, but slices have yet to free its blocks. */
#define FS_CUT_GOES_ON 1

/* A result of tmpfs, in place of zero: done, but the room that this gave up is still being freed.
 */
#define FS_STILL_FREEING (-4099)

enum fs_request {
    /* No payload. Replies with the root. */
    FS_MOUNT = 1,
    /* Writes everything out and marks the disk clean. tmpfs frees the files under an fs_inode. */
    FS_UNMOUNT,
    /* No payload. Returns once everything is on the disk; also serves fsync. */
    FS_SYNC,
    /* No payload. The reply is a struct fs_statistics. */
    FS_STATISTICS,
    /* fs_inode, a directory; a name, which may be "." or "..". Replies with what it names. */
    FS_LOOKUP,
    /* fs_inode. Replies with it. */
    FS_ATTRIBUTES,
    /* fs_change. Replies with the inode. */
    FS_CHANGE,
    /* fs_create; a name; for a symbolic link, its target in buffer 1. Replies with the new inode.
     */
    FS_CREATE,
    /* fs_link; the new name. Replies with the inode. */
    FS_LINK,
    /* fs_remove; a name. -EISDIR for a directory. Replies with the inode that lost the name. */
    FS_UNLINK,
    /* As FS_UNLINK, for an empty directory. */
    FS_REMOVE_DIRECTORY,
    /*
     * fs_rename; the old name, and the new one in buffer 1. Makes all of POSIX's checks but the
     * permissions. Replies with the inode that was replaced, or with zeros.
     */
    FS_RENAME,
    /* fs_inode. Frees an inode that FS_KEEP kept; does nothing if it still has a name. */
    FS_RELEASE,
    /* fs_inode. Writes as much of the target as fits to buffer 0, and returns that length. */
    FS_READ_LINK,
    /* fs_transfer; buffer 0, whose size is the count. Returns the bytes moved; replies with it. */
    FS_READ,
    FS_WRITE,
    /*
     * fs_transfer, whose offset is zero or an entry's `next`. Fills buffer 0 with whole struct
     * fs_entry, and returns their total size: zero at the end, -EINVAL if not even one fits. The
     * reply is a struct fs_position, even with FS_BUSY: the repeated request starts there.
     */
    FS_READ_DIRECTORY,
    /* fs_inode. Updates the access time, as a read does. Replies with the inode. */
    FS_NOTE_ACCESS,
    /*
     * fs_asker; the supplementary groups in buffer 0. Whether the access ACL grants that to
     * somebody who is not the owner: zero or -EACCES. -ENODATA if there is no such ACL.
     */
    FS_CHECK_ACL,
    /* No payload. Does the next slice at once, for a vfs that can't put off what got FS_BUSY. */
    FS_WORK,
    /* No payload. Returns whether any of what gave FS_STILL_FREEING is left. */
    FS_IS_FREEING,
    /* No payload. FS_BUSY while any cut goes on. */
    FS_AWAIT_CUTS,
};

enum fs_flag {
    FS_KEEP = 1 << 0,       /* the inode is in use: if it loses its last name, await FS_RELEASE */
    FS_APPEND = 1 << 1,     /* write at the end, so that the reply's size is the new offset */
    FS_PRIVILEGED = 1 << 2, /* may use the blocks that are reserved for root */
    FS_MAY_WAIT =
        1 << 3, /* matters only within vfs: this write is a program's, and can be put off */
    FS_SAME_TIMES = 1 << 4, /* a write leaves the inode's times alone */
};

enum fs_property {
    FS_IMMUTABLE = 1 << 0,
    FS_APPEND_ONLY = 1 << 1,
    FS_NO_ACCESS_TIME = 1 << 2,
    FS_ACCESS_ACL = 1 << 3,
    FS_DEFAULT_ACL = 1 << 4, /* of a directory: FS_CREATE applies it, in place of the umask */
};

struct RIFFLE_PINNED fs_attributes {
    uint32_t inode;
    uint16_t mode; /* type and permissions, as in st_mode */
    uint16_t links;
    uint32_t user;
    uint32_t group;
    union {
        uint64_t size;
        uint64_t device; /* of a device node, which has no size: major << 8 | minor */
    };
    uint32_t sectors;    /* of 512 bytes */
    uint32_t properties; /* enum fs_property */
    int64_t access_ns;   /* since 1970 */
    int64_t modify_ns;
    int64_t change_ns;
};
DECLARE_PAYLOAD(struct fs_attributes, 56);

struct RIFFLE_PINNED fs_statistics {
    uint64_t blocks;
    uint64_t free_blocks;
    uint64_t available_blocks; /* without FS_PRIVILEGED */
    uint64_t inodes;
    uint64_t free_inodes;
    uint32_t block_size;
    uint32_t name_max;
};
DECLARE_PAYLOAD(struct fs_statistics, 48);

struct RIFFLE_PINNED fs_inode {
    uint32_t inode;
};
DECLARE_PAYLOAD(struct fs_inode, 4);

enum fs_field {
    FS_FIELD_MODE = 1 << 0, /* the permissions; the type stays */
    FS_FIELD_USER = 1 << 1,
    FS_FIELD_GROUP = 1 << 2,
    FS_FIELD_SIZE = 1 << 3, /* truncates or extends a regular file, and sets its modify time */
    FS_FIELD_ACCESS_TIME = 1 << 4,
    FS_FIELD_MODIFY_TIME = 1 << 5,
};

#define FS_TIME_NOW INT64_MIN

/* Any change sets the change time. */
struct RIFFLE_PINNED fs_change {
    uint32_t inode;
    uint32_t fields;
    uint32_t user;
    uint32_t group;
    uint64_t size;
    int64_t access_ns;
    int64_t modify_ns;
    uint32_t mode;
    uint32_t flags; /* FS_PRIVILEGED */
};
DECLARE_PAYLOAD(struct fs_change, 48);

/* The type in `mode` says what to make: any kind of file, a directory or a symbolic link. */
struct RIFFLE_PINNED fs_create {
    uint32_t directory;
    uint32_t mode;
    uint32_t user;
    uint32_t group;
    uint32_t device;
    uint32_t flags; /* FS_PRIVILEGED */
};
DECLARE_PAYLOAD(struct fs_create, 24);

struct RIFFLE_PINNED fs_link {
    uint32_t directory;
    uint32_t inode;
    uint32_t flags; /* FS_PRIVILEGED */
};
DECLARE_PAYLOAD(struct fs_link, 12);

struct RIFFLE_PINNED fs_remove {
    uint32_t directory;
    uint32_t flags; /* FS_KEEP */
};
DECLARE_PAYLOAD(struct fs_remove, 8);

struct RIFFLE_PINNED fs_rename {
    uint32_t old_directory;
    uint32_t new_directory;
    uint32_t flags; /* FS_KEEP, of the inode that is replaced; FS_PRIVILEGED */
};
DECLARE_PAYLOAD(struct fs_rename, 12);

struct RIFFLE_PINNED fs_transfer {
    uint32_t inode;
    uint32_t flags; /* FS_APPEND, FS_PRIVILEGED, FS_MAY_WAIT, FS_SAME_TIMES */
    uint64_t offset;
};
DECLARE_PAYLOAD(struct fs_transfer, 16);

struct RIFFLE_PINNED fs_asker {
    uint32_t inode;
    uint32_t user;
    uint32_t group;
    uint32_t wanted; /* R_OK, W_OK and X_OK */
};
DECLARE_PAYLOAD(struct fs_asker, 16);

struct RIFFLE_PINNED fs_position {
    uint64_t next; /* the offset that follows the last entry returned */
};
DECLARE_PAYLOAD(struct fs_position, 8);

/* Laid out as Linux's getdents64 lays its entries out. */
struct RIFFLE_PINNED fs_entry {
    uint64_t inode;
    uint64_t next;
    uint16_t size; /* of the whole entry: a multiple of FS_ENTRY_ALIGNMENT */
    uint8_t type;  /* the mode's top four bits, as DT_REG and its like are; zero if unknown */
    char name[];   /* ends with a NUL */
};

#define FS_ENTRY_ALIGNMENT 8

#endif
