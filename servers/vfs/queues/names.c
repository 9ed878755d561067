/* Making, finding and removing queues. Their names are in one table, apart from files'. */
#include "queue.h"
#include "servers/vfs/quota.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_MESSAGES    4096
#define LARGEST_MESSAGE  0x10000
#define KIBIBYTE         1024
#define MESSAGE_OVERHEAD 128
#define MOST_KIB         16384 /* of all queues, root's too, so that vfs stays small enough to move */

static RB_HEAD(queue_table, message_queue) table;
static uint32_t total_kib;

static int compare(const struct message_queue *first, const struct message_queue *second)
{
    return strcmp(first->name, second->name);
}

RB_GENERATE_STATIC(queue_table, message_queue, by_name, compare)

static uint32_t size_in_kib(uint64_t capacity, uint64_t message_size)
{
    return (uint32_t)(capacity * (message_size + MESSAGE_OVERHEAD) / KIBIBYTE) + 2;
}

static void free_if_unused(struct message_queue *queue)
{
    if (queue->name || queue->files > 0) {
        return;
    }
    while (queue->first) {
        queue_drop_first(queue);
    }
    wait_wake(&queue->pollers); /* another thread may be polling it */
    uint32_t kib = size_in_kib(queue->capacity, queue->message_size);
    quota_return(QUOTA_QUEUE_KIB, kib, queue->payer);
    total_kib -= kib;
    queue->vnode->queue = NULL;
    vnode_release(queue->vnode);
    free(queue);
}

void queue_close(struct file *file)
{
    file->vnode->queue->files--;
    free_if_unused(file->vnode->queue);
}

/* `name` gets the text. */
static int find(struct buffer text, char name[VFS_NAME_LENGTH + 1], struct message_queue **found)
{
    int error = text.size > VFS_NAME_LENGTH ? -ENAMETOOLONG : buffer_read(text, 0, name, text.size);
    if (error) {
        return error;
    }
    name[text.size] = '\0';
    if (text.size == 0 || strcspn(name, "/") != text.size) {
        return text.size == 0 ? -ENOENT : -EACCES;
    }
    *found = RB_FIND(queue_table, &table, &(struct message_queue){.name = name});
    return 0;
}

static int create(const struct vfs_queue *wanted, const char *name, struct vnode *vnode)
{
    uint32_t kib = size_in_kib(wanted->capacity, wanted->message_size);
    uint32_t payer = 0;
    if (total_kib + kib > MOST_KIB || !quota_take(QUOTA_QUEUE_KIB, kib, &payer)) {
        return -ENOSPC;
    }
    struct message_queue *queue = malloc(sizeof *queue);
    char *copy = malloc(strlen(name) + 1);
    if (!queue || !copy) {
        quota_return(QUOTA_QUEUE_KIB, kib, payer);
        free(queue);
        free(copy);
        return -ENOMEM;
    }
    memcpy(copy, name, strlen(name) + 1);
    *queue = (struct message_queue){.name = copy,
                                    .vnode = vnode,
                                    .payer = payer,
                                    .capacity = (uint32_t)wanted->capacity,
                                    .message_size = (uint32_t)wanted->message_size};
    RB_INSERT(queue_table, &table, queue);
    total_kib += kib;
    vnode->references++;
    vnode->queue = queue;
    return 0;
}

static int check_opening(const struct process *process, const struct vfs_queue *wanted,
                         const struct message_queue *queue)
{
    uint32_t mode = wanted->flags & O_ACCMODE;
    if (mode == O_ACCMODE) {
        return -EINVAL;
    }
    if (!queue) {
        bool is_possible =
            wanted->capacity - 1 < MOST_MESSAGES && wanted->message_size - 1 < LARGEST_MESSAGE;
        if (!(wanted->flags & O_CREAT)) {
            return -ENOENT;
        }
        return is_possible ? 0 : -EINVAL;
    }
    if ((wanted->flags & O_CREAT) && (wanted->flags & O_EXCL)) {
        return -EEXIST;
    }
    return access_check(&process->credentials, &queue->vnode->nameless,
                        (mode != O_WRONLY ? R_OK : 0) | (mode != O_RDONLY ? W_OK : 0));
}

int64_t serve_vfs_queue_open(struct caller *caller, const struct vfs_queue *wanted,
                             struct buffer text)
{
    struct process *process = caller->process;
    char name[VFS_NAME_LENGTH + 1];
    struct message_queue *queue = NULL;
    int error = find(text, name, &queue);
    error = error ? error : check_opening(process, wanted, queue);
    int number = error ? error : descriptor_reserve(process, 0);
    if (number < 0) {
        return number;
    }
    struct file *file = file_create(queue ? queue->vnode->node : vnode_unused_node(), S_IFIFO,
                                    wanted->flags & (O_ACCMODE | O_NONBLOCK));
    if (!file) {
        return -ENFILE;
    }
    if (!queue) {
        error = create(wanted, name, file->vnode);
        if (error) {
            file_release(file);
            return error;
        }
        file_start_nameless(file, &process->credentials);
        file->vnode->nameless.mode =
            (uint16_t)(S_IFIFO | (wanted->mode & ACCESSPERMS & ~process->umask));
    }
    file->vnode->queue->files++;
    file->operations = &queue_operations;
    file->waiters = &file->vnode->queue->pollers;
    descriptor_install(process, number, file, O_CLOEXEC);
    return number;
}

int64_t serve_vfs_queue_unlink(struct caller *caller, struct buffer text)
{
    char name[VFS_NAME_LENGTH + 1];
    struct message_queue *queue = NULL;
    int error = find(text, name, &queue);
    if (error || !queue) {
        return error ? error : -ENOENT;
    }
    if (!access_owns(&caller->process->credentials, &queue->vnode->nameless)) {
        return -EACCES;
    }
    RB_REMOVE(queue_table, &table, queue);
    memset(&queue->by_name, 0, sizeof queue->by_name);
    free(queue->name);
    queue->name = NULL;
    free_if_unused(queue);
    return 0;
}

int64_t serve_vfs_queue_next(struct caller *, struct vfs_queue *reply, struct buffer text,
                             struct buffer room)
{
    char name[VFS_NAME_LENGTH + 1] = "";
    struct message_queue *queue = NULL;
    int error = text.size > 0 ? find(text, name, &queue) : 0;
    queue = queue ? RB_NEXT(queue_table, &table, queue)
                  : RB_NFIND(queue_table, &table, &(struct message_queue){.name = name});
    if (error || !queue) {
        return error ? error : -ENOENT;
    }
    *reply = queue_describe(queue);
    return buffer_write(room, 0, queue->name, strlen(queue->name) + 1);
}
