/*
 * Other callers are served between the pieces, but find the transfer as atomic as on Linux: a write
 * keeps other writers out of its file, and whoever else uses the open file's position waits. No
 * signal cuts a regular file's transfer short.
 */
#include "long_transfer.h"

#include "interfaces/protocols/filesystem.h"
#include "servers/vfs/devices/source.h"
#include "servers/vfs/process.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/stat.h>

#define PIECE_BYTES        (1U << 20)
#define RANDOM_PIECE_BYTES (1U << 15) /* which take as long to make as the others to copy */

static struct wait_queue waiters;

bool long_transfer_is_writing(struct node node)
{
    const struct vnode *vnode = vnode_find(node);
    return vnode && vnode->long_writer;
}

int64_t long_transfer_await(struct caller *caller)
{
    caller->wait.ignores_signals = true;
    return wait_on(caller, &waiters);
}

void long_transfer_end(struct caller *caller)
{
    struct file *file = caller->wait.long_file;
    if (!file) {
        return;
    }
    if (file->position_holder == caller) {
        file->position_holder = NULL;
    }
    if (file->vnode->long_writer == caller) {
        file->vnode->long_writer = NULL;
    }
    caller->wait.long_file = NULL;
    wait_wake(&waiters);
}

static bool is_write(const struct transfer *request)
{
    return request->written != NULL;
}

static bool uses_position(const struct transfer *request)
{
    return !(request->arguments->options & VFS_POSITIONED);
}

static void hold(struct file *file, const struct transfer *request)
{
    struct caller *caller = request->caller;
    caller->wait.long_file = file;
    caller->wait.ignores_signals = true;
    caller->wait.first_position = file->position;
    if (uses_position(request)) {
        file->position_holder = caller;
    }
    if (is_write(request)) {
        file->vnode->long_writer = caller;
    }
}

static int64_t move(struct file *file, const struct transfer *request, struct buffer bytes)
{
    return is_write(request) ? file->operations->write(file, request, bytes)
                             : file->operations->read(file, request, bytes);
}

static int64_t move_piece(struct file *file, const struct transfer *request, struct buffer bytes)
{
    struct vfs_transfer arguments = *request->arguments;
    struct transfer piece = *request;
    piece.arguments = &arguments;
    arguments.position += uses_position(request) ? 0 : request->caller->wait.written;
    return move(file, &piece, bytes);
}

/* What was moved so far is the result, unless that would hide the caller's bad buffer from it. */
static int64_t fail(struct file *file, const struct transfer *request, int64_t error)
{
    const struct wait *wait = &request->caller->wait;
    if (wait->written > 0 && error != -EFAULT) {
        if (is_write(request)) {
            request->written->signal = 0;
        }
        return wait->written;
    }
    if (file->position_holder == request->caller) {
        file->position = wait->first_position;
    }
    return error;
}

int64_t long_transfer_continue(struct file *file, const struct transfer *request,
                               struct buffer bytes)
{
    struct wait *wait = &request->caller->wait;
    bool is_regular = S_ISREG(file->type);
    if (!wait->long_file && ((is_write(request) && file->vnode->long_writer) ||
                             (uses_position(request) && file->position_holder))) {
        return long_transfer_await(request->caller);
    }
    uint32_t piece_bytes = file->operations == &source_random ? RANDOM_PIECE_BYTES : PIECE_BYTES;
    /* The devices look at nothing that is written to them. */
    if (bytes.size <= piece_bytes || (!is_regular && is_write(request))) {
        return move(file, request, bytes);
    }
    if (is_regular && !wait->long_file) {
        hold(file, request);
    }
    uint32_t size = MIN(bytes.size - wait->written, piece_bytes);
    int64_t count = move_piece(file, request, buffer_slice(bytes, wait->written, size));
    if (count < 0) {
        return count == REPLY_LATER || count == FS_BUSY ? count : fail(file, request, count);
    }
    wait->written += (uint32_t)count;
    return count < size || wait->written == bytes.size ? wait->written
                                                       : wait_for_slice(request->caller);
}
