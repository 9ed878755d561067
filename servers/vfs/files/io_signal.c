/*
 * vfs can't call pm. It lists the files that may have news and notifies pm, which outranks every
 * program and so comes at once. Only then are the files polled.
 */
#include "io_signal.h"

#include "file.h"
#include "servers/vfs/process.h"
#include "servers/vfs/quota.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>

enum io_signal_stage {
    STAGE_QUIET,
    STAGE_NOTED,
    STAGE_DUE,
};

struct io_signal {
    enum io_signal_stage stage;
    struct file *file;
    struct vfs_io_signal details;
    uint32_t payer;
    bool awaits_room;
    struct wait_queue *queue; /* NULL if the file is always ready */
    LIST_ENTRY(io_signal) in_queue;
    LIST_ENTRY(io_signal) in_stage;
};

static LIST_HEAD(, io_signal) noted;
static LIST_HEAD(, io_signal) due;

static void set_stage(struct io_signal *signal, enum io_signal_stage stage)
{
    if (signal->stage != STAGE_QUIET) {
        LIST_REMOVE(signal, in_stage);
        signal->in_stage.le_next = NULL;
        signal->in_stage.le_prev = NULL;
    }
    signal->stage = stage;
    if (stage == STAGE_NOTED) {
        LIST_INSERT_HEAD(&noted, signal, in_stage);
    } else if (stage == STAGE_DUE) {
        LIST_INSERT_HEAD(&due, signal, in_stage);
    }
}

static bool is_active(const struct file *file)
{
    return file->io_signal && (file->flags & O_ASYNC);
}

void io_signal_rearm(struct file *file)
{
    if (is_active(file)) {
        file->operations->poll(file);
    }
}

void io_signal_close_file(struct file *file)
{
    struct io_signal *signal = file->io_signal;
    if (!signal) {
        return;
    }
    set_stage(signal, STAGE_QUIET);
    if (signal->queue) {
        LIST_REMOVE(signal, in_queue);
    }
    quota_return(QUOTA_IO_SIGNALS, 1, signal->payer);
    free(signal);
    file->io_signal = NULL;
}

static int attach(struct file *file)
{
    struct io_signal *signal = calloc(1, sizeof *signal);
    if (!signal || !quota_take(QUOTA_IO_SIGNALS, 1, &signal->payer)) {
        free(signal);
        return -ENOMEM;
    }
    signal->file = file;
    signal->queue = file->waiters;
    if (signal->queue) {
        LIST_INSERT_HEAD(&signal->queue->signals, signal, in_queue);
    }
    file->io_signal = signal;
    return 0;
}

int io_signal_set_owner(struct file *file, const struct process *setter, int32_t owner)
{
    if (owner == 0) {
        io_signal_close_file(file);
        return 0;
    }
    if (owner == INT32_MIN) {
        return -EINVAL;
    }
    const struct process *target =
        owner > 0 ? process_find_by_pid(owner) : process_find_in_group(-owner);
    if (!target) {
        return -ESRCH;
    }
    int error = file->io_signal ? 0 : attach(file);
    if (error) {
        return error;
    }
    file->io_signal->details =
        (struct vfs_io_signal){.owner = owner,
                               .process = owner > 0 ? target->endpoint : ENDPOINT_NONE,
                               .real_user = setter->real_user,
                               .effective_user = setter->credentials.user};
    io_signal_rearm(file);
    return 0;
}

int32_t io_signal_owner(const struct file *file)
{
    if (!file->io_signal) {
        return 0;
    }
    const struct vfs_io_signal *details = &file->io_signal->details;
    bool exists = details->owner > 0 ? process_find(details->process) != NULL
                                     : process_find_in_group(-details->owner) != NULL;
    return exists ? details->owner : 0;
}

int io_signal_switch(struct file *file, bool is_on)
{
    if (is_on && !file->operations->poll) {
        return -ENOTTY;
    }
    file->flags = (file->flags & ~(uint32_t)O_ASYNC) | (is_on ? O_ASYNC : 0);
    io_signal_rearm(file);
    return 0;
}

void io_signal_note(const struct wait_queue *queue)
{
    bool is_any = false;
    for (struct io_signal *signal = LIST_FIRST(&queue->signals); signal;
         signal = LIST_NEXT(signal, in_queue)) {
        if (is_active(signal->file) && signal->stage == STAGE_QUIET) {
            set_stage(signal, STAGE_NOTED);
            is_any = true;
        }
    }
    if (is_any) {
        ipc_notify(ENDPOINT_PM);
    }
}

void io_signal_await_room(const struct file *file)
{
    if (file->io_signal) {
        file->io_signal->awaits_room = true;
    }
}

static bool has_news(struct io_signal *signal)
{
    unsigned events = signal->file->operations->poll(signal->file);
    bool has_room = signal->awaits_room && (events & POLLOUT);
    signal->awaits_room &= !has_room;
    return has_room || (events & (POLLIN | POLLPRI | POLLERR | POLLHUP));
}

/* Many files may have one large group as their owner, and pm is to go through it only once. */
static bool is_due_already(const struct vfs_io_signal *details)
{
    if (details->owner > 0) {
        return false;
    }
    for (struct io_signal *other = LIST_FIRST(&due); other; other = LIST_NEXT(other, in_stage)) {
        if (other->details.owner == details->owner && other->details.process == details->process &&
            other->details.real_user == details->real_user &&
            other->details.effective_user == details->effective_user) {
            return true;
        }
    }
    return false;
}

int64_t serve_vfs_io_signal(struct caller *, struct vfs_io_signal *reply)
{
    for (struct io_signal *signal; (signal = LIST_FIRST(&noted));) {
        bool is_due = has_news(signal) && !is_due_already(&signal->details);
        set_stage(signal, is_due ? STAGE_DUE : STAGE_QUIET);
    }
    struct io_signal *first = LIST_FIRST(&due);
    if (!first) {
        return -EAGAIN;
    }
    set_stage(first, STAGE_QUIET);
    *reply = first->details;
    return 0;
}
