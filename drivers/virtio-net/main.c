/*
 * The network card (virtio, section 5.1), with no offloads. Descriptor N of each queue always names
 * slot N of the driver's own DMA memory. A receiving slot is the device's except while its frame is
 * copied out, so frames go on arriving while the driver moves.
 */
#include "drivers/virtio/virtio.h"
#include "interfaces/protocols/network_card.h"

#include <errno.h>
#include <riffle/component.h>

DECLARE_HANDLERS(ETHERNET, const struct message *);
DEFINE_DISPATCH(ETHERNET, ethernet);

#define FEATURE_ADDRESS (1U << 5)
#define HEADER_BYTES    12U

enum queue_number {
    QUEUE_RECEIVE,
    QUEUE_SEND,
};

struct RIFFLE_PINNED slot {
    uint8_t header[HEADER_BYTES]; /* zeros ask for nothing */
    uint8_t frame[ETHERNET_FRAME_BYTES];
};

struct RIFFLE_PINNED direction_memory {
    struct virtio_ring ring;
    struct slot slots[VIRTIO_QUEUE_SIZE];
};

struct direction {
    struct virtio_queue queue;
    struct slot *slots;
};

static struct virtio_device device;
static struct direction incoming;
static struct direction outgoing;
static bool has_card;

static uint16_t free_slots[VIRTIO_QUEUE_SIZE]; /* of `outgoing` */
static unsigned free_count;
static bool has_refused;

static int open_direction(struct direction *direction, enum queue_number number)
{
    struct virtio_memory region;
    struct direction_memory *memory = virtio_allocate(&region, sizeof *memory);
    if (!memory) {
        return -ENOMEM;
    }
    direction->slots = memory->slots;
    return virtio_queue_open(&direction->queue, &device, number, &region, &memory->ring);
}

static void offer(unsigned slot)
{
    struct virtio_part part = {
        .start = &incoming.slots[slot], .size = sizeof(struct slot), .device_writes = true};
    virtio_queue_add(&incoming.queue, slot, &part, 1);
}

static int open_card(void)
{
    int error = virtio_open(&device, VIRTIO_NETWORK, 0, FEATURE_ADDRESS);
    if (error) {
        return error;
    }
    if (!device.specific || !(device.features & FEATURE_ADDRESS)) {
        return -ENOTSUP;
    }
    error = open_direction(&incoming, QUEUE_RECEIVE);
    return error ? error : open_direction(&outgoing, QUEUE_SEND);
}

static void start(void)
{
    int error = open_card();
    if (error == -ENODEV) {
        return;
    }
    if (error) {
        component_abort("cannot set the card up: error %d", -error);
    }
    for (unsigned slot = 0; slot < VIRTIO_QUEUE_SIZE; slot++) {
        offer(slot);
        free_slots[free_count++] = (uint16_t)slot;
    }
    virtio_start(&device);
    virtio_queue_announce(&incoming.queue);
    has_card = true;
    ipc_notify(ENDPOINT_NET);
}

static void reclaim_sent(void)
{
    struct virtio_used used;
    while (free_count < VIRTIO_QUEUE_SIZE && virtio_queue_collect(&outgoing.queue, &used)) {
        free_slots[free_count++] = (uint16_t)used.first;
    }
}

static int send_frame(struct buffer frames, unsigned index, uint16_t size)
{
    unsigned slot = free_slots[free_count - 1];
    if (size > ETHERNET_FRAME_BYTES) {
        return -EMSGSIZE;
    }
    int error = buffer_read(frames, index * ETHERNET_FRAME_BYTES, outgoing.slots[slot].frame, size);
    if (error) {
        return error;
    }
    struct virtio_part part = {.start = &outgoing.slots[slot], .size = HEADER_BYTES + size};
    virtio_queue_add(&outgoing.queue, slot, &part, 1);
    free_count--;
    return 0;
}

static int64_t send_batch(const struct ethernet_batch *batch, struct buffer frames)
{
    if (batch->count > ETHERNET_BATCH_FRAMES) {
        return -EINVAL;
    }
    reclaim_sent();
    unsigned taken = 0;
    int error = 0;
    for (; taken < batch->count && free_count > 0 && !error; taken++) {
        error = send_frame(frames, taken, batch->sizes[taken]);
    }
    has_refused = taken < batch->count;
    virtio_queue_announce(&outgoing.queue);
    return error ? error : (int64_t)taken;
}

static int receive_batch(struct ethernet_batch *batch, struct buffer frames)
{
    struct virtio_used used;
    int error = 0;
    while (!error && batch->count < ETHERNET_BATCH_FRAMES &&
           virtio_queue_collect(&incoming.queue, &used)) {
        if (used.written > HEADER_BYTES && used.written <= sizeof(struct slot)) {
            uint16_t size = (uint16_t)(used.written - HEADER_BYTES);
            error = buffer_write(frames, batch->count * ETHERNET_FRAME_BYTES,
                                 incoming.slots[used.first].frame, size);
            batch->sizes[batch->count++] = size;
        }
        offer(used.first);
    }
    virtio_queue_announce(&incoming.queue);
    return error;
}

static int describe(struct ethernet_card *card)
{
    const volatile uint8_t *address = (const volatile uint8_t *)device.specific;
    for (unsigned i = 0; i < ETHERNET_ADDRESS_BYTES; i++) {
        card->address[i] = address[i];
    }
    return 0;
}

int64_t serve_ethernet_describe(const struct message *, struct ethernet_card *card)
{
    return has_card ? describe(card) : -ENODEV;
}

int64_t serve_ethernet_send(const struct message *, const struct ethernet_batch *batch,
                            struct buffer frames)
{
    return has_card ? send_batch(batch, frames) : -ENODEV;
}

int64_t serve_ethernet_receive(const struct message *, struct ethernet_batch *batch,
                               struct buffer frames)
{
    return has_card ? receive_batch(batch, frames) : -ENODEV;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    return ethernet_dispatch(request, request, reply);
}

static void interrupt(uint32_t lines)
{
    (void)lines;
    virtio_acknowledge(&device);
    reclaim_sent();
    if (virtio_queue_has_finished(&incoming.queue) || (has_refused && free_count > 0)) {
        has_refused = false;
        ipc_notify(ENDPOINT_NET);
    }
    kernel_irq_enable(device.line);
}

const struct component component = {.start = start, .call = call, .interrupt = interrupt};
