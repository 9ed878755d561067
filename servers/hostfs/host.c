/*
 * The questions of 9P2000.L. This is also where the guest's view is made: the files of the host's
 * user are root's, all others are nobody's, and no set-ID bit passes in either direction.
 */
#include "host.h"

#include "interfaces/protocols/transport.h"
#include "wire.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define DIALECT       "9P2000.L"
#define NONE          UINT32_MAX /* in place of a handle, a user or a group */
#define NOBODY        65534
#define PASSING_BITS  (S_ISVTX | S_IRWXU | S_IRWXG | S_IRWXO)
#define NS_PER_SECOND 1000000000
#define LATEST_SECOND (INT64_MAX / NS_PER_SECOND - 1)
#define DECIMAL       10

#define BASIC_ATTRIBUTES    0x7ff
#define REMOVE_DIRECTORY    0x200
#define LONGEST_ENTRY_BYTES (24 + FS_NAME_MAX)

enum open_flag {
    OPEN_READ = 0,
    OPEN_WRITE = 1,
    OPEN_READ_WRITE = 2,
    OPEN_EXCLUSIVE = 0200, /* also keeps QEMU from closing the file, to reopen it later by path */
    OPEN_APPEND = 02000,
};

enum setting {
    SET_MODE = 1 << 0,
    SET_SIZE = 1 << 3,
    SET_ACCESS_TIME = 1 << 4,
    SET_MODIFY_TIME = 1 << 5,
    SET_CHANGE_TIME = 1 << 6,
    SET_GIVEN_ACCESS_TIME = 1 << 7,
    SET_GIVEN_MODIFY_TIME = 1 << 8,
};

struct host_events host_events;

static handle_t next_handle = NO_HANDLE + 1;

static void begin(enum wire_type type, handle_t handle)
{
    wire_begin(type);
    wire_put_32((uint32_t)handle);
}

static void put_name(const struct name *name)
{
    wire_put_text(name->text, name->length);
}

static int exchange(struct share *share)
{
    int error = wire_exchange(share->number);
    if (error == -ENOTCONN || error == -EOWNERDEAD || error == -ESRCH) {
        share->is_connected = false;
        host_events.lost_connection = true;
    }
    return error;
}

/* For a question that must not be asked twice. */
static int exchange_change(struct share *share)
{
    int error = exchange(share);
    host_events.may_have_changed |= error == 0 || error == -EOWNERDEAD;
    /* QEMU touches no device node, and a stock one no FIFO or socket either. */
    return error == -ENXIO ? -EPERM : error;
}

static uint32_t take_number(const char **text)
{
    uint32_t number = 0;
    for (*text += **text == ':'; **text >= '0' && **text <= '9'; ++*text) {
        number = (number * DECIMAL) + (uint32_t)(**text - '0');
    }
    return number;
}

/* A tag is like rw:1000:1000. */
static int read_tag(struct share *share)
{
    union transport_connect_call call =
        transport_connect_call((struct transport_device){share->number});
    int error = (int)ipc_call(ENDPOINT_VIRTIO_9P, &call.message);
    if (error) {
        return error == -ENODEV ? error : -EIO;
    }
    call.reply.text[TRANSPORT_TAG_SIZE - 1] = '\0';
    const char *rest = &call.reply.text[strlen("rw")];
    share->is_writable = memcmp(call.reply.text, "rw", strlen("rw")) == 0;
    share->user = take_number(&rest);
    share->group = take_number(&rest);
    return 0;
}

/* This makes the host forget all handles, such as those of a hostfs that crashed. */
static int agree_on_version(struct share *share)
{
    wire_begin(WIRE_VERSION);
    wire_put_32(TRANSPORT_MESSAGE_BYTES);
    wire_put_text(DIALECT, strlen(DIALECT));
    int error = exchange(share);
    if (error) {
        return error;
    }
    bool fits = wire_take_32() == TRANSPORT_MESSAGE_BYTES && wire_take_16() == strlen(DIALECT);
    const uint8_t *dialect = wire_take_bytes(strlen(DIALECT));
    return fits && dialect && memcmp(dialect, DIALECT, strlen(DIALECT)) == 0 ? 0 : -EIO;
}

int host_connect(struct share *share)
{
    int error = read_tag(share);
    if (error || !wire_start()) {
        return error ? error : -ENOMEM;
    }
    error = agree_on_version(share);
    if (error) {
        return error;
    }
    share->top = next_handle++;
    begin(WIRE_ATTACH, share->top);
    wire_put_32(NONE);    /* no authentication */
    wire_put_text("", 0); /* no user's name */
    wire_put_text("", 0); /* the only tree */
    wire_put_32(NONE);    /* no user's number, so that new files stay the emulator's */
    error = exchange(share);
    share->is_connected = !error;
    return error;
}

