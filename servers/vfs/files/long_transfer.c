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

int64_t long_transfer_await(struct process *caller)
{
    caller->wait.ignores_signals = true;
    return wait_on(caller, &waiters);
}

void long_transfer_end(struct process *process)
{
    struct file *file = process->wait.long_file;
    if (!file) {
        return;
    }
    if (file->position_holder == process) {
        file->position_holder = NULL;
    }
    if (file->vnode->long_writer == process) {
        file->vnode->long_writer = NULL;
    }
    process->wait.long_file = NULL;
    wait_wake(&waiters);
}

static bool is_write(const struct request *request)
{
    return request->message->type == VFS_WRITE;
}

static bool uses_position(const struct request *request)
{
    return !(ARGUMENTS(struct vfs_transfer, request)->options & VFS_POSITIONED);
}

static void hold(struct file *file, const struct request *request)
{
    struct process *caller = request->caller;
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

static int64_t move(struct file *file, const struct request *request, struct buffer bytes)
{
    return is_write(request) ? file->operations->write(file, request, bytes)
                             : file->operations->read(file, request, bytes);
}

static int64_t move_piece(struct file *file, const struct request *request, uint32_t done,
                          uint32_t size)
{
    struct message message = *request->message;
    struct request piece = {
        .caller = request->caller, .message = &message, .reply = request->reply};
    if (!uses_position(request)) {
        PAYLOAD_AS(struct vfs_transfer, &message.payload)->position += done;
    }
    return move(file, &piece, buffer_slice(message.buffers[0], done, size));
}

/* What was moved so far is the result, unless that would hide the caller's bad buffer from it. */
static int64_t fail(struct file *file, const struct request *request, int64_t error)
{
    const struct wait *wait = &request->caller->wait;
    if (wait->written > 0 && error != -EFAULT) {
        *request->reply = (struct payload){.words = {0}};
        return wait->written;
    }
    if (file->position_holder == request->caller) {
        file->position = wait->first_position;
    }
    return error;
}

int64_t long_transfer_continue(struct file *file, const struct request *request)
{
    struct wait *wait = &request->caller->wait;
    struct buffer bytes = request->message->buffers[0];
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
    int64_t count = move_piece(file, request, wait->written, size);
    if (count < 0) {
        return count == REPLY_LATER || count == FS_BUSY ? count : fail(file, request, count);
    }
    wait->written += (uint32_t)count;
    return count < size || wait->written == bytes.size ? wait->written
                                                       : wait_for_slice(request->caller);
}
