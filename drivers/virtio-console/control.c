/* The control queues of section 5.3.6.2. Every receive buffer is always with the device. */
#include "drivers/virtio-console/control.h"

#include <errno.h>
#include <riffle/component.h>

#define RECEIVE_QUEUE 2
#define SEND_QUEUE    3
#define NAME_BYTES    120

enum control_event {
    DEVICE_READY = 0,
    PORT_ADDED = 1,
    PORT_REMOVED = 2,
    PORT_READY = 3,
    PORT_OPEN = 6,
};

struct RIFFLE_PINNED control_message {
    uint32_t port;
    uint16_t event;
    uint16_t value;
};

struct RIFFLE_PINNED control_buffer {
    struct control_message message;
    uint8_t name[NAME_BYTES];
};

struct RIFFLE_PINNED control_memory {
    struct virtio_ring receive_ring;
    struct virtio_ring send_ring;
    struct control_buffer received[VIRTIO_QUEUE_SIZE];
    struct control_message sent[VIRTIO_QUEUE_SIZE];
};

static struct control_memory *memory;
static struct virtio_queue receive_queue;
static struct virtio_queue send_queue;
static unsigned sent_count;
static enum host_state host;

int control_open(const struct virtio_device *device)
{
    struct virtio_memory region;
    memory = virtio_allocate(&region, sizeof *memory);
    if (!memory) {
        return -ENOMEM;
    }
    int error =
        virtio_queue_open(&receive_queue, device, RECEIVE_QUEUE, &region, &memory->receive_ring);
    return error ? error
                 : virtio_queue_open(&send_queue, device, SEND_QUEUE, &region, &memory->send_ring);
}

static void offer_buffer(unsigned slot)
{
    struct virtio_part part = {.start = &memory->received[slot],
                               .size = sizeof memory->received[slot],
                               .device_writes = true};
    virtio_queue_submit(&receive_queue, slot, &part, 1);
}

/* The device has answered a message before its slot comes round again. */
static void announce(enum control_event event)
{
    unsigned slot = sent_count++ % VIRTIO_QUEUE_SIZE;
    memory->sent[slot] = (struct control_message){.port = HOST_PORT, .event = event, .value = 1};
    struct virtio_part part = {.start = &memory->sent[slot], .size = sizeof memory->sent[slot]};
    virtio_queue_submit(&send_queue, slot, &part, 1);
}

void control_start(void)
{
    for (unsigned slot = 0; slot < VIRTIO_QUEUE_SIZE; slot++) {
        offer_buffer(slot);
    }
    announce(DEVICE_READY);
}

static void obey(const struct control_message *message)
{
    switch (message->event) {
    case PORT_ADDED:
        announce(PORT_READY);
        announce(PORT_OPEN);
        break;
    case PORT_OPEN:
        host = message->value ? HOST_CONNECTED : HOST_GONE;
        break;
    case PORT_REMOVED:
        host = HOST_GONE;
        break;
    default:
        break;
    }
}

enum host_state control_serve(void)
{
    struct virtio_used used;
    while (virtio_queue_collect(&receive_queue, &used)) {
        struct control_message message = memory->received[used.first].message;
        offer_buffer(used.first);
        if (used.written >= sizeof message && message.port == HOST_PORT) {
            obey(&message);
        }
    }
    return host;
}
