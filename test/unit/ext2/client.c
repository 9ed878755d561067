/* One function for each request of the file system protocol. */
#include "harness.h"

#define LIST_BYTES 600 /* little, so that most directories take several requests */

struct fs_attributes replied;

static int64_t send_once(enum fs_request_type type, const void *payload, size_t size,
                         struct buffer first, struct buffer second)
{
    struct message message = {.type = type, .buffers = {first, second}};
    memcpy(&message.payload, payload, size);
    int64_t result = machine_call(&message);
    memcpy(&replied, &message.payload, sizeof replied);
    return result;
}

uint64_t fs_position(void)
{
    struct fs_position position;
    memcpy(&position, &replied, sizeof position);
    return position.next;
}

static void await_notice(void)
{
    machine.has_notified = false;
    while (!machine.has_notified) {
        CHECK(machine_run_slice());
    }
}

static int64_t send(enum fs_request_type type, const void *payload, size_t size,
                    struct buffer first, struct buffer second)
{
    struct payload request = {.words = {0}};
    memcpy(&request, payload, size);
    int64_t result;
    while ((result = send_once(type, &request, sizeof request, first, second)) == FS_BUSY) {
        if (type == FS_READ_DIRECTORY) {
            PAYLOAD_AS(struct fs_transfer, &request)->offset = fs_position();
        }
        await_notice();
    }
    return result;
}

static struct buffer text(const char *string)
{
    return string ? buffer_in(string, strlen(string)) : (struct buffer){0};
}

int64_t fs_request(enum fs_request_type type, uint32_t inode)
{
    return send(type, &inode, sizeof inode, text(NULL), text(NULL));
}

int64_t fs_try(enum fs_request_type type, uint32_t inode, const char *name)
{
    return send_once(type, &inode, sizeof inode, text(name), text(NULL));
}

int64_t fs_try_resize(uint32_t inode, uint64_t size)
{
    struct fs_change change = {.inode = inode, .fields = FS_FIELD_SIZE, .size = size};
    return send_once(FS_CHANGE, &change, sizeof change, text(NULL), text(NULL));
}

void fs_boot(void)
{
    machine_boot(IMAGE);
    CHECK_EQUAL(fs_request(FS_MOUNT, 0), 0);
    CHECK_EQUAL(replied.inode, ROOT);
}

void fs_finish(void)
{
    CHECK_EQUAL(fs_request(FS_UNMOUNT, 0), 0);
    CHECK(!strstr(machine.log, "corrupt"));
    CHECK(is_consistent(IMAGE));
}

uint64_t fs_free_blocks(void)
{
    struct message message = {.type = FS_STATISTICS};
    CHECK_EQUAL(machine_call(&message), 0);
    return PAYLOAD_AS(struct fs_statistics, &message.payload)->free_blocks;
}

int64_t fs_look_up(uint32_t directory, const char *name)
{
    int64_t error = send(FS_LOOKUP, &directory, sizeof directory, text(name), text(NULL));
    return error ? error : replied.inode;
}

int64_t fs_create(struct fs_create request, const char *name, const char *target)
{
    int64_t error = send(FS_CREATE, &request, sizeof request, text(name), text(target));
    return error ? error : replied.inode;
}

int64_t fs_make(uint32_t directory, const char *name, uint32_t mode)
{
    return fs_create((struct fs_create){.directory = directory, .mode = mode | S_IRWXU}, name,
                     NULL);
}

int64_t fs_link(uint32_t directory, const char *name, uint32_t inode)
{
    struct fs_link link = {.directory = directory, .inode = inode};
    return send(FS_LINK, &link, sizeof link, text(name), text(NULL));
}

int64_t fs_remove(enum fs_request_type type, uint32_t directory, const char *name, uint32_t flags)
{
    struct fs_remove remove = {.directory = directory, .flags = flags};
    return send(type, &remove, sizeof remove, text(name), text(NULL));
}

int64_t fs_rename(uint32_t from, const char *old_name, uint32_t to, const char *new_name)
{
    struct fs_rename rename = {.old_directory = from, .new_directory = to};
    return send(FS_RENAME, &rename, sizeof rename, text(old_name), text(new_name));
}

int64_t fs_change(struct fs_change change)
{
    return send(FS_CHANGE, &change, sizeof change, text(NULL), text(NULL));
}

int64_t fs_resize(uint32_t inode, uint64_t size)
{
    int64_t result =
        fs_change((struct fs_change){.inode = inode, .fields = FS_FIELD_SIZE, .size = size});
    return result == FS_CUT_GOES_ON ? fs_request(FS_AWAIT_CUTS, 0) : result;
}

int64_t fs_transfer(enum fs_request_type type, struct fs_transfer transfer, struct buffer buffer)
{
    return send(type, &transfer, sizeof transfer, buffer, text(NULL));
}

int64_t fs_read(uint32_t inode, uint64_t offset, void *bytes, size_t size)
{
    return fs_transfer(FS_READ, (struct fs_transfer){.inode = inode, .offset = offset},
                       buffer_out(bytes, size));
}

int64_t fs_write(uint32_t inode, uint64_t offset, const void *bytes, size_t size)
{
    return fs_transfer(FS_WRITE, (struct fs_transfer){.inode = inode, .offset = offset},
                       buffer_in(bytes, size));
}

int64_t fs_list(uint32_t directory, void (*visit)(uint32_t directory, const struct fs_entry *))
{
    _Alignas(struct fs_entry) uint8_t list[LIST_BYTES];
    struct fs_transfer transfer = {.inode = directory};
    int64_t count = 0;
    int64_t size;
    while ((size = fs_transfer(FS_READ_DIRECTORY, transfer, buffer_out(list, sizeof list))) > 0) {
        transfer.offset = fs_position();
        for (int64_t offset = 0; offset < size;) {
            const struct fs_entry *entry = (const struct fs_entry *)(list + offset);
            offset += entry->size;
            if (strcmp(entry->name, ".") == 0 || strcmp(entry->name, "..") == 0) {
                continue;
            }
            count++;
            if (visit) {
                visit(directory, entry);
            }
        }
    }
    return size < 0 ? size : count;
}
