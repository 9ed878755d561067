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

void __vfs_raise_after_write(struct vfs_written written)
{
    uint32_t signal = written.signal;
    if (signal == SIGPIPE || signal == SIGXFSZ) {
        int saved = errno;
        (void)raise((int)signal);
        errno = saved;
    }
}

struct buffer __vfs_path(const char *path)
{
    int64_t length = __probe_length(path, VFS_PATH_SIZE);
    return length < 0 ? buffer_in(NULL, 1) : buffer_in(path, (size_t)length);
}
