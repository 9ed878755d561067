/*
 * Split queues (section 2.6). The device may look at the ring at any moment, so an index is
 * written only after what it announces, and read before.
 */
#include "drivers/virtio/virtio.h"
#include "interfaces/hardware/virtio.h"

#include <errno.h>
#include <riffle/component.h>

#define DESCRIPTOR_NEXT  1U
#define DESCRIPTOR_WRITE 2U
#define NO_INTERRUPTS    1U

static uint64_t physical_address(const struct virtio_queue *queue, const void *start)
{
    return queue->memory.physical + (uint64_t)((const uint8_t *)start - queue->memory.start);
}

static void write_address(volatile uint32_t halves[2], uint64_t address)
{
    halves[0] = (uint32_t)address;
    halves[1] = (uint32_t)(address >> 32);
}

int virtio_queue_open(struct virtio_queue *queue, const struct virtio_device *device,
                      uint16_t number, const struct virtio_memory *memory, struct virtio_ring *ring)
{
    volatile struct virtio_common *common = device->common;
    common->queue_select = number;
    uint64_t doorbell = (uint64_t)common->queue_doorbell * device->doorbell_spacing;
    if (common->queue_size < VIRTIO_QUEUE_SIZE ||
        doorbell + sizeof *queue->doorbell > device->doorbell_bytes) {
        return -ENOTSUP;
    }
    *queue = (struct virtio_queue){
        .ring = ring,
        .doorbell = (volatile uint16_t *)(device->doorbells + doorbell),
        .memory = *memory,
        .number = number,
    };
    common->queue_size = VIRTIO_QUEUE_SIZE;
    write_address(common->queue_descriptors, physical_address(queue, ring->descriptors));
    write_address(common->queue_available, physical_address(queue, &ring->available_flags));
    write_address(common->queue_used, physical_address(queue, &ring->used_flags));
    common->queue_enable = 1;
    return 0;
}

void virtio_queue_add(struct virtio_queue *queue, unsigned first, const struct virtio_part *parts,
                      unsigned count)
{
    volatile struct virtio_ring *ring = queue->ring;
    for (unsigned i = 0; i < count; i++) {
        volatile struct virtio_descriptor *descriptor = &ring->descriptors[first + i];
        descriptor->address = physical_address(queue, parts[i].start);
        descriptor->size = parts[i].size;
        descriptor->flags =
            (parts[i].device_writes ? DESCRIPTOR_WRITE : 0) | (i + 1 < count ? DESCRIPTOR_NEXT : 0);
        descriptor->next = (uint16_t)(first + i + 1);
    }
    uint16_t index = ring->available_index;
    ring->available[index % VIRTIO_QUEUE_SIZE] = (uint16_t)first;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    ring->available_index = (uint16_t)(index + 1);
}

void virtio_queue_announce(const struct virtio_queue *queue)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
    *queue->doorbell = queue->number;
}

void virtio_queue_submit(struct virtio_queue *queue, unsigned first,
                         const struct virtio_part *parts, unsigned count)
{
    virtio_queue_add(queue, first, parts, count);
    virtio_queue_announce(queue);
}

void virtio_queue_want_interrupts(const struct virtio_queue *queue, bool are_wanted)
{
    queue->ring->available_flags = are_wanted ? 0 : NO_INTERRUPTS;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

bool virtio_queue_has_finished(const struct virtio_queue *queue)
{
    return queue->ring->used_index != queue->collected;
}

bool virtio_queue_collect(struct virtio_queue *queue, struct virtio_used *used)
{
    if (!virtio_queue_has_finished(queue)) {
        return false;
    }
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    const volatile struct virtio_used *entry =
        &queue->ring->used[queue->collected++ % VIRTIO_QUEUE_SIZE];
    *used = (struct virtio_used){.first = entry->first, .written = entry->written};
    if (used->first >= VIRTIO_QUEUE_SIZE) {
        component_abort("the device finished descriptor %u, which does not exist", used->first);
    }
    return true;
}
