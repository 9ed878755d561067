/* Only a handler that changes nothing before it asks the file system can be put off. */
#include "busy.h"

#include "cache.h"
#include "servers/vfs/process.h"

static struct wait_queue waiters;
static bool can_put_off;
static bool expects_notification; /* a request has been refused since the last one */

int64_t busy_insist(uint32_t mount, struct message *message)
{
    const struct message request = *message;
    int64_t result;
    while ((result = mount_call(mount, message)) == FS_BUSY) {
        uint64_t position = PAYLOAD_AS(struct fs_position, &message->payload)->next;
        *message = request;
        if (request.type == FS_READ_DIRECTORY) {
            PAYLOAD_AS(struct fs_transfer, &message->payload)->offset = position;
        }
        mount_call(mount, &(struct message){.type = FS_WORK});
    }
    return result;
}

int64_t busy_try(uint32_t mount, struct message *message)
{
    return can_put_off ? mount_call(mount, message) : busy_insist(mount, message);
}

static bool is_repeatable(uint32_t type)
{
    bool takes_path = type == VFS_OPEN || (type >= VFS_CHANGE_DIRECTORY && type <= VFS_RENAME);
    return takes_path || type == VFS_WRITE || type == VFS_READ_DIRECTORY ||
           type == VFS_GET_DIRECTORY || type == VFS_DESCRIBE_MOUNT;
}

int64_t busy_run(request_handler *handler, const struct request *request)
{
    struct process *caller = request->caller;
    if (request->message->type == VFS_OPEN) {
        caller->wait.ignores_signals = false; /* it may go on to wait for a FIFO's partner */
    }
    can_put_off = is_repeatable(request->message->type);
    int64_t result = handler(request);
    can_put_off = false;
    if (result != FS_BUSY) {
        return result;
    }
    expects_notification = true;
    caller->wait.ignores_signals = true;
    return wait_on(caller, &waiters);
}

/* A slice may have changed the sectors of a file that is being cut, or a directory's size. */
void busy_notified(void)
{
    cache_date_mount(MOUNT_ROOT);
    expects_notification = false;
}

void busy_wake_next(void)
{
    if (!expects_notification && waiters.first) {
        wait_wake_process(waiters.first->process);
    }
}
