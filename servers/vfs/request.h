/* The handlers of protocol.h's requests, by file. Each returns the result, or REPLY_LATER. */
#ifndef SERVERS_VFS_REQUEST_H
#define SERVERS_VFS_REQUEST_H

#include "interfaces/protocols/vfs.h"

#include <riffle/component.h>

struct request {
    struct process *caller;
    const struct message *message;
    struct payload *reply;
};

#define ARGUMENTS(type, request) PAYLOAD_AS(const type, &(request)->message->payload)

typedef int64_t request_handler(const struct request *request);

/* process.c */
request_handler request_process_create, request_process_fork, request_process_exec,
    request_process_exit, request_process_identity, request_process_limits, request_umask;

/* executable.c */
request_handler request_executable_open, request_executable_read, request_executable_close;

/* volume.c */
request_handler request_sync, request_shutdown, request_volume_status, request_mount,
    request_unmount;

/* map.c */
request_handler request_map, request_unmap, request_sync_mapped;

/* supply.c */
request_handler request_page_supply, request_page_supply_all, request_page_reclaim;

/* open.c */
request_handler request_open;

/* descriptor.c */
request_handler request_close, request_duplicate, request_file_control;

/* transfer.c */
request_handler request_read, request_write, request_seek, request_device_control;

/* lock.c, pipe.c, poll.c and socket.c */
request_handler request_lock, request_pipe, request_poll, request_socket;

/* directory.c */
request_handler request_read_directory, request_get_directory, request_change_directory,
    request_describe_mount;

/* attributes.c */
request_handler request_access, request_status, request_read_link, request_change_mode,
    request_change_owner, request_change_times, request_truncate;

/* create.c */
request_handler request_make_directory, request_make_node, request_make_symlink, request_link;

/* remove.c */
request_handler request_unlink, request_rename;

#endif
