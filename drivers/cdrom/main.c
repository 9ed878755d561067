/*
 * The disks of the live CD, in virtio-blk's place. Each is a file on the CD, which comes into
 * memory a piece at a time, when that piece is first used. Writes go to memory, and end with the
 * machine.
 */
#include "drivers/cdrom/cdrom.h"
#include "interfaces/protocols/block.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

#define PIECE_BYTES ((uint64_t)CD_READ_SECTORS * CD_SECTOR_BYTES)

struct disk {
    struct cd_file file;
    uint8_t *contents;
    bool *is_loaded; /* for each piece */
};

static const char *const file_names[BLOCK_DISKS] = {
    [BLOCK_DISK_SYSTEM] = "system.img;1",
    [BLOCK_DISK_ROOT] = "root.img;1",
};

static struct disk disks[BLOCK_DISKS];

static bool find_disc(void)
{
    for (unsigned drive = 0; drive < ATAPI_DRIVES; drive++) {
        bool has_all = atapi_select(drive);
        for (unsigned index = 0; has_all && index < BLOCK_DISKS; index++) {
            has_all = iso9660_find(file_names[index], &disks[index].file);
        }
        if (has_all) {
            return true;
        }
    }
    return false;
}

/* rm is waiting for this driver, and would panic before it logged the reason. */
static _Noreturn void give_up(const char *reason)
{
    component_log("%s", reason);
    component_abort("%s", reason);
}

static void start(void)
{
    int error = atapi_open();
    if (error != 0) {
        give_up(error == -ENOMEM ? "there must be at most 3 GiB of memory"
                                 : "no PIIX3 IDE controller");
    }
    if (!find_disc()) {
        give_up("no drive holds the live CD");
    }
    for (unsigned index = 0; index < BLOCK_DISKS; index++) {
        struct disk *disk = &disks[index];
        disk->contents = component_bulk(disk->file.size);
        disk->is_loaded = component_bulk(disk->file.size / PIECE_BYTES + 1);
        if (disk->contents == NULL || disk->is_loaded == NULL) {
            give_up("an image on the CD is empty, or too large");
        }
    }
}

static bool load(struct disk *disk, uint64_t offset, uint32_t size)
{
    for (uint64_t piece = offset / PIECE_BYTES; piece * PIECE_BYTES < offset + size; piece++) {
        if (disk->is_loaded[piece]) {
            continue;
        }
        uint64_t left = disk->file.size - piece * PIECE_BYTES;
        uint32_t bytes = (uint32_t)(left < PIECE_BYTES ? left : PIECE_BYTES);
        const uint8_t *data = atapi_read(disk->file.sector + (uint32_t)piece * CD_READ_SECTORS,
                                         (bytes + CD_SECTOR_BYTES - 1) / CD_SECTOR_BYTES);
        if (data == NULL) {
            return false;
        }
        memcpy(disk->contents + piece * PIECE_BYTES, data, bytes);
        disk->is_loaded[piece] = true;
    }
    return true;
}

static int64_t transfer(struct disk *disk, const struct message *request)
{
    struct buffer buffer = request->buffers[0];
    uint64_t offset = PAYLOAD_AS(const struct block_request, &request->payload)->offset;
    if (offset > disk->file.size || buffer.size > disk->file.size - offset) {
        return -EINVAL;
    }
    if (!load(disk, offset, buffer.size)) {
        return -EIO;
    }
    uint8_t *bytes = disk->contents + offset;
    return request->type == BLOCK_READ ? buffer_write(buffer, 0, bytes, buffer.size)
                                       : buffer_read(buffer, 0, bytes, buffer.size);
}

static int64_t call(const struct message *request, struct payload *reply)
{
    uint32_t index = PAYLOAD_AS(const struct block_request, &request->payload)->disk;
    if (index >= BLOCK_DISKS) {
        return -ENODEV;
    }
    bool is_system = index == BLOCK_DISK_SYSTEM;
    if (request->sender != (is_system ? ENDPOINT_RM : ENDPOINT_EXT2)) {
        return -EPERM;
    }
    struct disk *disk = &disks[index];
    switch (request->type) {
    case BLOCK_INFO:
        *PAYLOAD_AS(struct block_info, reply) =
            (struct block_info){.bytes = disk->file.size, .is_read_only = is_system};
        return 0;
    case BLOCK_READ:
        return transfer(disk, request);
    case BLOCK_WRITE:
        return is_system ? -EROFS : transfer(disk, request);
    case BLOCK_FLUSH:
        return 0;
    default:
        return -ENOSYS;
    }
}

const struct component component = {.start = start, .call = call};
