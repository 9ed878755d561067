/*
 * The disks. Each has one owner, who waits for its reply, so each has at most one request: a record
 * that the interrupt handler takes a piece further, and finally answers. The device transfers only
 * to and from the driver's own DMA memory.
 */
#include "drivers/virtio/virtio.h"
#include "interfaces/protocols/block.h"

#include <errno.h>
#include <riffle/component.h>

#define PIECE_BYTES (256U << 10)

#define FEATURE_READ_ONLY (1U << 5)
#define FEATURE_FLUSH     (1U << 9) /* without it, the device has no write cache */

enum command {
    COMMAND_READ = 0,
    COMMAND_WRITE = 1,
    COMMAND_FLUSH = 4,
};

enum status {
    STATUS_OK = 0,
    STATUS_UNSET = 0xff,
};

struct RIFFLE_PINNED command_header {
    uint32_t command;
    uint32_t reserved;
    uint64_t sector;
};

struct RIFFLE_PINNED disk_memory {
    uint8_t data[PIECE_BYTES];
    struct virtio_ring ring;
    struct command_header header;
    uint8_t status;
};

struct transfer {
    endpoint_t caller; /* ENDPOINT_NONE: the disk is idle */
    enum command command;
    struct buffer buffer;
    uint64_t offset;
    uint32_t size;
    uint32_t done;
};

struct disk {
    struct virtio_device device;
    struct virtio_queue queue;
    struct disk_memory *memory; /* NULL: there is no such disk */
    uint64_t bytes;
    endpoint_t owner;
    bool is_read_only;
    struct transfer transfer;
};

DECLARE_HANDLERS(BLOCK, struct disk *);
DEFINE_DISPATCH(BLOCK, block);

static struct disk disks[BLOCK_DISKS];

static int open_disk(struct disk *disk, unsigned index)
{
    int error = virtio_open(&disk->device, VIRTIO_BLOCK, index, FEATURE_READ_ONLY | FEATURE_FLUSH);
    if (error) {
        return error;
    }
    const volatile uint32_t *capacity = disk->device.specific;
    if (!capacity) {
        return -EIO;
    }
    struct virtio_memory region;
    struct disk_memory *memory = virtio_allocate(&region, sizeof *memory);
    if (!memory) {
        return -ENOMEM;
    }
    error = virtio_queue_open(&disk->queue, &disk->device, 0, &region, &memory->ring);
    if (error) {
        return error;
    }
    disk->bytes = (capacity[0] | (uint64_t)capacity[1] << 32) * BLOCK_SECTOR_BYTES;
    disk->memory = memory;
    disk->owner = block_owner(index);
    disk->is_read_only = index != BLOCK_DISK_ROOT || (disk->device.features & FEATURE_READ_ONLY);
    virtio_start(&disk->device);
    return 0;
}

static void start(void)
{
    for (unsigned index = 0; index < BLOCK_DISKS; index++) {
        int error = open_disk(&disks[index], index);
        if (error == -ENODEV) {
            component_log("disk %u is absent", index);
        } else if (error) {
            component_abort("cannot set disk %u up: error %d", index, -error);
        }
    }
}

static uint32_t piece_size(const struct transfer *transfer)
{
    uint32_t left = transfer->size - transfer->done;
    return left < PIECE_BYTES ? left : PIECE_BYTES;
}

/* Returns REPLY_LATER or an error. */
static int64_t begin_piece(struct disk *disk)
{
    const struct transfer *transfer = &disk->transfer;
    struct disk_memory *memory = disk->memory;
    uint32_t size = piece_size(transfer);
    if (transfer->command == COMMAND_WRITE) {
        int error = buffer_read(transfer->buffer, transfer->done, memory->data, size);
        if (error) {
            return error;
        }
    }
    memory->header = (struct command_header){
        .command = transfer->command,
        .sector = (transfer->offset + transfer->done) / BLOCK_SECTOR_BYTES,
    };
    memory->status = STATUS_UNSET;

    struct virtio_part parts[3] = {{.start = &memory->header, .size = sizeof memory->header}};
    unsigned count = 1;
    if (size != 0) {
        parts[count++] = (struct virtio_part){.start = memory->data,
                                              .size = size,
                                              .device_writes = transfer->command == COMMAND_READ};
    }
    parts[count++] =
        (struct virtio_part){.start = &memory->status, .size = 1, .device_writes = true};
    virtio_queue_submit(&disk->queue, 0, parts, count);
    return REPLY_LATER;
}

