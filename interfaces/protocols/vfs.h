/*
 * What programs and pm ask of vfs. Each request is listed with its payload, its buffers and what it
 * returns; a failure is a negated errno. A path is a buffer whose size is the path's length,
 * without a NUL. Flags, modes and commands are the C library's.
 */
#ifndef INTERFACES_PROTOCOLS_VFS_H
#define INTERFACES_PROTOCOLS_VFS_H

#include "interfaces/protocols/net.h"

#include <riffle/message.h>

#define VFS_PATH_SIZE      4096 /* with the NUL */
#define VFS_NAME_LENGTH    255
#define VFS_DESCRIPTORS    4096 /* of one process */
#define VFS_GROUPS         32
#define VFS_TRANSFER_LIMIT 0x7ffff000 /* bytes of one read or write */

enum vfs_request {
    /* From pm alone. Only VFS_SHUTDOWN waits for anything but slices. */
    VFS_PROCESS_CREATE = 1, /* vfs_process: root's, in /, leading a session, with nothing open */
    VFS_PROCESS_FORK,       /* vfs_process */
    VFS_PROCESS_EXEC,       /* vfs_identity, of which only the user and group IDs count */
    VFS_PROCESS_EXIT,       /* vfs_process; drops the call that vfs holds for it, if any */
    VFS_PROCESS_IDENTITY,   /* vfs_identity; in: the supplementary groups, as uint32_t */
    VFS_PROCESS_LIMITS,     /* vfs_limits, which a fork inherits */
    VFS_EXECUTABLE_OPEN,    /* vfs_process; in: path. Returns a vfs_executable. One a process */
    VFS_EXECUTABLE_READ,    /* vfs_executable_read; out: bytes. Short only at the file's end */
    VFS_EXECUTABLE_CLOSE,   /* vfs_process. Implied by its next opening, exec or exit */
    VFS_SHUTDOWN,           /* Unmounts, and answers when the devices' output has drained */

    /* From programs. Those marked "waits" end with -EINTR on a signal. */
    VFS_OPEN,           /* vfs_path; in: path. Returns a descriptor. Waits */
    VFS_CLOSE,          /* vfs_descriptor */
    VFS_DUPLICATE,      /* vfs_duplicate. Returns the target */
    VFS_FILE_CONTROL,   /* vfs_control: an fcntl that takes an integer */
    VFS_LOCK,           /* vfs_lock, which F_GETLK also returns. Waits */
    VFS_PIPE,           /* vfs_pipe. Returns a vfs_pipe */
    VFS_READ,           /* vfs_transfer; out: bytes. Returns how many. Waits */
    VFS_WRITE,          /* vfs_transfer; in: bytes. Returns how many, and a vfs_written. Waits */
    VFS_SEEK,           /* vfs_seek. Returns the position */
    VFS_READ_DIRECTORY, /* vfs_descriptor; out: directory entries. Returns their size */
    VFS_DEVICE_CONTROL, /* vfs_control: an ioctl; in or out: its argument. Waits */
    VFS_POLL,           /* vfs_poll; in and out: struct pollfd[]. Returns how many. Waits */
    VFS_SOCKET,         /* vfs_socket; its buffer goes on to net. Returns a net_call. Waits */
    VFS_SYNC,           /* vfs_descriptor, which may be VFS_EVERY_FILE */
    VFS_MAP,            /* vfs_map; size zero only checks. A failure may need VFS_UNMAP */
    VFS_UNMAP,          /* vfs_map: the caller has no file at those addresses any more */
    VFS_SYNC_MAPPED,    /* vfs_map: an msync */
    VFS_UMASK,          /* vfs_path, of which only the mode counts. Returns the old mask */
    VFS_GET_DIRECTORY,  /* out: the working directory's path, with a NUL */
    VFS_DESCRIBE_MOUNT, /* vfs_mount; out: its path, with a NUL. Returns a vfs_mount, or -ENOENT */

