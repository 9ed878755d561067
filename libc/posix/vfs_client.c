/* vfs sends no signal on a caller's account: it says which is due, and the caller raises it. */
#include "vfs_client.h"

#include "interruptible.h"
#include "probe.h"

#include <errno.h>

int64_t __vfs_result(int64_t result)
{
    if (result < 0) {
        errno = result == VFS_INTERRUPTED_FOR_GOOD ? EINTR : (int)-result;
        return -1;
    }
    return result;
}

int64_t __vfs_call(struct message *message)
{
    return __vfs_result(ipc_call(ENDPOINT_VFS, message));
}

int64_t __vfs_call_as_job(struct message *message, uint32_t *options, int stop_signal)
{
    const struct payload request = message->payload;
    int64_t result = __call_restartable(ENDPOINT_VFS, message);
    while (result == VFS_IN_BACKGROUND) {
        int outcome = __signal_background(stop_signal);
        if (outcome < 0) {
            return __vfs_result(outcome);
        }
        message->payload = request;
        *options |= outcome == BACKGROUND_IGNORED ? VFS_IGNORES_STOP : 0;
        result = __call_restartable(ENDPOINT_VFS, message);
    }
    return __vfs_result(result);
}

void __vfs_raise_after_write(const struct message *message)
{
    uint32_t signal = PAYLOAD_AS(const struct vfs_written, &message->payload)->signal;
    if (signal == SIGPIPE || signal == SIGXFSZ) {
        int saved = errno;
        (void)raise((int)signal);
        errno = saved;
    }
}

int __vfs_lend_path(struct message *message, unsigned index, const char *path)
{
    int64_t length = __probe_length(path, VFS_PATH_SIZE);
    /* To vfs, an empty path means the descriptor. */
    if (length <= 0) {
        return (int)__vfs_result(length == 0 ? -ENOENT : length);
    }
    message->buffers[index] = buffer_in(path, (size_t)length);
    return 0;
}

int64_t __vfs_call_on_path(enum vfs_request type, struct vfs_path arguments, const char *path,
                           struct buffer second)
{
    struct message message = {.type = type, .buffers = {[1] = second}};
    *PAYLOAD_AS(struct vfs_path, &message.payload) = arguments;
    return __vfs_lend_path(&message, 0, path) ? -1 : __vfs_call(&message);
}

int64_t __vfs_call_on_descriptor(enum vfs_request type, struct vfs_path arguments,
                                 struct buffer second)
{
    struct message message = {.type = type, .buffers = {[1] = second}};
    arguments.directory = vfs_real_descriptor(arguments.directory);
    *PAYLOAD_AS(struct vfs_path, &message.payload) = arguments;
    return __vfs_call(&message);
}