int host_walk(struct share *share, handle_t from, const struct name *name, handle_t *handle)
{
    begin(WIRE_WALK, from);
    wire_put_32((uint32_t)next_handle);
    wire_put_16(name ? 1 : 0);
    if (name) {
        put_name(name);
    }
    int error = exchange(share);
    *handle = error ? NO_HANDLE : next_handle++;
    return error;
}

void host_close(struct share *share, handle_t handle)
{
    if (host_knows(share, handle)) {
        begin(WIRE_CLOSE, handle);
        exchange(share);
    }
}

static int64_t take_time(void)
{
    int64_t seconds = (int64_t)wire_take_64();
    int64_t nanoseconds = (int64_t)(wire_take_64() % NS_PER_SECOND);
    return (MAX(-LATEST_SECOND, MIN(seconds, LATEST_SECOND)) * NS_PER_SECOND) + nanoseconds;
}

static uint64_t take_at_most(uint64_t most)
{
    uint64_t value = wire_take_64();
    return MIN(value, most);
}

int host_status(struct share *share, handle_t handle, struct status *status)
{
    begin(WIRE_GET_ATTRIBUTES, handle);
    wire_put_64(BASIC_ATTRIBUTES);
    int error = exchange(share);
    if (error) {
        return error;
    }
    struct fs_attributes *file = &status->attributes;
    *file = (struct fs_attributes){.properties = share->is_writable ? 0 : FS_READ_ONLY};
    wire_take_64(); /* which are valid */
    status->identity = wire_take_identity();
    file->mode = (uint16_t)(wire_take_32() & (S_IFMT | PASSING_BITS));
    file->user = wire_take_32() == share->user ? 0 : NOBODY;
    file->group = wire_take_32() == share->group ? 0 : NOBODY;
    file->links = (uint16_t)take_at_most(UINT16_MAX);
    wire_take_64(); /* a device's number, which means nothing here */
    file->size = take_at_most(S_ISCHR(file->mode) || S_ISBLK(file->mode) ? 0 : INT64_MAX);
    wire_take_64(); /* the block size */
    file->sectors = (uint32_t)take_at_most(UINT32_MAX);
    file->access_ns = take_time();
    file->modify_ns = take_time();
    file->change_ns = take_time();
    return wire_status();
}

static void put_time(int64_t ns)
{
    ns = ns == FS_TIME_NOW ? 0 : ns;
    int64_t seconds = (ns / NS_PER_SECOND) - (ns % NS_PER_SECOND < 0);
    wire_put_64((uint64_t)seconds);
    wire_put_64((uint64_t)(ns - (seconds * NS_PER_SECOND)));
}

static uint32_t settings_of(const struct fs_change *change)
{
    uint32_t settings = (change->fields & FS_FIELD_MODE ? SET_MODE : 0) |
                        (change->fields & FS_FIELD_SIZE ? SET_SIZE : 0);
    if (change->fields & FS_FIELD_ACCESS_TIME) {
        settings |=
            SET_ACCESS_TIME | (change->access_ns == FS_TIME_NOW ? 0 : SET_GIVEN_ACCESS_TIME);
    }
    if (change->fields & FS_FIELD_MODIFY_TIME) {
        settings |=
            SET_MODIFY_TIME | (change->modify_ns == FS_TIME_NOW ? 0 : SET_GIVEN_MODIFY_TIME);
    }
    return settings ? settings : SET_CHANGE_TIME;
}

int host_change(struct share *share, handle_t path, const struct fs_change *change)
{
    begin(WIRE_SET_ATTRIBUTES, path);
    wire_put_32(settings_of(change));
    wire_put_32(change->mode & PASSING_BITS);
    wire_put_32(NONE);
    wire_put_32(NONE);
    wire_put_64(change->size);
    put_time(change->access_ns);
    put_time(change->modify_ns);
    return exchange_change(share);
}

