/*
 * /dev/host: a byte stream to and from the host. No byte is dropped, because a buffer goes back to
 * the device only once vfs has read all of it, and is filled again only once the host has taken it.
 */
#include "drivers/virtio-console/control.h"
#include "interfaces/protocols/character.h"

#include <errno.h>
#include <riffle/component.h>

enum {
    ENDPOINT_CLIENT = ENDPOINT_VFS
};

DECLARE_HANDLERS(CHARACTER, const struct message *);
DEFINE_DISPATCH(CHARACTER, character);

#define FEATURE_MULTIPORT (1U << 1)
#define INPUT_QUEUE       (2 * HOST_PORT + 2)
#define OUTPUT_QUEUE      (INPUT_QUEUE + 1)
#define SLOT_BYTES        (32U << 10)
#define ALL_SLOTS         ((1U << VIRTIO_QUEUE_SIZE) - 1)

struct RIFFLE_PINNED port_memory {
    uint8_t input[VIRTIO_QUEUE_SIZE][SLOT_BYTES];
    uint8_t output[VIRTIO_QUEUE_SIZE][SLOT_BYTES];
    struct virtio_ring input_ring;
    struct virtio_ring output_ring;
};

/* The slot that vfs is reading. There is none while `left` is zero. */
struct input {
    unsigned slot;
    uint32_t offset;
    uint32_t left;
};

static struct virtio_device device;
static struct virtio_queue input_queue;
static struct virtio_queue output_queue;
static struct port_memory *memory; /* NULL: the machine has no such device */
static struct input input;
static unsigned busy_output; /* a bit for each slot that the device has */
static enum host_state host;
static bool is_open;
static bool owes_notice = true; /* after a restart, vfs may be waiting already */

static void offer_input(unsigned slot)
{
    struct virtio_part part = {
        .start = memory->input[slot], .size = SLOT_BYTES, .device_writes = true};
    virtio_queue_submit(&input_queue, slot, &part, 1);
}

static int open_device(void)
{
    int error = virtio_open(&device, VIRTIO_CONSOLE, 0, FEATURE_MULTIPORT);
    if (error) {
        return error;
    }
    if (!(device.features & FEATURE_MULTIPORT)) {
        return -ENODEV;
    }
    struct virtio_memory region;
    memory = virtio_allocate(&region, sizeof *memory);
    error = memory ? control_open(&device) : -ENOMEM;
    if (!error) {
        error = virtio_queue_open(&input_queue, &device, INPUT_QUEUE, &region, &memory->input_ring);
    }
    if (!error) {
        error =
            virtio_queue_open(&output_queue, &device, OUTPUT_QUEUE, &region, &memory->output_ring);
    }
    return error;
}

static void start(void)
{
    int error = open_device();
    if (error == -ENODEV) {
        return;
    }
    if (error) {
        component_abort("cannot set the device up: error %d", -error);
    }
    virtio_start(&device);
    for (unsigned slot = 0; slot < VIRTIO_QUEUE_SIZE; slot++) {
        offer_input(slot);
    }
    control_start();
}

static bool has_input(void)
{
    struct virtio_used used;
    while (input.left == 0 && virtio_queue_collect(&input_queue, &used)) {
        input = (struct input){.slot = used.first,
                               .left = used.written < SLOT_BYTES ? used.written : SLOT_BYTES};
        if (input.left == 0) {
            offer_input(input.slot);
        }
    }
    return input.left != 0;
}

static void collect_output(void)
{
    struct virtio_used used;
    while (virtio_queue_collect(&output_queue, &used)) {
        busy_output &= ~(1U << used.first);
    }
}

static bool has_room(void)
{
    collect_output();
    return host == HOST_CONNECTED && busy_output != ALL_SLOTS;
}

static int64_t read_stream(struct buffer buffer)
{
    uint32_t done = 0;
    while (done < buffer.size && has_input()) {
        uint32_t size = buffer.size - done < input.left ? buffer.size - done : input.left;
        int error = buffer_write(buffer, done, memory->input[input.slot] + input.offset, size);
        if (error) {
            return done && error != -EFAULT ? (int64_t)done : error;
        }
        done += size;
        input.offset += size;
        input.left -= size;
        if (input.left == 0) {
            offer_input(input.slot);
        }
    }
    return done || buffer.size == 0 || host == HOST_GONE ? (int64_t)done : -EAGAIN;
}

static int64_t write_stream(struct buffer buffer)
{
    if (host == HOST_GONE) {
        return -EIO;
    }
    uint32_t done = 0;
    while (done < buffer.size && has_room()) {
        unsigned slot = (unsigned)__builtin_ctz(~busy_output);
        uint32_t size = buffer.size - done < SLOT_BYTES ? buffer.size - done : SLOT_BYTES;
        int error = buffer_read(buffer, done, memory->output[slot], size);
        if (error) {
            return done ? (int64_t)done : error;
        }
        busy_output |= 1U << slot;
        struct virtio_part part = {.start = memory->output[slot], .size = size};
        virtio_queue_submit(&output_queue, slot, &part, 1);
        done += size;
    }
    return done || buffer.size == 0 ? (int64_t)done : -EAGAIN;
}

int64_t serve_character_open(const struct message *)
{
    is_open = true;
    return 0;
}

int64_t serve_character_read(const struct message *, struct buffer bytes)
{
    return is_open ? read_stream(bytes) : -ECONNRESET;
}

int64_t serve_character_write(const struct message *, struct buffer bytes)
{
    return is_open ? write_stream(bytes) : -ECONNRESET;
}

int64_t serve_character_poll(const struct message *)
{
    owes_notice = true;
    if (!is_open || host == HOST_GONE) {
        return CHARACTER_READABLE | CHARACTER_WRITABLE;
    }
    return (has_input() ? CHARACTER_READABLE : 0) | (has_room() ? CHARACTER_WRITABLE : 0);
}

int64_t serve_character_drain(const struct message *)
{
    collect_output();
    return busy_output == 0 || host == HOST_GONE ? 0 : -EAGAIN;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    if (!memory && character_admit(request) == 0) {
        return request->type == CHARACTER_DRAIN ? 0 : -ENXIO;
    }
    int64_t result = character_dispatch(request, request, reply);
    owes_notice |= result == -EAGAIN;
    return result;
}

static void interrupt(uint32_t lines)
{
    (void)lines;
    if (virtio_acknowledge(&device)) {
        host = control_serve();
        if (owes_notice) {
            owes_notice = false;
            ipc_notify(ENDPOINT_VFS);
        }
    }
    kernel_irq_enable(device.line);
}

const struct component component = {.start = start, .call = call, .interrupt = interrupt};
