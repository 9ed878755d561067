/*
 * A pipe is a ring, and has a buffer only while it holds bytes. Each side counts its opens. A file
 * notes the other side's count when it opens, so it can tell that a partner has come even if that
 * partner has already gone again.
 */
#include "pipe.h"

#include "pipe_buffer.h"
#include "servers/vfs/files/io_signal.h"
#include "servers/vfs/names/times.h"
#include "servers/vfs/process.h"
#include "servers/vfs/quota.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

struct pipe_side {
    uint32_t files;
    uint64_t opens;
    struct wait_queue line; /* of those who wait in a read, or in a write */
};

struct pipe {
    struct pipe_side readers;
    struct pipe_side writers;
    struct wait_queue waiters; /* in poll or open; woken only when what they see changes */
    int buffer;
    uint32_t buffer_payer;
    uint32_t start;
    uint32_t count;
};

static uint32_t smaller(uint32_t first, uint32_t second)
{
    return first < second ? first : second;
}

static bool polls_writable(const struct pipe *pipe)
{
    return PIPE_BUFFER_SIZE - pipe->count >= PIPE_BUF;
}

static void drop_bytes(struct pipe *pipe, uint32_t count)
{
    pipe->start = (pipe->start + count) % PIPE_BUFFER_SIZE;
    pipe->count -= count;
    if (pipe->count == 0) {
        pipe->start = 0;
        pipe_buffer_return(pipe->buffer, pipe->buffer_payer);
    }
}

static int64_t pipe_read(struct file *file, const struct transfer *request, struct buffer bytes)
{
    (void)request;
    struct pipe *pipe = file->vnode->pipe;
    if (pipe->count == 0) {
        return pipe->writers.files > 0 ? -EAGAIN : 0;
    }
    const uint8_t *ring = pipe_buffer_bytes(pipe->buffer);
    uint32_t count = smaller(bytes.size, pipe->count);
    uint32_t before_wrap = smaller(count, PIPE_BUFFER_SIZE - pipe->start);
    int error = buffer_write(bytes, 0, ring + pipe->start, before_wrap);
    if (!error && before_wrap < count) {
        error = buffer_write(bytes, before_wrap, ring, count - before_wrap);
    }
    if (error) {
        return error;
    }
    bool was_writable = polls_writable(pipe);
    drop_bytes(pipe, count);
    if (polls_writable(pipe) != was_writable) {
        wait_wake(&pipe->waiters);
    }
    wait_wake_first(&pipe->writers.line);
    times_note_pipe_read(file->vnode);
    return count;
}

static int append(struct pipe *pipe, struct buffer bytes, uint32_t count)
{
    if (pipe->count == 0) {
        pipe->buffer = pipe_buffer_take(&pipe->buffer_payer);
        if (pipe->buffer < 0) {
            return pipe->buffer;
        }
    }
    uint8_t *ring = pipe_buffer_bytes(pipe->buffer);
    uint32_t end = (pipe->start + pipe->count) % PIPE_BUFFER_SIZE;
    uint32_t before_wrap = smaller(count, PIPE_BUFFER_SIZE - end);
    int error = buffer_read(bytes, 0, ring + end, before_wrap);
    if (!error && before_wrap < count) {
        error = buffer_read(bytes, before_wrap, ring, count - before_wrap);
    }
    if (error) {
        drop_bytes(pipe, 0);
        return error;
    }
    pipe->count += count;
    return 0;
}

static int64_t pipe_write(struct file *file, const struct transfer *request, struct buffer bytes)
{
    struct pipe *pipe = file->vnode->pipe;
    if (pipe->readers.files == 0) {
        request->written->signal = SIGPIPE;
        return -EPIPE;
    }
    /* A write of up to PIPE_BUF bytes goes in whole or not at all. */
    uint32_t room = PIPE_BUFFER_SIZE - pipe->count;
    if (room < smaller(bytes.size, PIPE_BUF)) {
        return -EAGAIN;
    }
    uint32_t count = smaller(bytes.size, room);
    int error = append(pipe, bytes, count);
    if (error) {
        return error;
    }
    if (pipe->count == count) {
        wait_wake(&pipe->waiters);
    } else {
        io_signal_note(&pipe->waiters);
    }
    wait_wake_first(&pipe->readers.line);
    times_note_pipe_write(file->vnode);
    return count;
}

static const struct pipe_side *other_side(const struct file *file)
{
    const struct pipe *pipe = file->vnode->pipe;
    return file_is_readable(file) ? &pipe->writers : &pipe->readers;
}

static bool has_met_partner(const struct file *file)
{
    return other_side(file)->opens != file->partners_seen;
}