int host_statistics(struct share *share, struct fs_statistics *statistics)
{
    begin(WIRE_STATISTICS, share->top);
    int error = exchange(share);
    if (error) {
        return error;
    }
    wire_take_32(); /* the type */
    statistics->block_size = wire_take_32();
    statistics->blocks = wire_take_64();
    statistics->free_blocks = wire_take_64();
    statistics->available_blocks = wire_take_64();
    statistics->inodes = wire_take_64();
    statistics->free_inodes = wire_take_64();
    wire_take_64(); /* the file system's number */
    uint32_t name_max = wire_take_32();
    statistics->name_max = MIN(name_max, FS_NAME_MAX);
    return wire_status();
}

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
    begin(WIRE_OPEN, *handle);
    wire_put_32(open_flags(uses) | OPEN_EXCLUSIVE);
    return close_if_failed(share, handle, exchange(share));
}

int host_create(struct share *share, handle_t directory, const struct name *name, uint32_t mode,
                handle_t *handle)
{
    int error = host_walk(share, directory, NULL, handle);
    if (error) {
        return error;
    }
    begin(WIRE_CREATE, *handle);
    put_name(name);
    wire_put_32(OPEN_READ_WRITE | OPEN_EXCLUSIVE);
    wire_put_32(mode & PASSING_BITS);
    wire_put_32(NONE);
    return close_if_failed(share, handle, exchange_change(share));
}

int host_make(struct share *share, handle_t directory, const struct name *name, uint32_t mode,
              struct buffer target)
{
    int error = 0;
    if (S_ISDIR(mode)) {
        begin(WIRE_MAKE_DIRECTORY, directory);
        put_name(name);
        wire_put_32(mode & PASSING_BITS);
    } else if (S_ISFIFO(mode) || S_ISSOCK(mode)) {
        begin(WIRE_MAKE_NODE, directory);
        put_name(name);
        wire_put_32(mode & (S_IFMT | PASSING_BITS));
        wire_put_64(0); /* a device's two numbers */
    } else if (S_ISLNK(mode) && target.size <= UINT16_MAX) {
        begin(WIRE_MAKE_SYMLINK, directory);
        put_name(name);
        wire_put_16((uint16_t)target.size);
        error = buffer_read(target, 0, wire_reserve(target.size), target.size);
    } else {
        return -EPERM;
    }
    wire_put_32(NONE); /* the group */
    return error ? error : exchange_change(share);
}

int host_link(struct share *share, handle_t directory, const struct name *name, handle_t path)
{
    begin(WIRE_LINK, directory);
    wire_put_32((uint32_t)path);
    put_name(name);
    return exchange_change(share);
}

int host_unlink(struct share *share, handle_t directory, const struct name *name, bool is_directory)
{
    begin(WIRE_UNLINK, directory);
    put_name(name);
    wire_put_32(is_directory ? REMOVE_DIRECTORY : 0);
    return exchange_change(share);
}

int host_rename(struct share *share, handle_t directory, const struct name *name,
                handle_t new_directory, const struct name *new_name)
{
    begin(WIRE_RENAME, directory);
    put_name(name);
    wire_put_32((uint32_t)new_directory);
    put_name(new_name);
    return exchange_change(share);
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
    begin(WIRE_READ_LINK, path);
    int error = exchange(share);
    return error ? error : deliver(wire_take_16(), room);
}

int64_t host_read(struct share *share, handle_t file, uint64_t offset, struct buffer room)
{
    room.size = MIN(room.size, WIRE_DATA_BYTES);
    begin(WIRE_READ, file);
    wire_put_64(offset);
    wire_put_32(room.size);
    int error = exchange(share);
    return error ? error : deliver(wire_take_32(), room);
}

int64_t host_write(struct share *share, handle_t file, uint64_t offset, struct buffer bytes)
{
    uint32_t size = MIN(bytes.size, WIRE_DATA_BYTES);
    begin(WIRE_WRITE, file);
    wire_put_64(offset);
    wire_put_32(size);
    int error = 0;
    if (bytes.access) {
        error = buffer_read(bytes, 0, wire_reserve(size), size);
    } else {
        memset(wire_reserve(size), 0, size);
    }
    error = error ? error : exchange_change(share);
    if (error) {
        return error;
    }
    uint32_t count = wire_take_32();
    return count == 0 || count > size ? -EIO : (int64_t)count;
}

int host_sync(struct share *share, handle_t file)
{
    begin(WIRE_SYNC, file);
    wire_put_32(0); /* the attributes too */
    return exchange(share);
}

int host_list(struct share *share, handle_t directory, uint64_t position, uint32_t size)
{
    begin(WIRE_READ_DIRECTORY, directory);
    wire_put_64(position);
    wire_put_32(MAX(LONGEST_ENTRY_BYTES, MIN(size, WIRE_DATA_BYTES)));
    int error = exchange(share);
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
