/*
 * Carries hostfs's messages to the host. hostfs waits for each answer, so all devices together have
 * at most one message under way, and share the memory for it. Nothing is claimed until hostfs asks.
 */
#include "drivers/virtio/virtio.h"
#include "interfaces/protocols/transport.h"

#include <errno.h>
#include <riffle/component.h>

#define FEATURE_TAG 1U

struct RIFFLE_PINNED configuration {
    uint16_t tag_length;
    char tag[];
};

struct RIFFLE_PINNED transport_memory {
    uint8_t question[TRANSPORT_MESSAGE_BYTES];
    uint8_t answer[TRANSPORT_MESSAGE_BYTES];
    struct virtio_ring rings[TRANSPORT_DEVICES];
};

struct link {
    struct virtio_device device;
    struct virtio_queue queue;
    bool is_open;
};

DECLARE_HANDLERS(TRANSPORT, struct link *);
DEFINE_DISPATCH(TRANSPORT, transport);

static struct link links[TRANSPORT_DEVICES];
static struct virtio_memory region;
static struct transport_memory *memory;

static struct link *awaited; /* whose answer has yet to come */
static struct buffer awaited_room;

static int open_link(struct link *link, uint32_t number)
{
    int error = virtio_open(&link->device, VIRTIO_9P, number, FEATURE_TAG);
    if (error || !link->device.specific || !(link->device.features & FEATURE_TAG)) {
        return error ? error : -EIO;
    }
    memory = memory ? memory : virtio_allocate(&region, sizeof *memory);
    if (!memory) {
        return -ENOMEM;
    }
    error = virtio_queue_open(&link->queue, &link->device, 0, &region, &memory->rings[number]);
    if (!error) {
        virtio_start(&link->device);
        link->is_open = true;
    }
    return error;
}

int64_t serve_transport_connect(struct link *link, const struct transport_device *device,
                                struct transport_tag *tag)
{
    int error = link->is_open ? 0 : open_link(link, device->number);
    if (error) {
        return error;
    }
    const volatile struct configuration *configuration =
        (const volatile struct configuration *)link->device.specific;
    for (unsigned i = 0; i < configuration->tag_length && i < TRANSPORT_TAG_SIZE - 1; i++) {
        tag->text[i] = configuration->tag[i];
    }
    return 0;
}

/* Returns the exchange's result, or REPLY_LATER. */
static int64_t collect(void)
{
    struct virtio_used used;
    if (!virtio_queue_collect(&awaited->queue, &used)) {
        return REPLY_LATER;
    }
    awaited = NULL;
    if (used.written > awaited_room.size) {
        return -EIO;
    }
    int error = buffer_write(awaited_room, 0, memory->answer, used.written);
    return error ? error : (int64_t)used.written;
}

int64_t serve_transport_exchange(struct link *link, const struct transport_device *,
                                 struct buffer question, struct buffer answer)
{
    if (!link->is_open || awaited) {
        return awaited ? -EBUSY : -ENOTCONN;
    }
    if (question.size == 0 || question.size > sizeof memory->question || answer.size == 0 ||
        answer.size > sizeof memory->answer) {
        return -EINVAL;
    }
    int error = buffer_read(question, 0, memory->question, question.size);
    if (error) {
        return error;
    }
    awaited = link;
    awaited_room = answer;
    const struct virtio_part parts[] = {
        {.start = memory->question, .size = question.size},
        {.start = memory->answer, .size = answer.size, .device_writes = true},
    };
    /* Our emulator mostly answers while the doorbell rings, and then no interrupt is needed. */
    virtio_queue_want_interrupts(&link->queue, false);
    virtio_queue_submit(&link->queue, 0, parts, sizeof parts / sizeof *parts);
    virtio_queue_want_interrupts(&link->queue, true);
    return collect();
}

static int64_t call(const struct message *request, struct payload *reply)
{
    uint32_t number = PAYLOAD_AS(const struct transport_device, &request->payload)->number;
    return number < TRANSPORT_DEVICES ? transport_dispatch(&links[number], request, reply)
                                      : -ENODEV;
}

static void interrupt(uint32_t lines)
{
    for (unsigned i = 0; i < TRANSPORT_DEVICES; i++) {
        if (links[i].is_open && (lines & 1U << links[i].device.line)) {
            virtio_acknowledge(&links[i].device);
        }
    }
    int64_t result = awaited ? collect() : REPLY_LATER;
    if (result != REPLY_LATER) {
        ipc_reply(ENDPOINT_HOSTFS, result, NULL);
    }
    for (; lines != 0; lines &= lines - 1) {
        kernel_irq_enable((unsigned)__builtin_ctz(lines));
    }
}

const struct component component = {.call = call, .interrupt = interrupt};
