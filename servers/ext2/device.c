/*
 * Block requests can be repeated, so a driver that dies in the middle of one costs only time. The
 * kernel holds the repeated call until the driver's next instance is up.
 */
#include "servers/ext2/device.h"

#include <errno.h>
#include <riffle/component.h>
#include <stdbool.h>
#include <string.h>

#define ATTEMPT_LIMIT 16

static uint8_t *cluster;
static uint64_t cluster_offset;
static size_t cluster_size;
static bool needs_flush;

static struct block_request at(uint64_t offset)
{
    return (struct block_request){.disk = BLOCK_DISK_ROOT, .offset = offset};
}

static int call_driver(struct message *message)
{
    const struct block_request place = *PAYLOAD_AS(struct block_request, &message->payload);
    int64_t result = -ESRCH;
    for (int attempt = 0; attempt < ATTEMPT_LIMIT; attempt++) {
        *PAYLOAD_AS(struct block_request, &message->payload) = place;
        result = ipc_call(ENDPOINT_VIRTIO_BLK, message);
        if (result != -EOWNERDEAD && result != -ESRCH) {
            break;
        }
    }
    if (result < 0) {
        component_log("the root disk failed request %u at byte %lu: error %d", message->type,
                      place.offset, (int)-result);
        return -EIO;
    }
    return 0;
}

int device_open(struct block_info *info)
{
    if (!cluster) {
        cluster = component_bulk(CLUSTER_BYTES);
    }
    if (!cluster) {
        return -ENOMEM;
    }
    cluster_size = 0;
    union block_info_call call = block_info_call(at(0));
    int error = call_driver(&call.message);
    *info = call.reply;
    return error;
}

int device_read(uint64_t offset, void *to, size_t size)
{
    return call_driver(MESSAGE_OF(block_read_call(at(offset), buffer_out(to, size))));
}

int device_write(uint64_t offset, const void *from, size_t size)
{
    if (offset != cluster_offset + cluster_size || cluster_size + size > CLUSTER_BYTES) {
        int error = device_submit();
        if (error) {
            return error;
        }
        cluster_offset = offset;
    }
    memcpy(cluster + cluster_size, from, size);
    cluster_size += size;
    return 0;
}

int device_submit(void)
{
    if (cluster_size == 0) {
        return 0;
    }
    union block_write_call call =
        block_write_call(at(cluster_offset), buffer_in(cluster, cluster_size));
    cluster_size = 0;
    needs_flush = true;
    return call_driver(&call.message);
}

int device_flush(void)
{
    int error = device_submit();
    if (!error && needs_flush) {
        error = call_driver(MESSAGE_OF(block_flush_call(at(0))));
        needs_flush = error != 0;
    }
    return error;
}