/* Returns the request's result, or REPLY_LATER if another piece is under way. */
static int64_t end_piece(struct disk *disk)
{
    struct transfer *transfer = &disk->transfer;
    uint32_t size = piece_size(transfer);
    if (disk->memory->status != STATUS_OK) {
        return -EIO;
    }
    if (transfer->command == COMMAND_READ) {
        int error = buffer_write(transfer->buffer, transfer->done, disk->memory->data, size);
        if (error) {
            return error;
        }
    }
    transfer->done += size;
    return transfer->done == transfer->size ? 0 : begin_piece(disk);
}

static int64_t begin_transfer(struct disk *disk, const struct transfer *transfer)
{
    if (disk->transfer.caller != ENDPOINT_NONE) {
        return -EBUSY;
    }
    disk->transfer = *transfer;
    int64_t result = begin_piece(disk);
    if (result != REPLY_LATER) {
        disk->transfer.caller = ENDPOINT_NONE;
    }
    return result;
}

static int64_t move_data(struct disk *disk, enum command command, uint64_t offset,
                         struct buffer sectors)
{
    struct transfer transfer = {
        .caller = disk->owner,
        .command = command,
        .buffer = sectors,
        .offset = offset,
        .size = sectors.size,
    };
    if (transfer.offset % BLOCK_SECTOR_BYTES != 0 || transfer.size % BLOCK_SECTOR_BYTES != 0 ||
        transfer.offset > disk->bytes || transfer.size > disk->bytes - transfer.offset) {
        return -EINVAL;
    }
    return transfer.size == 0 ? 0 : begin_transfer(disk, &transfer);
}

int64_t serve_block_info(struct disk *disk, const struct block_request *, struct block_info *info)
{
    *info = (struct block_info){.bytes = disk->bytes, .is_read_only = disk->is_read_only};
    return 0;
}

int64_t serve_block_read(struct disk *disk, const struct block_request *place,
                         struct buffer sectors)
{
    return move_data(disk, COMMAND_READ, place->offset, sectors);
}

int64_t serve_block_write(struct disk *disk, const struct block_request *place,
                          struct buffer sectors)
{
    return disk->is_read_only ? -EROFS : move_data(disk, COMMAND_WRITE, place->offset, sectors);
}

int64_t serve_block_flush(struct disk *disk, const struct block_request *)
{
    struct transfer flush = {.caller = disk->owner, .command = COMMAND_FLUSH};
    return (disk->device.features & FEATURE_FLUSH) ? begin_transfer(disk, &flush) : 0;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    uint32_t index = PAYLOAD_AS(const struct block_request, &request->payload)->disk;
    if (index >= BLOCK_DISKS || !disks[index].memory) {
        return -ENODEV;
    }
    return request->sender == block_owner(index) ? block_dispatch(&disks[index], request, reply)
                                                 : -EPERM;
}

static void serve_interrupt(struct disk *disk)
{
    virtio_acknowledge(&disk->device);
    struct virtio_used used;
    while (virtio_queue_collect(&disk->queue, &used)) {
        int64_t result = end_piece(disk);
        if (result != REPLY_LATER) {
            ipc_reply(disk->transfer.caller, result, NULL);
            disk->transfer.caller = ENDPOINT_NONE;
        }
    }
}

static void interrupt(uint32_t lines)
{
    for (unsigned index = 0; index < BLOCK_DISKS; index++) {
        if (disks[index].memory && (lines & 1U << disks[index].device.line)) {
            serve_interrupt(&disks[index]);
        }
    }
    /* Only now, because the disks may share a line. */
    for (; lines != 0; lines &= lines - 1) {
        kernel_irq_enable((unsigned)__builtin_ctz(lines));
    }
}

const struct component component = {.start = start, .call = call, .interrupt = interrupt};
