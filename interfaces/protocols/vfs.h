/*
 * vfs serves descriptors, paths, pipes, sockets, message queues and devices. A path is a buffer
 * whose size is the path's length, without a NUL. Flags, modes and commands are the C library's. A
 * request that "waits" ends with -EINTR on a signal.
 */
#ifndef INTERFACES_PROTOCOLS_VFS_H
#define INTERFACES_PROTOCOLS_VFS_H

#include "interfaces/protocols/net.h"

#include <riffle/protocol.h>

#define VFS_PATH_SIZE      4096 /* with the NUL */
#define VFS_NAME_LENGTH    255
#define VFS_DESCRIPTORS    4096 /* of one process */
#define VFS_GROUPS         32
#define VFS_TRANSFER_LIMIT 0x7ffff000 /* bytes of one read or write */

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
    uint32_t saved_user;
    uint32_t saved_group;
    int32_t process_group;
    int32_t session;
};
DECLARE_PAYLOAD(struct vfs_identity, 36);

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
    uint32_t is_released; /* it is one of the release's files */
    uint32_t reserved;
};
DECLARE_PAYLOAD(struct vfs_executable, 40);

struct vfs_program_read {
    uint64_t offset;
};
DECLARE_PAYLOAD(struct vfs_program_read, 8);

struct vfs_executable_read {
    uint64_t offset;
    endpoint_t process;
    uint32_t reserved;
};
DECLARE_PAYLOAD(struct vfs_executable_read, 16);

/* With no buffer for its path, a request is about the descriptor in `directory` itself. */
struct vfs_path {
    int32_t directory; /* where a relative path starts, or AT_FDCWD */
    uint32_t flags;    /* O_ flags for VFS_OPEN, and AT_ flags for the rest */
    uint32_t mode;
    uint32_t device; /* VFS_MAKE_NODE */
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

struct vfs_umask {
    uint32_t mode;
};
DECLARE_PAYLOAD(struct vfs_umask, 4);

struct vfs_descriptor {
    int32_t descriptor;
};
DECLARE_PAYLOAD(struct vfs_descriptor, 4);

#define VFS_MAP_PRIVATE 0x100 /* beside the PROT_ flags. Without it, the mapping is shared */

/* The first three are multiples of a page. */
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
};
DECLARE_PAYLOAD(struct vfs_pipe, 4);

struct vfs_pipe_ends {
    int32_t reader;
    int32_t writer;
};
DECLARE_PAYLOAD(struct vfs_pipe_ends, 8);

#define VFS_CONTROL_BYTES 2048 /* of one message's ancillary data */

/*
 * A request of net's protocol, about a descriptor in place of a handle. NET_OPEN and NET_ACCEPT
 * take O_ flags and return a descriptor; NET_SEND and NET_RECEIVE take MSG_ flags.
 */
struct vfs_socket {
    int32_t descriptor;
    uint32_t request;
    uint64_t control_size; /* so much of the second buffer, after the address, is ancillary data */
    struct net_call call;
};
DECLARE_PAYLOAD(struct vfs_socket, 56);

struct vfs_socket_outcome {
    uint32_t address_size; /* all of the address's, though less may have fitted */
    uint32_t control_size;
    uint32_t whole_size;  /* of the datagram that was received */
    uint32_t has_skipped; /* TCP took the bytes and stored none, as MSG_TRUNC asks */
    uint32_t flags;       /* MSG_CTRUNC */
    uint32_t signal;      /* SIGPIPE, for libc to raise, or zero */
};
DECLARE_PAYLOAD(struct vfs_socket_outcome, 24);

struct vfs_socket_pair {
    int32_t family;
    int32_t type;
    int32_t protocol;
    uint32_t flags; /* O_ flags */
};
DECLARE_PAYLOAD(struct vfs_socket_pair, 16);

/* A SIGIO that is due, and the user IDs of the process that chose the file's owner. */
struct vfs_io_signal {
    int32_t owner;      /* a process, or a negated process group */
    endpoint_t process; /* so that another with the same ID gets nothing */
    uint32_t real_user;
    uint32_t effective_user;
};
DECLARE_PAYLOAD(struct vfs_io_signal, 16);

struct vfs_relay_hub {
    uint32_t flags; /* O_ flags */
    uint32_t takes_fifos;
};
DECLARE_PAYLOAD(struct vfs_relay_hub, 8);

/* A relayed file; see relay.h. */
struct vfs_relay {
    int32_t descriptor; /* its hub */
    uint32_t owner;
    uint32_t number;
    uint32_t flags;  /* O_ flags */
    uint32_t mode;   /* of a regular file, a FIFO or a character device */
    uint32_t events; /* poll's, that hold now */
};
DECLARE_PAYLOAD(struct vfs_relay, 24);

