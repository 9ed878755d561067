/* Message queues, which vfs keeps. */
#include "libc/posix/interruptible.h"
#include "libc/posix/probe.h"
#include "libc/posix/vfs_client.h"
#include "libc/thread/futex.h"
#include "libc/thread/notifier.h"
#include <errno.h>
#include <mqueue.h>
#include <stdarg.h>

#define DEFAULT_CAPACITY     10
#define DEFAULT_MESSAGE_SIZE 8192

static struct buffer lend_name(const char *name)
{
    return __vfs_path(CAN_READ(name) && name[0] == '/' ? name + 1 : name);
}

mqd_t mq_open(const char *name, int flags, ...)
{
    struct vfs_queue wanted = {.flags = (uint32_t)flags,
                               .capacity = DEFAULT_CAPACITY,
                               .message_size = DEFAULT_MESSAGE_SIZE};
    va_list rest;

    va_start(rest, flags);
    wanted.mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    const struct mq_attr *attributes = flags & O_CREAT ? va_arg(rest, struct mq_attr *) : NULL;
    va_end(rest);
    if (!NULL_OR_READABLE(attributes)) {
        return (mqd_t)__vfs_result(-EFAULT);
    }
    if (attributes != NULL) {
        wanted.capacity = (uint64_t)attributes->mq_maxmsg;
        wanted.message_size = (uint64_t)attributes->mq_msgsize;
    }
    return (mqd_t)__vfs_result(ask_vfs_queue_open(ENDPOINT_VFS, wanted, lend_name(name)));
}

int mq_unlink(const char *name)
{
    return (int)__vfs_result(ask_vfs_queue_unlink(ENDPOINT_VFS, lend_name(name)));
}

int mq_getattr(mqd_t queue, struct mq_attr *attributes)
{
    union vfs_queue_status_call call = vfs_queue_status_call((struct vfs_descriptor){queue});

    if (__vfs_result(CAN_WRITE(attributes) ? ipc_call(ENDPOINT_VFS, &call.message) : -EFAULT) !=
        0) {
        return -1;
    }
    *attributes = (struct mq_attr){.mq_flags = call.reply.flags & O_NONBLOCK,
                                   .mq_maxmsg = (long)call.reply.capacity,
                                   .mq_msgsize = (long)call.reply.message_size,
                                   .mq_curmsgs = (long)call.reply.count};
    return 0;
}

int mq_setattr(mqd_t queue, const struct mq_attr *wanted, struct mq_attr *old)
{
    struct mq_attr unwanted;

    if (!CAN_READ(wanted)) {
        return (int)__vfs_result(-EFAULT);
    }
    int flags = (int)wanted->mq_flags & O_NONBLOCK;
    return mq_getattr(queue, old != NULL ? old : &unwanted) != 0 ? -1
                                                                 : fcntl(queue, F_SETFL, flags);
}

int mq_close(mqd_t queue)
{
    struct vfs_descriptor descriptor = {queue};
    int64_t result = ask_vfs_queue_status(ENDPOINT_VFS, descriptor);

    return (int)__vfs_result(result != 0 ? result : ask_vfs_close(ENDPOINT_VFS, descriptor));
}

int mq_notify(mqd_t queue, const struct sigevent *event)
{
    struct vfs_notice notice = {.descriptor = queue, .is_withdrawn = event == NULL};

    if (!NULL_OR_READABLE(event)) {
        return (int)__vfs_result(-EFAULT);
    }
    if (event != NULL && event->sigev_notify == SIGEV_SIGNAL) {
        notice.signal = event->sigev_signo;
        notice.value = (uintptr_t)event->sigev_value.sival_ptr;
    } else if (event != NULL && event->sigev_notify == SIGEV_THREAD) {
        notice.signal = NOTIFIER_SIGNAL;
        notice.thread = __notifier_start(event, true);
    } else if (event != NULL && event->sigev_notify != SIGEV_NONE) {
        return (int)__vfs_result(-EINVAL);
    }
    int64_t result = notice.thread < 0 ? notice.thread : ask_vfs_queue_notify(ENDPOINT_VFS, notice);
    if (result != 0 && notice.thread > 0) {
        __notifier_end(notice.thread);
    }
    return (int)__vfs_result(result);
}

/* A bad time is an error only if the call has to wait. `deadline_ns` points into the message. */
static ssize_t call_until(struct message *message, uint64_t *deadline_ns,
                          const struct timespec *time)
{
    if (!NULL_OR_READABLE(time)) {
        return __vfs_result(-EFAULT);
    }
    bool is_bad = __deadline_on_kernel_clock(
                      (struct deadline){.time = time, .clock = CLOCK_REALTIME}, deadline_ns) != 0;
    *deadline_ns = is_bad ? 0 : *deadline_ns;
    int64_t result = __call_restartable(ENDPOINT_VFS, message);
    return __vfs_result(is_bad && result == -ETIMEDOUT ? -EINVAL : result);
}

int mq_timedsend(mqd_t queue, const char *bytes, size_t size, unsigned priority,
                 const struct timespec *time)
{
    union vfs_queue_send_call call =
        vfs_queue_send_call((struct vfs_message){.descriptor = queue, .priority = priority},
                            buffer_in(bytes, vfs_limit_size(size)));

    return (int)call_until(&call.message, &call.arguments.deadline_ns, time);
}

int mq_send(mqd_t queue, const char *bytes, size_t size, unsigned priority)
{
    return mq_timedsend(queue, bytes, size, priority, NULL);
}

ssize_t mq_timedreceive(mqd_t queue, char *bytes, size_t size, unsigned *priority,
                        const struct timespec *time)
{
    union vfs_queue_receive_call call = vfs_queue_receive_call(
        (struct vfs_message){.descriptor = queue}, buffer_out(bytes, vfs_limit_size(size)));

    if (!NULL_OR_WRITABLE(priority)) {
        return __vfs_result(-EFAULT);
    }
    ssize_t result = call_until(&call.message, &call.arguments.deadline_ns, time);
    if (result >= 0 && priority != NULL) {
        *priority = call.reply.priority;
    }
    return result;
}

ssize_t mq_receive(mqd_t queue, char *bytes, size_t size, unsigned *priority)
{
    return mq_timedreceive(queue, bytes, size, priority, NULL);
}
