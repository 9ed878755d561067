/* mq_notify. vfs can't call pm, so it keeps the notices that are due until pm comes for them. */
#include "queue.h"
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

struct notice {
    struct notice *next; /* among those that are due */
    struct vfs_notice details;
};

static struct notice *due;

static void make_due(struct message_queue *queue)
{
    queue->notice->next = due;
    due = queue->notice;
    queue->notice = NULL;
    ipc_notify(ENDPOINT_PM);
}

void notice_give(struct message_queue *queue, const struct process *sender)
{
    if (queue->notice) {
        queue->notice->details.sender = sender->pid;
        queue->notice->details.senders_user = sender->real_user;
        make_due(queue);
    }
}

void notice_withdraw(struct message_queue *queue, const struct process *process)
{
    if (queue->notice && queue->notice->details.process == process->endpoint) {
        queue->notice->details.is_withdrawn = true;
        make_due(queue);
    }
}

int64_t serve_vfs_queue_notify(struct caller *caller, const struct vfs_notice *wanted)
{
    const struct process *process = caller->process;
    const struct file *file = descriptor_file(process, wanted->descriptor);
    struct message_queue *queue = file ? file->vnode->queue : NULL;
    if (!queue || wanted->signal < 0 || wanted->signal >= NSIG) {
        return queue ? -EINVAL : -EBADF;
    }
    if (wanted->is_withdrawn) {
        notice_withdraw(queue, process);
        return 0;
    }
    if (queue->notice) {
        return -EBUSY;
    }
    queue->notice = calloc(1, sizeof *queue->notice);
    if (!queue->notice) {
        return -ENOMEM;
    }
    queue->notice->details = (struct vfs_notice){.value = wanted->value,
                                                 .signal = wanted->signal,
                                                 .thread = wanted->thread,
                                                 .process = process->endpoint,
                                                 .pid = process->pid};
    return 0;
}

int64_t serve_vfs_queue_notice(struct caller *, struct vfs_notice *reply)
{
    struct notice *notice = due;
    if (!notice) {
        return -EAGAIN;
    }
    due = notice->next;
    *reply = notice->details;
    free(notice);
    return 0;
}