struct vfs_seek {
    int32_t descriptor;
    int32_t whence;
    int64_t offset;
};
DECLARE_PAYLOAD(struct vfs_seek, 16);

#define VFS_TYPE_NAME_SIZE 8

struct vfs_mount {
    uint32_t number;
    char type[VFS_TYPE_NAME_SIZE];
};
DECLARE_PAYLOAD(struct vfs_mount, 12);

struct vfs_share {
    uint32_t number; /* the host's first is zero */
};
DECLARE_PAYLOAD(struct vfs_share, 4);

#define VFS_FOREVER UINT64_MAX

struct vfs_poll {
    uint64_t deadline_ns; /* on kernel_clock */
};
DECLARE_PAYLOAD(struct vfs_poll, 8);

struct vfs_queue {
    uint32_t flags; /* O_ flags */
    uint32_t mode;
    uint64_t capacity; /* in messages */
    uint64_t message_size;
    uint32_t count;
    uint32_t user;
};
DECLARE_PAYLOAD(struct vfs_queue, 32);

struct vfs_message {
    int32_t descriptor;
    uint32_t priority;
    uint64_t deadline_ns; /* on kernel_clock, or VFS_FOREVER */
};
DECLARE_PAYLOAD(struct vfs_message, 16);

/* A signal that a process wants when a message comes to an empty queue. */
struct vfs_notice {
    uint64_t value;
    int32_t signal; /* zero: none is sent */
    int32_t thread; /* zero: the process. A thread gets it also when the request is withdrawn */
    int32_t descriptor;
    uint32_t is_withdrawn;
    /* These are for pm. */
    endpoint_t process;
    int32_t pid;
    int32_t sender;
    uint32_t senders_user;
};
DECLARE_PAYLOAD(struct vfs_notice, 40);

