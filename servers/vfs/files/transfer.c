/*
 * Reading, writing, seeking and ioctl, for every kind of file. A file's operations never wait;
 * this is where -EAGAIN becomes a waiting record.
 */
#include "file.h"
#include "io_signal.h"
#include "long_transfer.h"
#include "servers/vfs/mappings/supply.h"
#include "servers/vfs/names/busy.h"
#include "servers/vfs/process.h"
#include "servers/vfs/streams/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

/* A driver may take bytes as fast as they come, and then no write to it ever has to wait. */
#define WRITES_A_SLICE 16

static bool is_stream(const struct file *file)
{
    return file->operations->poll != NULL;
}

static int find_file(const struct transfer *request, bool (*is_allowed)(const struct file *),
                     struct file **file)
{
    const struct vfs_transfer *arguments = request->arguments;
    bool is_positioned = arguments->options & VFS_POSITIONED;
    *file = caller_file(request->caller, arguments->descriptor);
    if (is_positioned && arguments->position < 0) {
        return -EINVAL;
    }
    if (*file && is_positioned && is_stream(*file)) {
        return -ESPIPE;
    }
    if (!*file || !is_allowed(*file)) {
        return -EBADF;
    }
    return S_ISDIR((*file)->type) ? -EISDIR : 0;
}

/* `line` is the file's for that direction, if it has one. */
static int64_t wait_if_blocking(struct caller *caller, const struct file *file,
                                struct wait_queue *line, int64_t result)
{
    if (result != -EAGAIN || (file->flags & O_NONBLOCK)) {
        return result;
    }
    return wait_on(caller, line ? line : file->waiters);
}

int64_t serve_vfs_read(struct caller *caller, const struct vfs_transfer *arguments,
                       struct buffer bytes)
{
    const struct transfer *request = &(struct transfer){.caller = caller, .arguments = arguments};
    struct file *file = NULL;
    int error = find_file(request, file_is_readable, &file);
    if (error || bytes.size == 0) {
        return error;
    }
    if (file->relay) {
        return relay_transfer(file, request, bytes);
    }
    if (!is_stream(file)) {
        return long_transfer_continue(file, request, bytes);
    }
    if (file->operations->takes_whole_request) {
        return file->operations->read(file, request, bytes);
    }
    int64_t result = supply_stream_buffer(caller, &bytes);
    result = result ? result : file->operations->read(file, request, bytes);
    return wait_if_blocking(caller, file, file->reading_line, result);
}

/*
 * Goes on until all is written. If something stops it, what was written so far is the result,
 * unless that would hide that the write ran off the end of a heap object.
 */
static int64_t write_stream(struct file *file, const struct transfer *request, struct buffer bytes)
{
    uint32_t *written = &request->caller->wait.written;
    for (int writes = 0; *written < bytes.size; writes++) {
        if (writes == WRITES_A_SLICE) {
            return wait_for_slice(request->caller);
        }
        struct buffer rest = buffer_slice(bytes, *written, bytes.size - *written);
        int64_t result = supply_stream_buffer(request->caller, &rest);
        result = result ? result : file->operations->write(file, request, rest);
        if (result == -EAGAIN) {
            io_signal_await_room(file);
        }
        if (result <= 0) {
            result = wait_if_blocking(request->caller, file, file->writing_line, result);
            return result == REPLY_LATER || result == -EFAULT || *written == 0 ? result : *written;
        }
        *written += (uint32_t)result;
    }
    return *written;
}

int64_t serve_vfs_write(struct caller *caller, const struct vfs_transfer *arguments,
                        struct vfs_written *reply, struct buffer bytes)
{
    const struct transfer *request =
        &(struct transfer){.caller = caller, .arguments = arguments, .written = reply};
    struct file *file = NULL;
    int error = find_file(request, file_is_writable, &file);
    /* No bytes still make a datagram. */
    if (error || (bytes.size == 0 && !S_ISSOCK(file->type))) {
        return error;
    }
    if (file->relay) {
        return relay_transfer(file, request, bytes);
    }
    if (!is_stream(file)) {
        busy_allow();
        return long_transfer_continue(file, request, bytes);
    }
    return bytes.size > 0 && !file->operations->takes_whole_request
               ? write_stream(file, request, bytes)
               : file->operations->write(file, request, bytes);
}

int64_t serve_vfs_seek(struct caller *caller, const struct vfs_seek *arguments)
{
    struct file *file = caller_file(caller, arguments->descriptor);
    if (file && file->relay) {
        return relay_seek(caller, file, arguments);
    }
    if (!file || is_stream(file)) {
        return file ? -ESPIPE : -EBADF;
    }
    if (S_ISCHR(file->type)) {
        return 0;
    }
    if (file->position_holder) {
        return long_transfer_await(caller);
    }
    int64_t position = file_offset(file, arguments->whence, arguments->offset);
    if (position >= 0) {
        file->position = (uint64_t)position;
    }
    return position;
}

static int set_nonblocking(struct file *file, struct buffer argument)
{
    int is_on = 0;
    int error = buffer_read(argument, 0, &is_on, sizeof is_on);
    if (!error) {
        file->flags = (file->flags & ~(uint32_t)O_NONBLOCK) | (is_on ? O_NONBLOCK : 0);
    }
    return error;
}

static int set_signalling(struct file *file, struct buffer argument)
{
    int is_on = 0;
    int error = buffer_read(argument, 0, &is_on, sizeof is_on);
    return error ? error : io_signal_switch(file, is_on);
}

int64_t serve_vfs_device_control(struct caller *caller, const struct vfs_control *arguments,
                                 struct buffer argument)
{
    struct file *file = caller_file(caller, arguments->descriptor);
    if (!file) {
        return -EBADF;
    }
    if (arguments->command == FIONBIO) {
        return set_nonblocking(file, argument);
    }
    if (arguments->command == FIOASYNC) {
        return set_signalling(file, argument);
    }
    if (!file->operations->control) {
        return -ENOTTY;
    }
    int64_t result = file->operations->control(file, caller, arguments, argument);
    return result == -EAGAIN && is_stream(file) ? wait_on(caller, file->waiters) : result;
}
