/*
 * The virtual file system: descriptors, paths, permissions, pipes, sockets and /dev. This file
 * checks who sent a request and runs its handler, once or, if it has to wait, whenever it is woken.
 */
#include "process.h"
#include "quota.h"
#include "request.h"
#include "servers/vfs/devices/device.h"
#include "servers/vfs/devices/hang_up.h"
#include "servers/vfs/devices/terminal.h"
#include "servers/vfs/files/cleanup.h"
#include "servers/vfs/mappings/effort.h"
#include "servers/vfs/mappings/mapping.h"
#include "servers/vfs/mappings/supply.h"
#include "servers/vfs/mappings/writeback.h"
#include "servers/vfs/names/busy.h"
#include "servers/vfs/names/cache.h"
#include "servers/vfs/names/vnode.h"
#include "servers/vfs/streams/socket.h"

#include <errno.h>

/* Of woken requests, between two messages. A poll counts once more for each file that it watches.
 */
#define WOKEN_WORK_A_TURN 256

static request_handler *const handlers[VFS_REQUEST_COUNT] = {
    [VFS_PROCESS_CREATE] = request_process_create,
    [VFS_PROCESS_FORK] = request_process_fork,
    [VFS_PROCESS_EXEC] = request_process_exec,
    [VFS_PROCESS_EXIT] = request_process_exit,
    [VFS_PROCESS_IDENTITY] = request_process_identity,
    [VFS_PROCESS_LIMITS] = request_process_limits,
    [VFS_EXECUTABLE_OPEN] = request_executable_open,
    [VFS_EXECUTABLE_READ] = request_executable_read,
    [VFS_EXECUTABLE_CLOSE] = request_executable_close,
    [VFS_SHUTDOWN] = request_shutdown,
    [VFS_OPEN] = request_open,
    [VFS_CLOSE] = request_close,
    [VFS_DUPLICATE] = request_duplicate,
    [VFS_FILE_CONTROL] = request_file_control,
    [VFS_LOCK] = request_lock,
    [VFS_PIPE] = request_pipe,
    [VFS_READ] = request_read,
    [VFS_WRITE] = request_write,
    [VFS_SEEK] = request_seek,
    [VFS_READ_DIRECTORY] = request_read_directory,
    [VFS_DEVICE_CONTROL] = request_device_control,
    [VFS_POLL] = request_poll,
    [VFS_SOCKET] = request_socket,
    [VFS_SYNC] = request_sync,
    [VFS_MAP] = request_map,
    [VFS_UNMAP] = request_unmap,
    [VFS_SYNC_MAPPED] = request_sync_mapped,
    [VFS_UMASK] = request_umask,
    [VFS_GET_DIRECTORY] = request_get_directory,
    [VFS_DESCRIBE_MOUNT] = request_describe_mount,
    [VFS_CHANGE_DIRECTORY] = request_change_directory,
    [VFS_ACCESS] = request_access,
    [VFS_STATUS] = request_status,
    [VFS_VOLUME_STATUS] = request_volume_status,
    [VFS_READ_LINK] = request_read_link,
    [VFS_CHANGE_MODE] = request_change_mode,
    [VFS_CHANGE_OWNER] = request_change_owner,
    [VFS_CHANGE_TIMES] = request_change_times,
    [VFS_TRUNCATE] = request_truncate,
    [VFS_MAKE_DIRECTORY] = request_make_directory,
    [VFS_MAKE_NODE] = request_make_node,
    [VFS_MAKE_SYMLINK] = request_make_symlink,
    [VFS_UNLINK] = request_unlink,
    [VFS_MOUNT] = request_mount,
    [VFS_UNMOUNT] = request_unmount,
    [VFS_LINK] = request_link,
    [VFS_RENAME] = request_rename,
    [VFS_PAGE_SUPPLY] = request_page_supply,
    [VFS_PAGE_SUPPLY_ALL] = request_page_supply_all,
    [VFS_PAGE_RECLAIM] = request_page_reclaim,
};

/* pm has no files, but it needs a record to wait in. */
static struct process manager = {.endpoint = ENDPOINT_PM};

static void start(void)
{
    cache_start();
    mount_start();
}

static int64_t handle(const struct request *request)
{
    effort_begin();
    int error = request->caller->mappings ? supply_arguments(request->caller, request->message) : 0;
    return error ? error : busy_run(handlers[request->message->type], request);
}

static int64_t run(struct process *caller, const struct message *message, struct payload *reply)
{
    const struct request request = {.caller = caller, .message = message, .reply = reply};
    quota_payer = caller->real_user;
    int64_t result = cleanup_run(handle, &request);
    if (result != REPLY_LATER) {
        wait_end(caller);
    } else if (!caller->wait.is_held) {
        caller->wait.is_held = true;
        caller->wait.request = *message;
    }
    return result;
}

static bool is_managers(uint16_t type)
{
    return type <= VFS_SHUTDOWN || (type >= VFS_PAGE_SUPPLY && type <= VFS_PAGE_RECLAIM);
}

static int64_t call(const struct message *message, struct payload *reply)
{
    if (message->type >= VFS_REQUEST_COUNT || !handlers[message->type]) {
        return -ENOSYS;
    }
    struct process *caller = NULL;
    if (!is_managers(message->type)) {
        caller = process_find(message->sender);
    } else if (message->sender == ENDPOINT_PM) {
        caller = &manager;
    }
    return caller ? run(caller, message, reply) : -EPERM;
}

static void cancel(endpoint_t endpoint)
{
    struct process *caller = process_find(endpoint);
    if (!caller || !caller->wait.is_held) {
        return;
    }
    /* The kernel tells us only once, and the request may go on to a wait that a signal ends. */
    caller->wait.has_signal = true;
    if (!caller->wait.ignores_signals) {
        int64_t written = caller->wait.written;
        int error = caller->wait.expires_ns ? VFS_INTERRUPTED_FOR_GOOD : -EINTR;
        error = socket_is_lingering(caller) ? 0 : error;
        wait_end(caller);
        ipc_reply(endpoint, written > 0 ? written : error, NULL);
    }
}

static void notify(endpoint_t sender)
{
    if (sender == ENDPOINT_NET) {
        socket_notified();
    } else if (sender == ENDPOINT_EXT2) {
        busy_notified();
    } else if (sender == ENDPOINT_PM) {
        hang_up_send_waiting();
    } else {
        device_notified(sender);
    }
}

static void run_woken(void)
{
    struct process *caller = NULL;
    busy_wake_next();
    for (uint32_t work = 0; work < WOKEN_WORK_A_TURN && (caller = wait_take_woken()); work++) {
        work += caller->wait.request.type == VFS_POLL ? caller->wait.watch_capacity : 0;
        struct payload reply = {.words = {0}};
        int64_t result = run(caller, &caller->wait.request, &reply);
        if (result != REPLY_LATER) {
            ipc_reply(caller->endpoint, result, &reply);
        } else if (caller->wait.has_signal) {
            cancel(caller->endpoint);
        }
        busy_wake_next();
    }
    if (wait_needs_slice() || vnode_has_unreleased()) {
        component_request_slice();
    }
}

static void timer(void)
{
    wait_wake_overdue();
    effort_begin();
    writeback_overdue();
}

static void slice(void)
{
    effort_begin();
    writeback_overdue();
    effort_begin();
    mapping_tidy();
    wait_wake_paused();
    vnode_release_more();
}

const struct component component = {
    .start = start,
    .call = call,
    .send = terminal_hear,
    .notify = notify,
    .cancel = cancel,
    .timer = timer,
    .slice = slice,
    .between_messages = run_woken,
};