/* clang-format off */
#define VFS_REQUESTS(ROW)                                                                          \
    /* Descriptors. */                                                                             \
    ROW(VFS_OPEN, vfs_open, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path), NONE,               \
        "Returns a descriptor. Waits.")                                                            \
    ROW(VFS_CLOSE, vfs_close, FROM_PROGRAMS, TAKES(vfs_descriptor), NONE, NONE, NONE,              \
        "Closes a descriptor. A socket may linger.")                                               \
    ROW(VFS_DUPLICATE, vfs_duplicate, FROM_PROGRAMS, TAKES(vfs_duplicate), NONE, NONE, NONE,       \
        "Returns the target.")                                                                     \
    ROW(VFS_FILE_CONTROL, vfs_file_control, FROM_PROGRAMS, TAKES(vfs_control), NONE, NONE, NONE,   \
        "An `fcntl` that takes an integer.")                                                       \
    ROW(VFS_LOCK, vfs_lock, FROM_PROGRAMS, TAKES(vfs_lock), GIVES(vfs_lock), NONE, NONE,           \
        "Sets a lock, or for F_GETLK replies with one that conflicts. Waits.")                     \
    ROW(VFS_PIPE, vfs_pipe, FROM_PROGRAMS, TAKES(vfs_pipe), GIVES(vfs_pipe_ends), NONE, NONE,      \
        "Makes a pipe.")                                                                           \
    ROW(VFS_READ, vfs_read, FROM_PROGRAMS, TAKES(vfs_transfer), NONE, FILLS(bytes), NONE,          \
        "Returns how many bytes. Waits.")                                                          \
    ROW(VFS_WRITE, vfs_write, FROM_PROGRAMS, TAKES(vfs_transfer), GIVES(vfs_written),              \
        READS(bytes), NONE,                                                                        \
        "Returns how many bytes. Waits.")                                                          \
    ROW(VFS_SEEK, vfs_seek, FROM_PROGRAMS, TAKES(vfs_seek), NONE, NONE, NONE,                      \
        "Returns the position.")                                                                   \
    ROW(VFS_READ_DIRECTORY, vfs_read_directory, FROM_PROGRAMS, TAKES(vfs_descriptor), NONE,        \
        FILLS(entries), NONE,                                                                      \
        "Returns the size of the entries.")                                                        \
    ROW(VFS_DEVICE_CONTROL, vfs_device_control, FROM_PROGRAMS, TAKES(vfs_control), NONE,           \
        CHANGES(argument), NONE,                                                                   \
        "An `ioctl`. Waits.")                                                                      \
    ROW(VFS_POLL, vfs_poll, FROM_PROGRAMS, TAKES(vfs_poll), NONE, CHANGES(polls), NONE,            \
        "Takes an array of `struct pollfd`, and returns how many are ready. Waits.")               \
    ROW(VFS_SOCKET, vfs_socket, FROM_PROGRAMS, TAKES(vfs_socket), GIVES(vfs_socket_outcome),       \
        CHANGES(bytes), CHANGES(address),                                                          \
        "Serves a request about a local socket, or takes it on to `net`. Waits.")                  \
    ROW(VFS_SOCKET_PAIR, vfs_socket_pair, FROM_PROGRAMS, TAKES(vfs_socket_pair),                   \
        GIVES(vfs_pipe_ends), NONE, NONE,                                                          \
        "Makes two local sockets that are connected to each other.")                               \
    ROW(VFS_IO_SIGNAL, vfs_io_signal, FROM(PM), NONE, GIVES(vfs_io_signal), NONE, NONE,            \
        "Takes a SIGIO that is due, or returns -EAGAIN. `vfs` notifies `pm` of them.")             \
    ROW(VFS_SYNC, vfs_sync, FROM_PROGRAMS, TAKES(vfs_descriptor), NONE, NONE, NONE,                \
        "Returns once a file's changes are on the disk.")                                          \
    ROW(VFS_SYNC_ALL, vfs_sync_all, FROM_PROGRAMS, NONE, NONE, NONE, NONE,                         \
        "Returns once every file's are.")                                                          \
    /* Relayed files. */                                                                           \
    ROW(VFS_RELAY_HUB, vfs_relay_hub, FROM_ROOT, TAKES(vfs_relay_hub), NONE, NONE, NONE,           \
        "Returns a descriptor through which to answer the calls on relayed files.")                \
    ROW(VFS_RELAY_OPEN, vfs_relay_open, FROM_ROOT, TAKES(vfs_relay), NONE, NONE, NONE,             \
        "Returns the descriptor of a new relayed file.")                                           \
    /* Mapped files. */                                                                            \
    ROW(VFS_MAP, vfs_map, FROM_PROGRAMS, TAKES(vfs_map), NONE, NONE, NONE,                         \
        "Puts a file at those addresses; with size zero, only checks that it could. A failure "    \
        "may need VFS_UNMAP.")                                                                     \
    ROW(VFS_UNMAP, vfs_unmap, FROM_PROGRAMS, TAKES(vfs_map), NONE, NONE, NONE,                     \
        "The caller has no file at those addresses any more.")                                     \
    ROW(VFS_LOCK_MAPPED, vfs_lock_mapped, FROM_PROGRAMS, TAKES(vfs_map), NONE, NONE, NONE,         \
        "An `mlock`, or with no flags, a `munlock`.")                                              \
    ROW(VFS_SYNC_MAPPED, vfs_sync_mapped, FROM_PROGRAMS, TAKES(vfs_map), NONE, NONE, NONE,         \
        "An `msync`.")                                                                             \
    /* Message queues. A name has no slash. */                                                     \
    ROW(VFS_QUEUE_OPEN, vfs_queue_open, FROM_PROGRAMS, TAKES(vfs_queue), NONE, READS(name), NONE,  \
        "Returns a descriptor.")                                                                   \
    ROW(VFS_QUEUE_UNLINK, vfs_queue_unlink, FROM_PROGRAMS, NONE, NONE, READS(name), NONE,          \
        "Removes a name. The queue goes with its last descriptor.")                                \
    ROW(VFS_QUEUE_NEXT, vfs_queue_next, FROM_PROGRAMS, NONE, GIVES(vfs_queue), READS(name),        \
        FILLS(room),                                                                               \
        "Describes the queue whose name comes next, and writes that with a NUL, or -ENOENT.")      \
    ROW(VFS_QUEUE_STATUS, vfs_queue_status, FROM_PROGRAMS, TAKES(vfs_descriptor),                  \
        GIVES(vfs_queue), NONE, NONE,                                                              \
        "Describes a queue.")                                                                      \
    ROW(VFS_QUEUE_SEND, vfs_queue_send, FROM_PROGRAMS, TAKES(vfs_message), NONE, READS(bytes),     \
        NONE,                                                                                      \
        "Adds a message. Waits.")                                                                  \
    ROW(VFS_QUEUE_RECEIVE, vfs_queue_receive, FROM_PROGRAMS, TAKES(vfs_message),                   \
        GIVES(vfs_message), FILLS(bytes), NONE,                                                    \
        "Takes the oldest message of the highest priority, and returns its size. Waits.")          \
    ROW(VFS_QUEUE_NOTIFY, vfs_queue_notify, FROM_PROGRAMS, TAKES(vfs_notice), NONE, NONE, NONE,    \
        "Asks for a notice, or withdraws that. -EBUSY if one has been asked for already.")         \
    ROW(VFS_QUEUE_NOTICE, vfs_queue_notice, FROM(PM), NONE, GIVES(vfs_notice), NONE, NONE,         \
        "Takes a notice that is due, or returns -EAGAIN. `vfs` notifies `pm` of them.")            \
    /* Paths. */                                                                                   \
    ROW(VFS_UMASK, vfs_umask, FROM_PROGRAMS, TAKES(vfs_umask), NONE, NONE, NONE,                   \
        "Returns the old mask.")                                                                   \
    ROW(VFS_CHANGE_DIRECTORY, vfs_change_directory, FROM_PROGRAMS, TAKES(vfs_path), NONE,          \
        READS(path), NONE,                                                                         \
        "Sets the working directory.")                                                             \
    ROW(VFS_CHANGE_ROOT, vfs_change_root, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path), NONE, \
        "Sets the directory that `/` means to the caller, for root alone.")                        \
    ROW(VFS_GET_DIRECTORY, vfs_get_directory, FROM_PROGRAMS, NONE, NONE, FILLS(room), NONE,        \
        "Writes the working directory's path, with a NUL.")                                        \
    ROW(VFS_ACCESS, vfs_access, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path), NONE,           \
        "Checks the access in `mode`.")                                                            \
    ROW(VFS_STATUS, vfs_status, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path), FILLS(status),  \
        "Writes a `struct stat`.")                                                                 \
    ROW(VFS_VOLUME_STATUS, vfs_volume_status, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path),   \
        FILLS(status),                                                                             \
        "Writes a `struct statvfs`.")                                                              \
    ROW(VFS_READ_LINK, vfs_read_link, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path),           \
        FILLS(room),                                                                               \
        "Writes the target, and returns its length.")                                              \
    ROW(VFS_CHANGE_MODE, vfs_change_mode, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path), NONE, \
        "Sets the permissions.")                                                                   \
    ROW(VFS_CHANGE_OWNER, vfs_change_owner, FROM_PROGRAMS, TAKES(vfs_owner), NONE, READS(path),    \
        NONE,                                                                                      \
        "Sets the user and the group.")                                                            \
    ROW(VFS_CHANGE_TIMES, vfs_change_times, FROM_PROGRAMS, TAKES(vfs_times), NONE, READS(path),    \
        NONE,                                                                                      \
        "Sets the times of the last access and change.")                                           \
    ROW(VFS_TRUNCATE, vfs_truncate, FROM_PROGRAMS, TAKES(vfs_truncate), GIVES(vfs_written),        \
        READS(path), NONE,                                                                         \
        "Sets the size.")                                                                          \
    ROW(VFS_MAKE_DIRECTORY, vfs_make_directory, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path), \
        NONE,                                                                                      \
        "Makes a directory.")                                                                      \
    ROW(VFS_MAKE_NODE, vfs_make_node, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path), NONE,     \
        "Makes a file of the type in `mode`. Only root may make a device node.")                   \
    ROW(VFS_MAKE_SYMLINK, vfs_make_symlink, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path),     \
        READS(target),                                                                             \
        "Makes a symbolic link.")                                                                  \
    ROW(VFS_LINK, vfs_link, FROM_PROGRAMS, TAKES(vfs_two_paths), NONE, READS(path),                \
        READS(new_path),                                                                           \
        "Gives a file another name.")                                                              \
    ROW(VFS_RENAME, vfs_rename, FROM_PROGRAMS, TAKES(vfs_two_paths), NONE, READS(path),            \
        READS(new_path),                                                                           \
        "Moves a name.")                                                                           \
    ROW(VFS_UNLINK, vfs_unlink, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path), NONE,           \
        "Removes a file, or with AT_REMOVEDIR a directory.")                                       \
    ROW(VFS_MOUNT, vfs_mount, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path), NONE,             \
        "Mounts a new, empty tmpfs, for root alone.")                                              \
    ROW(VFS_MOUNT_SHARE, vfs_mount_share, FROM_PROGRAMS, TAKES(vfs_share), NONE, READS(path),      \
        NONE,                                                                                      \
        "Mounts one of the host's folders, for root alone. -ENODEV if there is no such share.")    \
    ROW(VFS_UNMOUNT, vfs_unmount, FROM_PROGRAMS, TAKES(vfs_path), NONE, READS(path), NONE,         \
        "Discards a tmpfs or unmounts a share, for root alone.")                                   \
    ROW(VFS_DESCRIBE_MOUNT, vfs_describe_mount, FROM_PROGRAMS, TAKES(vfs_mount), GIVES(vfs_mount), \
        FILLS(room), NONE,                                                                         \
        "Writes the path, with a NUL, of the first mount whose number is at least `number`. "      \
        "-ENOENT if there is none.")                                                               \
    ROW(VFS_PROGRAM_READ, vfs_program_read, FROM_PROGRAMS, TAKES(vfs_program_read), NONE,          \
        FILLS(bytes), NONE,                                                                        \
        "Reads the program that the caller runs, for a report. -ESTALE if the file has changed, "  \
        "and -EACCES if the caller might not read it at the exec.")                                \
    /* Processes. Only VFS_SHUTDOWN waits for anything but slices. */                              \
    ROW(VFS_PROCESS_CREATE, vfs_process_create, FROM(PM), TAKES(vfs_process), NONE, NONE, NONE,    \
        "Adds a process that is root's, is in `/`, leads a session and has nothing open.")         \
    ROW(VFS_PROCESS_FORK, vfs_process_fork, FROM(PM), TAKES(vfs_process), NONE, NONE, NONE,        \
        "Adds a copy of the parent.")                                                              \
    ROW(VFS_PROCESS_EXEC, vfs_process_exec, FROM(PM), TAKES(vfs_identity), NONE, NONE, NONE,       \
        "Closes what an exec closes, and sets the user and group IDs.")                            \
    ROW(VFS_PROCESS_EXIT, vfs_process_exit, FROM(PM), TAKES(vfs_process), NONE, NONE, NONE,        \
        "Forgets a process, and any call that `vfs` holds for it.")                                \
    ROW(VFS_PROCESS_IDENTITY, vfs_process_identity, FROM(PM), TAKES(vfs_identity), NONE,           \
        READS(groups), NONE,                                                                       \
        "Sets all of its IDs. Supplementary groups have 32 bits each.")                            \
    ROW(VFS_PROCESS_LIMITS, vfs_process_limits, FROM(PM), TAKES(vfs_limits), NONE, NONE, NONE,     \
        "Sets limits, which a fork inherits.")                                                     \
    ROW(VFS_EXECUTABLE_OPEN, vfs_executable_open, FROM(PM), TAKES(vfs_process),                    \
        GIVES(vfs_executable), READS(path), NONE,                                                  \
        "Opens a program with the process's rights. It has one such at a time.")                   \
    ROW(VFS_EXECUTABLE_REOPEN, vfs_executable_reopen, FROM(PM), TAKES(vfs_process),                \
        GIVES(vfs_executable), NONE, NONE,                                                         \
        "Opens the program that the process runs, and tells only its size. -ESTALE if the file "   \
        "has changed.")                                                                            \
    ROW(VFS_EXECUTABLE_READ, vfs_executable_read, FROM(PM), TAKES(vfs_executable_read), NONE,      \
        FILLS(bytes), NONE,                                                                        \
        "Returns how many bytes, which is short only at the file's end.")                          \
    ROW(VFS_EXECUTABLE_CLOSE, vfs_executable_close, FROM(PM), TAKES(vfs_process), NONE, NONE,      \
        NONE,                                                                                      \
        "Implied by the process's next opening, exec or exit.")                                    \
    ROW(VFS_PAGE_SUPPLY, vfs_page_supply, FROM(PM), TAKES(vfs_pages), NONE, NONE, NONE,            \
        "Supplies the page of a mapped file at that address, for that access.")                    \
    ROW(VFS_PAGE_SUPPLY_ALL, vfs_page_supply_all, FROM(PM), TAKES(vfs_pages), NONE, NONE, NONE,    \
        "Supplies a range; with PAGE_EXECUTE, only what was mapped executable.")                   \
    ROW(VFS_PAGE_RECLAIM, vfs_page_reclaim, FROM(PM), NONE, NONE, NONE, NONE,                      \
        "Frees some pages of mapped files. Returns zero if it can't.")                             \
    ROW(VFS_SHUTDOWN, vfs_shutdown, FROM(PM), NONE, NONE, NONE, NONE,                              \
        "Unmounts, and answers when the devices' output has drained.")                             \
    /* The terminal. */                                                                            \
    ROW(VFS_TERMINAL_STARTED, vfs_terminal_started, SENT(FROM(TTY)), NONE, NONE, NONE, NONE,       \
        "`tty` may have crashed and forgotten its state. Until TTY_OPEN comes, the console "       \
        "takes no input, so it can't echo a password or miss a Ctrl-C.")
/* clang-format on */
DECLARE_PROTOCOL(VFS, vfs);

#endif
