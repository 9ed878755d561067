/*
 * The questions about attributes. This is where the guest's view is made: the files of the host's
 * user are root's, all others are nobody's, and no set-ID bit passes in either direction.
 */
#include "ask.h"

#include <sys/param.h>

#define NOBODY           65534
#define NS_PER_SECOND    1000000000
#define LATEST_SECOND    (INT64_MAX / NS_PER_SECOND - 1)
#define BASIC_ATTRIBUTES 0x7ff

enum setting {
    SET_MODE = 1 << 0,
    SET_SIZE = 1 << 3,
    SET_ACCESS_TIME = 1 << 4,
    SET_MODIFY_TIME = 1 << 5,
    SET_CHANGE_TIME = 1 << 6,
    SET_GIVEN_ACCESS_TIME = 1 << 7,
    SET_GIVEN_MODIFY_TIME = 1 << 8,
};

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
    ask_begin(WIRE_GET_ATTRIBUTES, handle);
    wire_put_64(BASIC_ATTRIBUTES);
    int error = ask_host(share);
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
    ask_begin(WIRE_SET_ATTRIBUTES, path);
    wire_put_32(settings_of(change));
    wire_put_32(change->mode & PASSING_BITS);
    wire_put_32(WIRE_NONE);
    wire_put_32(WIRE_NONE);
    wire_put_64(change->size);
    put_time(change->access_ns);
    put_time(change->modify_ns);
    return ask_for_change(share);
}

int host_statistics(struct share *share, struct fs_statistics *statistics)
{
    ask_begin(WIRE_STATISTICS, share->top);
    int error = ask_host(share);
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
