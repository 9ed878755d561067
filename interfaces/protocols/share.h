/*
 * What vfs asks of hostfs beyond the requests of any file system. The host changes a share too, so
 * vfs caches nothing of one, and holds each file that it uses. -ESTALE means that a file is no
 * longer where it was found. FS_READ's reply is not up to date.
 */
#ifndef INTERFACES_PROTOCOLS_SHARE_H
#define INTERFACES_PROTOCOLS_SHARE_H

#include "interfaces/protocols/filesystem.h"

/* No file has an inode from here on. */
#define SHARE_FIRST_UNUSED_INODE 0xe0000000U

/*
 * A result of SHARE_HOLD: the host has put another file at the name, and that one was opened
 * instead. It stays open if the next request holds it.
 */
#define SHARE_REPLACED 1

struct share_number {
    uint32_t number;
};
DECLARE_PAYLOAD(struct share_number, 4);

enum share_use {
    SHARE_FOR_READING = 1 << 0,
    SHARE_FOR_WRITING = 1 << 1,
    SHARE_FOR_APPENDING = 1 << 2,
};

struct share_hold {
    uint32_t inode;
    uint32_t uses;  /* enum share_use */
    uint32_t flags; /* FS_PRIVILEGED */
};
DECLARE_PAYLOAD(struct share_hold, 12);

/* clang-format off */
#define SHARE_REQUESTS(ROW)                                                                        \
    ROW(SHARE_MOUNT, share_mount, FROM(VFS), TAKES(share_number), GIVES(fs_attributes), NONE,      \
        NONE,                                                                                      \
        "In place of FS_MOUNT. -ENODEV if there is no such share.")                                \
    ROW(SHARE_HOLD, share_hold, FROM(VFS), TAKES(share_hold), GIVES(fs_attributes), NONE, NONE,    \
        "Keeps an inode until FS_DISCARD, and opens it on the host for those uses, if any. "       \
        "Replies only with SHARE_REPLACED.")                                                       \
    ROW(SHARE_SYNC, share_sync, FROM(VFS), TAKES(fs_inode), NONE, NONE, NONE,                      \
        "In place of FS_SYNC. Returns once an open file is on the host's disk.")                   \
    ROW(SHARE_STATISTICS, share_statistics, FROM(VFS), TAKES(fs_inode), GIVES(fs_statistics),      \
        NONE, NONE,                                                                                \
        "In place of FS_STATISTICS, for the share that has this inode.")
/* clang-format on */
DECLARE_PROTOCOL_FROM(SHARE, share, FS_REQUEST_END);

#endif