static unsigned pipe_poll(struct file *file)
{
    const struct pipe *pipe = file->vnode->pipe;
    unsigned events = 0;
    if (file_is_readable(file)) {
        events |= pipe->count > 0 ? POLLIN : 0;
        events |= pipe->writers.files == 0 && has_met_partner(file) ? POLLHUP : 0;
    }
    if (file_is_writable(file)) {
        events |= polls_writable(pipe) ? POLLOUT : 0;
        events |= pipe->readers.files == 0 ? POLLERR : 0;
    }
    return events;
}

static int64_t pipe_control(struct file *file, struct caller *, const struct vfs_control *arguments,
                            struct buffer argument)
{
    if (arguments->command != FIONREAD) {
        return -ENOTTY;
    }
    int count = (int)file->vnode->pipe->count;
    return buffer_write(argument, 0, &count, sizeof count);
}

static void leave_side(struct pipe *pipe, struct pipe_side *side, struct pipe_side *other)
{
    if (--side->files == 0) {
        wait_wake(&pipe->waiters);
        wait_wake(&other->line);
    }
}

static void pipe_close(struct file *file)
{
    struct pipe *pipe = file->vnode->pipe;
    if (file_is_readable(file)) {
        leave_side(pipe, &pipe->readers, &pipe->writers);
    }
    if (file_is_writable(file)) {
        leave_side(pipe, &pipe->writers, &pipe->readers);
    }
    if (pipe->readers.files == 0 && pipe->writers.files == 0) {
        if (pipe->count > 0) {
            drop_bytes(pipe, pipe->count);
        }
        file->vnode->pipe = NULL;
        free(pipe);
    }
}

static const struct file_operations pipe_operations = {
    .read = pipe_read,
    .write = pipe_write,
    .poll = pipe_poll,
    .control = pipe_control,
    .close = pipe_close,
};

static void join_side(struct pipe *pipe, struct pipe_side *side)
{
    side->opens++;
    if (side->files++ == 0) {
        wait_wake(&pipe->waiters);
    }
}

static int attach(struct file *file)
{
    if (!file->vnode->pipe) {
        struct pipe *created = calloc(1, sizeof *created);
        if (!created) {
            return -ENOMEM;
        }
        file->vnode->pipe = created;
    }
    struct pipe *pipe = file->vnode->pipe;
    file->operations = &pipe_operations;
    file->waiters = &pipe->waiters;
    file->reading_line = &pipe->readers.line;
    file->writing_line = &pipe->writers.line;
    /* A partner that is already here counts as one that has come since. */
    file->partners_seen = other_side(file)->opens - other_side(file)->files;
    if (file_is_readable(file)) {
        join_side(pipe, &pipe->readers);
    }
    if (file_is_writable(file)) {
        join_side(pipe, &pipe->writers);
    }
    return 0;
}

int pipe_open(struct file *file)
{
    const struct pipe *pipe = file->vnode->pipe;
    bool has_reader = file_is_readable(file) || (pipe && pipe->readers.files > 0);
    return has_reader || !(file->flags & O_NONBLOCK) ? attach(file) : -ENXIO;
}

bool pipe_awaits_partner(const struct file *file)
{
    return !(file->flags & O_NONBLOCK) && !has_met_partner(file);
}

static struct file *create_end(struct node node, uint32_t flags)
{
    struct file *file = file_create(node, S_IFIFO, flags);
    if (file && attach(file)) {
        file_release(file);
        return NULL;
    }
    return file;
}

int64_t serve_vfs_pipe(struct caller *caller, const struct vfs_pipe *arguments,
                       struct vfs_pipe_ends *reply)
{
    uint32_t flags = arguments->flags;
    if (flags & ~(uint32_t)(O_CLOEXEC | O_NONBLOCK)) {
        return -EINVAL;
    }
    int first = descriptor_reserve(caller->process, 0);
    int second = first < 0 ? first : descriptor_reserve(caller->process, (uint32_t)first + 1);
    if (second < 0) {
        return second;
    }
    if (!quota_allows(QUOTA_FILES, 2)) {
        return -ENFILE;
    }
    struct node node = vnode_unused_node();
    struct file *reader = create_end(node, flags | O_RDONLY);
    if (!reader) {
        return -ENOMEM;
    }
    struct file *writer = create_end(node, flags | O_WRONLY);
    if (!writer) {
        file_release(reader);
        return -ENOMEM;
    }
    descriptor_install(caller->process, first, reader, flags);
    descriptor_install(caller->process, second, writer, flags);
    *reply = (struct vfs_pipe_ends){.reader = first, .writer = second};
    return 0;
}
