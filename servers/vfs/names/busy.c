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
        mount_call(mount, MESSAGE_OF(fs_work_call()));
    }
    return result;
}

int64_t busy_try(uint32_t mount, struct message *message)
{
    return can_put_off ? mount_call(mount, message) : busy_insist(mount, message);
}

void busy_allow(void)
{
    can_put_off = true;
}

int64_t busy_conclude(struct caller *caller, int64_t result)
{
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
        wait_wake_caller(waiters.first->caller);
    }
}
