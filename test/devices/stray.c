/* A driver of the machine's second entropy device, which aims it wherever it is told to. */
#include "test/devices/stray.h"
#include "drivers/virtio/virtio.h"

#include <errno.h>
#include <riffle/component.h>

#define DESCRIPTOR_INDIRECT 4

struct RIFFLE_PINNED stray_memory {
    struct virtio_ring ring;
    uint32_t word;
};

static struct virtio_device device;
static struct virtio_queue queue;
static struct stray_memory *memory;
static endpoint_t waiter;

static void start(void)
{
    struct virtio_memory region;
    memory = virtio_allocate(&region, sizeof *memory);
    if (!memory || virtio_open(&device, VIRTIO_ENTROPY, 1, 0) != 0 ||
        virtio_queue_open(&queue, &device, 0, &region, &memory->ring) != 0) {
        component_abort("cannot set the device up");
    }
    virtio_start(&device);
}

static int64_t call(const struct message *request, struct payload *)
{
    uint64_t address = request->payload.words[0];
    if (request->type == STRAY_MAP) {
        return component_map_device(address, PAGE_BYTES) ? 0 : -EPERM;
    }
    if (request->type == STRAY_CLAIM) {
        struct virtio_device other;
        return virtio_open(&other, VIRTIO_ENTROPY, 0, 0);
    }
    struct virtio_part part = {
        .start = &memory->word, .size = sizeof memory->word, .device_writes = true};
    memory->word = 0;
    virtio_queue_add(&queue, 0, &part, 1);
    struct virtio_descriptor *descriptor = &memory->ring.descriptors[0];
    if (request->type == STRAY_AIM) {
        descriptor->address = address;
    } else if (request->type == STRAY_READ) {
        *descriptor = (struct virtio_descriptor){
            .address = address, .size = sizeof *descriptor, .flags = DESCRIPTOR_INDIRECT};
    }
    virtio_queue_announce(&queue);
    waiter = request->sender;
    return REPLY_LATER;
}

static void interrupt(uint32_t)
{
    struct virtio_used used;
    virtio_acknowledge(&device);
    if (virtio_queue_collect(&queue, &used)) {
        ipc_reply(waiter, memory->word, NULL);
    }
    kernel_irq_enable(device.line);
}

const struct component component = {.start = start, .call = call, .interrupt = interrupt};
