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

DECLARE_HANDLERS(BLOCK, struct disk *);
DEFINE_DISPATCH(BLOCK, block);

static const char *const file_names[BLOCK_DISKS] = {
    [BLOCK_DISK_SYSTEM] = "system.img;1",
    [BLOCK_DISK_ROOT] = "root.img;1",
    [BLOCK_DISK_RELEASE] = "release.img;1",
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
                                 : "no usable ICH9 AHCI or PIIX3 IDE controller");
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

static int reach(struct disk *disk, uint64_t offset, uint32_t size)
{
    if (offset > disk->file.size || size > disk->file.size - offset) {
        return -EINVAL;
    }
    return load(disk, offset, size) ? 0 : -EIO;
}

int64_t serve_block_info(struct disk *disk, const struct block_request *place,
                         struct block_info *info)
{
    *info = (struct block_info){.bytes = disk->file.size,
                                .is_read_only = place->disk != BLOCK_DISK_ROOT};
    return 0;
}

int64_t serve_block_read(struct disk *disk, const struct block_request *place,
                         struct buffer sectors)
{
    int error = reach(disk, place->offset, sectors.size);
    return error ? error : buffer_write(sectors, 0, disk->contents + place->offset, sectors.size);
}

int64_t serve_block_write(struct disk *disk, const struct block_request *place,
                          struct buffer sectors)
{
    int error = reach(disk, place->offset, sectors.size);
    return error ? error : buffer_read(sectors, 0, disk->contents + place->offset, sectors.size);
}

int64_t serve_block_flush(struct disk *, const struct block_request *)
{
    return 0;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    uint32_t index = PAYLOAD_AS(const struct block_request, &request->payload)->disk;
    if (index >= BLOCK_DISKS) {
        return -ENODEV;
    }
    return request->sender == block_owner(index) ? block_dispatch(&disks[index], request, reply)
                                                 : -EPERM;
}

const struct component component = {.start = start, .call = call};
