/* Sending and receiving. A queue's messages are sorted by priority, and then by age. */
#include "queue.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>

static int64_t refuse_bytes(struct file *, const struct transfer *, struct buffer)
{
    return -EINVAL;
}

static unsigned poll_queue(struct file *file)
{
    const struct message_queue *queue = file->vnode->queue;
    return (queue->count > 0 ? POLLIN : 0) | (queue->count < queue->capacity ? POLLOUT : 0);
}

const struct file_operations queue_operations = {
    .read = refuse_bytes,
    .write = refuse_bytes,
    .poll = poll_queue,
    .close = queue_close,
};

struct vfs_queue queue_describe(const struct message_queue *queue)
{
    return (struct vfs_queue){.mode = queue->vnode->nameless.mode,
                              .capacity = queue->capacity,
                              .message_size = queue->message_size,
                              .count = queue->count,
                              .user = queue->vnode->nameless.user};
}

int64_t serve_vfs_queue_status(struct caller *caller, const struct vfs_descriptor *arguments,
                               struct vfs_queue *reply)
{
    const struct file *file = descriptor_file(caller->process, arguments->descriptor);
    const struct message_queue *queue = file ? file->vnode->queue : NULL;
    if (!queue) {
        return -EBADF;
    }
    *reply = queue_describe(queue);
    reply->flags = file->flags;
    return 0;
}

static int64_t wait_in(struct wait_queue *line, struct caller *caller, uint64_t deadline_ns)
{
    if (caller->wait.file->flags & O_NONBLOCK) {
        return -EAGAIN;
    }
    /* To wait_on, zero means no limit. */
    caller->wait.expires_ns = deadline_ns == VFS_FOREVER ? 0 : deadline_ns + 1;
    int64_t result = wait_on(caller, line);
    return result == -EAGAIN ? -ETIMEDOUT : result;
}

static void insert(struct message_queue *queue, struct queued_message *message)
{
    bool goes_last = queue->last && queue->last->priority >= message->priority;
    struct queued_message **link = goes_last ? &queue->last->next : &queue->first;
    while (*link && (*link)->priority >= message->priority) {
        link = &(*link)->next;
    }
    message->next = *link;
    *link = message;
    queue->last = message->next ? queue->last : message;
    queue->count++;
}

static int add(struct message_queue *queue, uint32_t priority, struct buffer bytes)
{
    struct queued_message *message = malloc(sizeof *message);
    char *copy = malloc(bytes.size + 1);
    int error = message && copy ? buffer_read(bytes, 0, copy, bytes.size) : -ENOMEM;
    if (error) {
        free(message);
        free(copy);
        return error;
    }
    *message = (struct queued_message){.priority = priority, .size = bytes.size, .bytes = copy};
    insert(queue, message);
    return 0;
}

int64_t serve_vfs_queue_send(struct caller *caller, const struct vfs_message *arguments,
                             struct buffer bytes)
{
    const struct file *file = caller_file(caller, arguments->descriptor);
    struct message_queue *queue = file && file_is_writable(file) ? file->vnode->queue : NULL;
    if (arguments->priority >= MQ_PRIO_MAX) {
        return -EINVAL;
    }
    if (!queue || bytes.size > queue->message_size) {
        return queue ? -EMSGSIZE : -EBADF;
    }
    if (queue->count == queue->capacity) {
        return wait_in(&queue->senders, caller, arguments->deadline_ns);
    }
    int error = add(queue, arguments->priority, bytes);
    if (!error && queue->count == 1) {
        wait_wake(&queue->pollers);
        if (!queue->receivers.first) {
            notice_give(queue, caller->process);
        }
    }
    wait_wake_first(&queue->receivers);
    return error;
}

void queue_drop_first(struct message_queue *queue)
{
    struct queued_message *message = queue->first;
    queue->first = message->next;
    queue->last = queue->first ? queue->last : NULL;
    queue->count--;
    free(message->bytes);
    free(message);
}

int64_t serve_vfs_queue_receive(struct caller *caller, const struct vfs_message *arguments,
                                struct vfs_message *reply, struct buffer bytes)
{
    const struct file *file = caller_file(caller, arguments->descriptor);
    struct message_queue *queue = file && file_is_readable(file) ? file->vnode->queue : NULL;
    if (!queue || bytes.size < queue->message_size) {
        return queue ? -EMSGSIZE : -EBADF;
    }
    if (!queue->first) {
        return wait_in(&queue->receivers, caller, arguments->deadline_ns);
    }
    uint32_t size = queue->first->size;
    int error = buffer_write(bytes, 0, queue->first->bytes, size);
    if (error) {
        return error;
    }
    reply->priority = queue->first->priority;
    if (queue->count == queue->capacity) {
        wait_wake(&queue->pollers);
    }
    queue_drop_first(queue);
    wait_wake_first(&queue->senders);
    return size;
}