    /* These take a vfs_path, or a struct that begins with one; in: path. */
    VFS_CHANGE_DIRECTORY,
    VFS_ACCESS,
    VFS_STATUS,        /* out: struct stat */
    VFS_VOLUME_STATUS, /* out: struct statvfs */
    VFS_READ_LINK,     /* out: the target. Returns its length */
    VFS_CHANGE_MODE,
    VFS_CHANGE_OWNER, /* vfs_owner */
    VFS_CHANGE_TIMES, /* vfs_times */
    VFS_TRUNCATE,     /* vfs_truncate. Returns a vfs_written */
    VFS_MAKE_DIRECTORY,
    VFS_MAKE_NODE,
    VFS_MAKE_SYMLINK, /* in: the target */
    VFS_UNLINK,
    VFS_MOUNT, /* a new, empty tmpfs */
    VFS_UNMOUNT,
    VFS_LINK,   /* vfs_two_paths; in: the new path */
    VFS_RENAME, /* vfs_two_paths; in: the new path */

    /* From pm alone, about the pages of mapped files. */
    VFS_PAGE_SUPPLY,     /* vfs_pages: the one at its address, for that access */
    VFS_PAGE_SUPPLY_ALL, /* vfs_pages; with PAGE_EXECUTE, only of what was mapped executable */
    VFS_PAGE_RECLAIM,    /* Frees some. Returns zero if it can't */
    VFS_REQUEST_COUNT,
};

struct vfs_pages {
    endpoint_t process;
    uint32_t access; /* enum page_access */
    uint64_t address;
    uint64_t size;
};
DECLARE_PAYLOAD(struct vfs_pages, 24);

struct vfs_process {
    endpoint_t process;
    endpoint_t parent; /* VFS_PROCESS_FORK */
    int32_t pid;       /* VFS_PROCESS_CREATE and VFS_PROCESS_FORK */
};
DECLARE_PAYLOAD(struct vfs_process, 12);

struct vfs_identity {
    endpoint_t process;
    uint32_t real_user;
    uint32_t effective_user;
    uint32_t real_group;
    uint32_t effective_group;
    int32_t process_group;
    int32_t session;
};
DECLARE_PAYLOAD(struct vfs_identity, 28);

struct vfs_limits {
    endpoint_t process;
    uint32_t descriptors; /* at most VFS_DESCRIPTORS, which is the default */
    uint64_t file_size;   /* by default, UINT64_MAX */
};
DECLARE_PAYLOAD(struct vfs_limits, 16);

/* A regular file that the process may execute. */
struct vfs_executable {
    uint64_t version; /* no other file, and no other content of this one, has it in this boot */
    uint64_t size;
    uint32_t mode; /* with S_ISUID and S_ISGID */
    uint32_t user;
    uint32_t group;
    endpoint_t process;
};
DECLARE_PAYLOAD(struct vfs_executable, 32);

struct vfs_executable_read {
    uint64_t offset;
    endpoint_t process;
    uint32_t reserved;
};
DECLARE_PAYLOAD(struct vfs_executable_read, 16);

/* With an empty path, a request is about the descriptor in `directory` itself. */
struct vfs_path {
    int32_t directory; /* where a relative path starts, or AT_FDCWD */
    uint32_t flags;    /* O_ flags for VFS_OPEN, and AT_ flags for the rest */
    uint32_t mode;
    uint32_t reserved;
};
DECLARE_PAYLOAD(struct vfs_path, 16);

struct vfs_two_paths {
    struct vfs_path old;
    int32_t new_directory;
};
DECLARE_PAYLOAD(struct vfs_two_paths, 20);

#define VFS_SAME_ID UINT32_MAX

struct vfs_owner {
    struct vfs_path path;
    uint32_t user;
    uint32_t group;
};
DECLARE_PAYLOAD(struct vfs_owner, 24);

struct vfs_time {
    int64_t seconds;
    int64_t nanoseconds; /* or UTIME_NOW, or UTIME_OMIT */
};

struct vfs_times {
    struct vfs_path path;
    struct vfs_time accessed;
    struct vfs_time modified;
};
DECLARE_PAYLOAD(struct vfs_times, 48);

