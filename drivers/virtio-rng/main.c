/*
 * Feeds the kernel's generator from the host's, at the start and then once a minute. Bytes are
 * wiped once the kernel has them. Without the device, it sleeps.
 */
#include "drivers/virtio/virtio.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

#define SEED_BYTES 64U
#define PERIOD_NS  60000000000ULL

struct RIFFLE_PINNED entropy_memory {
    struct virtio_ring ring;
    uint8_t seed[SEED_BYTES];
};

static struct virtio_device device;
static struct virtio_queue queue;
static struct entropy_memory *memory;

static void request_seed(void)
{
    struct virtio_part part = {.start = memory->seed, .size = SEED_BYTES, .device_writes = true};
    virtio_queue_submit(&queue, 0, &part, 1);
}

static int open_device(void)
{
    int error = virtio_open(&device, VIRTIO_ENTROPY, 0, 0);
    if (error) {
        return error;
    }
    struct virtio_memory region;
    memory = virtio_allocate(&region, sizeof *memory);
    return memory ? virtio_queue_open(&queue, &device, 0, &region, &memory->ring) : -ENOMEM;
}

static void start(void)
{
    int error = open_device();
    if (!error) {
        virtio_start(&device);
        request_seed();
    } else if (error != -ENODEV) {
        component_abort("cannot set the device up: error %d", -error);
    }
}

static void interrupt(uint32_t lines)
{
    (void)lines;
    virtio_acknowledge(&device);
    struct virtio_used used;
    if (virtio_queue_collect(&queue, &used)) {
        kernel_entropy_add(memory->seed, used.written < SEED_BYTES ? used.written : SEED_BYTES);
        memset(memory->seed, 0, SEED_BYTES);
        kernel_timer_set(kernel_clock() + PERIOD_NS);
    }
    kernel_irq_enable(device.line);
}

const struct component component = {.start = start, .interrupt = interrupt, .timer = request_seed};
