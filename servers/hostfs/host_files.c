/* The questions about names and contents. */
#include "ask.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#define REMOVE_DIRECTORY    0x200
#define LONGEST_ENTRY_BYTES (24 + FS_NAME_MAX)

enum open_flag {
    OPEN_READ = 0,
    OPEN_WRITE = 1,
    OPEN_READ_WRITE = 2,
    OPEN_EXCLUSIVE = 0200, /* also keeps QEMU from closing the file, to reopen it later by path */
    OPEN_APPEND = 02000,
};

static int close_if_failed(struct share *share, handle_t *handle, int error)
{
    if (error) {
        host_close(share, *handle);
        *handle = NO_HANDLE;
    }
    return error;
}

static uint32_t open_flags(uint32_t uses)
{
    if (uses & SHARE_FOR_APPENDING) {
        return OPEN_WRITE | OPEN_APPEND;
    }
    if (uses & SHARE_FOR_WRITING) {
        return uses & SHARE_FOR_READING ? OPEN_READ_WRITE : OPEN_WRITE;
    }
    return OPEN_READ;
}

int host_open(struct share *share, handle_t path, uint32_t uses, handle_t *handle)
{
    int error = host_walk(share, path, NULL, handle);
    if (error) {
        return error;
    }
    ask_begin(WIRE_OPEN, *handle);
    wire_put_32(open_flags(uses) | OPEN_EXCLUSIVE);
    return close_if_failed(share, handle, ask_host(share));
}

int host_create(struct share *share, handle_t directory, const struct name *name, uint32_t mode,
                handle_t *handle)
{
    int error = host_walk(share, directory, NULL, handle);
    if (error) {
        return error;
    }
    ask_begin(WIRE_CREATE, *handle);
    ask_put_name(name);
    wire_put_32(OPEN_READ_WRITE | OPEN_EXCLUSIVE);
    wire_put_32(mode & PASSING_BITS);
    wire_put_32(WIRE_NONE);
    return close_if_failed(share, handle, ask_for_change(share));
}

int host_make(struct share *share, handle_t directory, const struct name *name, uint32_t mode,
              struct buffer target)
{
    int error = 0;
    if (S_ISDIR(mode)) {
        ask_begin(WIRE_MAKE_DIRECTORY, directory);
        ask_put_name(name);
        wire_put_32(mode & PASSING_BITS);
    } else if (S_ISFIFO(mode) || S_ISSOCK(mode)) {
        ask_begin(WIRE_MAKE_NODE, directory);
        ask_put_name(name);
        wire_put_32(mode & (S_IFMT | PASSING_BITS));
        wire_put_64(0); /* a device's two numbers */
    } else if (S_ISLNK(mode) && target.size <= UINT16_MAX) {
        ask_begin(WIRE_MAKE_SYMLINK, directory);
        ask_put_name(name);
        wire_put_16((uint16_t)target.size);
        error = buffer_read(target, 0, wire_reserve(target.size), target.size);
    } else {
        return -EPERM;
    }
    wire_put_32(WIRE_NONE); /* the group */
    return error ? error : ask_for_change(share);
}

int host_link(struct share *share, handle_t directory, const struct name *name, handle_t path)
{
    ask_begin(WIRE_LINK, directory);
    wire_put_32((uint32_t)path);
    ask_put_name(name);
    return ask_for_change(share);
}

int host_unlink(struct share *share, handle_t directory, const struct name *name, bool is_directory)
{
    ask_begin(WIRE_UNLINK, directory);
    ask_put_name(name);
    wire_put_32(is_directory ? REMOVE_DIRECTORY : 0);
    return ask_for_change(share);
}

int host_rename(struct share *share, handle_t directory, const struct name *name,
                handle_t new_directory, const struct name *new_name)
{
    ask_begin(WIRE_RENAME, directory);
    ask_put_name(name);
    wire_put_32((uint32_t)new_directory);
    ask_put_name(new_name);
    return ask_for_change(share);
}

/* Copies as many of the answer's next `size` bytes as fit. */
static int64_t deliver(uint32_t size, struct buffer room)
{
    const uint8_t *bytes = wire_take_bytes(size);
    size = MIN(size, room.size);
    int error = wire_status() ? -EIO : buffer_write(room, 0, bytes, size);
    return error ? error : (int64_t)size;
}

int64_t host_read_link(struct share *share, handle_t path, struct buffer room)
{
    ask_begin(WIRE_READ_LINK, path);
    int error = ask_host(share);
    return error ? error : deliver(wire_take_16(), room);
}

int64_t host_read(struct share *share, handle_t file, uint64_t offset, struct buffer room)
{
    room.size = MIN(room.size, WIRE_DATA_BYTES);
    ask_begin(WIRE_READ, file);
    wire_put_64(offset);
    wire_put_32(room.size);
    int error = ask_host(share);
    return error ? error : deliver(wire_take_32(), room);
}

int64_t host_write(struct share *share, handle_t file, uint64_t offset, struct buffer bytes)
{
    uint32_t size = MIN(bytes.size, WIRE_DATA_BYTES);
    ask_begin(WIRE_WRITE, file);
    wire_put_64(offset);
    wire_put_32(size);
    int error = 0;
    if (bytes.access) {
        error = buffer_read(bytes, 0, wire_reserve(size), size);
    } else {
        memset(wire_reserve(size), 0, size);
    }
    error = error ? error : ask_for_change(share);
    if (error) {
        return error;
    }
    uint32_t count = wire_take_32();
    return count == 0 || count > size ? -EIO : (int64_t)count;
}

int host_sync(struct share *share, handle_t file)
{
    ask_begin(WIRE_SYNC, file);
    wire_put_32(0); /* the attributes too */
    return ask_host(share);
}

int host_list(struct share *share, handle_t directory, uint64_t position, uint32_t size)
{
    ask_begin(WIRE_READ_DIRECTORY, directory);
    wire_put_64(position);
    wire_put_32(MAX(LONGEST_ENTRY_BYTES, MIN(size, WIRE_DATA_BYTES)));
    int error = ask_host(share);
    if (error) {
        return error;
    }
    size = wire_take_32();
    return size == wire_left() ? wire_status() : -EIO;
}

int host_next_entry(struct host_entry *entry)
{
    if (wire_left() == 0) {
        return false;
    }
    entry->identity = wire_take_identity();
    entry->next = wire_take_64();
    entry->type = wire_take_8();
    uint32_t length = wire_take_16();
    const uint8_t *text = wire_take_bytes(length);
    if (wire_status() || length == 0 || length > FS_NAME_MAX || memchr(text, '/', length) ||
        memchr(text, '\0', length)) {
        return -EIO;
    }
    entry->name.length = length;
    memcpy(entry->name.text, text, length);
    return true;
}
