/* POSIX's message queues. One lasts while it has a name or an open file. */
#ifndef SERVERS_VFS_QUEUES_QUEUE_H
#define SERVERS_VFS_QUEUES_QUEUE_H

#include "servers/vfs/files/file.h"
#include "servers/vfs/process.h"

struct queued_message {
    struct queued_message *next;
    uint32_t priority;
    uint32_t size;
    char *bytes;
};

struct message_queue {
    char *name; /* NULL once it has been unlinked */
    RB_ENTRY(message_queue) by_name;
    struct vnode *vnode; /* has its owner and its mode */
    uint32_t files;
    uint32_t payer;
    uint32_t capacity;
    uint32_t message_size;

    uint32_t count;
    struct queued_message *first;
    struct queued_message *last;
    struct wait_queue pollers;
    struct wait_queue receivers;
    struct wait_queue senders;
    struct notice *notice;
};

/* messages.c */
extern const struct file_operations queue_operations;
struct vfs_queue queue_describe(const struct message_queue *queue);
void queue_drop_first(struct message_queue *queue);

/* names.c */
void queue_close(struct file *file);

/* notices.c. The first is for a message that has come to an empty queue that nobody waits on. */
void notice_give(struct message_queue *queue, const struct process *sender);
void notice_withdraw(struct message_queue *queue, const struct process *process);

#endif