struct vfs_truncate {
    struct vfs_path path;
    int64_t size;
};
DECLARE_PAYLOAD(struct vfs_truncate, 24);

#define VFS_EVERY_FILE INT64_MIN

struct vfs_descriptor {
    int64_t descriptor;
};
DECLARE_PAYLOAD(struct vfs_descriptor, 8);

/* A shared mapping of a file. The first three are multiples of a page. */
#define VFS_MAP_PRIVATE 0x100 /* beside the PROT_ flags. Without it, the mapping is shared */

struct vfs_map {
    uint64_t address;
    uint64_t size;
    uint64_t offset;    /* VFS_MAP */
    int32_t descriptor; /* VFS_MAP */
    uint32_t flags;     /* PROT_ flags for VFS_MAP, and MS_ flags for VFS_SYNC_MAPPED */
};
DECLARE_PAYLOAD(struct vfs_map, 32);

struct vfs_duplicate {
    int32_t descriptor;
    int32_t target;
    uint32_t flags;
};
DECLARE_PAYLOAD(struct vfs_duplicate, 12);

enum vfs_option {
    VFS_POSITIONED = 1 << 0,   /* use `position`, and leave the file's own alone */
    VFS_IGNORES_STOP = 1 << 1, /* the caller ignores or blocks the terminal's stop signal */
};

/*
 * The result when a background job uses its terminal. vfs knows nothing of signals, so it is libc
 * that stops the job, with SIGTTIN or SIGTTOU, and then asks again.
 */
#define VFS_IN_BACKGROUND (-4096)

/* In place of -EINTR, from a wait with a time limit: a restart would put its end off for ever. */
#define VFS_INTERRUPTED_FOR_GOOD (-4097)

struct vfs_transfer {
    int32_t descriptor;
    uint32_t options;
    int64_t position;
};
DECLARE_PAYLOAD(struct vfs_transfer, 16);

struct vfs_written {
    uint32_t signal; /* SIGPIPE or SIGXFSZ, for libc to raise, or zero */
};
DECLARE_PAYLOAD(struct vfs_written, 4);

struct vfs_control {
    int32_t descriptor;
    uint32_t options;
    uint64_t command;
    int64_t value;
};
DECLARE_PAYLOAD(struct vfs_control, 24);

/* In place of F_SETLK and F_SETLKW: flock's lock, which belongs to the open file. */
#define VFS_FLOCK      (-1)
#define VFS_FLOCK_WAIT (-2)

struct vfs_lock {
    int32_t descriptor;
    int32_t command;
    int32_t type;
    int32_t whence;
    int64_t start;
    int64_t length;
    int64_t pid;
};
DECLARE_PAYLOAD(struct vfs_lock, 40);

struct vfs_pipe {
    uint32_t flags;
    int32_t reader;
    int32_t writer;
};
DECLARE_PAYLOAD(struct vfs_pipe, 12);

/*
 * A request of net's protocol, about a descriptor in place of a handle. NET_OPEN and NET_ACCEPT
 * take O_ flags and return a descriptor; NET_SEND and NET_RECEIVE take MSG_ flags.
 */
struct vfs_socket {
    int32_t descriptor;
    uint32_t request;
    struct net_call call;
};
DECLARE_PAYLOAD(struct vfs_socket, 48);

struct vfs_seek {
    int32_t descriptor;
    int32_t whence;
    int64_t offset;
};
DECLARE_PAYLOAD(struct vfs_seek, 16);

#define VFS_TYPE_NAME_SIZE 8

/* The first mount whose number is at least `number`. */
struct vfs_mount {
    uint32_t number;
    char type[VFS_TYPE_NAME_SIZE];
};
DECLARE_PAYLOAD(struct vfs_mount, 12);

#define VFS_FOREVER UINT64_MAX

struct vfs_poll {
    uint64_t deadline_ns; /* on kernel_clock */
};
DECLARE_PAYLOAD(struct vfs_poll, 8);

#endif
