/*
 * Virtio 1.x over PCI, with split queues and a legacy interrupt line. All that a device reads or
 * writes is DMA bulk memory, whose frames stay where they are, so a driver can move while its
 * device is busy.
 *
 * A driver calls virtio_open, then virtio_queue_open for each queue, then virtio_start.
 */
#ifndef DRIVERS_VIRTIO_VIRTIO_H
#define DRIVERS_VIRTIO_VIRTIO_H

#include <riffle/annotations.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A driver may be built with another power of two. */
#ifndef VIRTIO_QUEUE_SIZE
#define VIRTIO_QUEUE_SIZE 8
#endif

enum virtio_type {
    VIRTIO_NETWORK = 1,
    VIRTIO_BLOCK = 2,
    VIRTIO_CONSOLE = 3,
    VIRTIO_ENTROPY = 4,
    VIRTIO_9P = 9,
};

struct virtio_device {
    volatile struct virtio_common *common;
    volatile uint8_t *doorbells;
    volatile uint8_t *interrupt_status;
    volatile uint32_t *specific; /* the type's own configuration; NULL if it has none */
    uint64_t features;           /* those that both sides know */
    uint32_t doorbell_bytes;
    uint32_t doorbell_spacing;
    uint32_t line;
};

struct RIFFLE_PINNED virtio_descriptor {
    uint64_t address;
    uint32_t size;
    uint16_t flags;
    uint16_t next;
};

struct RIFFLE_PINNED virtio_used {
    uint32_t first;   /* the descriptor that the request began with */
    uint32_t written; /* by the device, in bytes */
};

/* The three parts of a queue that the device sees. */
struct RIFFLE_PINNED virtio_ring {
    _Alignas(16) struct virtio_descriptor descriptors[VIRTIO_QUEUE_SIZE];
    uint16_t available_flags;
    uint16_t available_index;
    uint16_t available[VIRTIO_QUEUE_SIZE];
    uint16_t used_event;
    _Alignas(4) uint16_t used_flags;
    uint16_t used_index;
    struct virtio_used used[VIRTIO_QUEUE_SIZE];
    uint16_t available_event;
};

/* A region of DMA memory. */
struct virtio_memory {
    uint8_t *start;
    uint64_t physical;
};

struct virtio_queue {
    volatile struct virtio_ring *ring;
    volatile uint16_t *doorbell;
    struct virtio_memory memory; /* holds the ring and every part of a request */
    uint16_t number;
    uint16_t collected;
};

struct virtio_part {
    const void *start;
    uint32_t size;
    bool device_writes; /* such parts come last */
};

/* Returns zeroed DMA memory, and describes it in `memory`; or NULL. */
void *virtio_allocate(struct virtio_memory *memory, size_t size);

/* Claims and resets a device, and agrees on those of `features` that it has. -ENODEV if absent. */
int virtio_open(struct virtio_device *device, enum virtio_type type, unsigned index,
                uint64_t features);

/* Lets the device run, and asks for its first interrupt. */
void virtio_start(const struct virtio_device *device);

/*
 * Lowers the device's interrupt, and returns whether it was raised, since the line may be shared.
 * Collect afterwards, so that no completion is missed.
 */
bool virtio_acknowledge(const struct virtio_device *device);

int virtio_queue_open(struct virtio_queue *queue, const struct virtio_device *device,
                      uint16_t number, const struct virtio_memory *memory,
                      struct virtio_ring *ring);

/* Hands over one request, in the descriptors from `first` on, which the caller knows are free. */
void virtio_queue_submit(struct virtio_queue *queue, unsigned first,
                         const struct virtio_part *parts, unsigned count);

/* The same in two steps, so that the doorbell rings once for several requests. */
void virtio_queue_add(struct virtio_queue *queue, unsigned first, const struct virtio_part *parts,
                      unsigned count);
void virtio_queue_announce(const struct virtio_queue *queue);

/* They are wanted at first. After asking for them again, collect what has finished meanwhile. */
void virtio_queue_want_interrupts(const struct virtio_queue *queue, bool are_wanted);

bool virtio_queue_has_finished(const struct virtio_queue *queue);

/* Takes the next finished request, if there is one. Its `first` is below VIRTIO_QUEUE_SIZE. */
bool virtio_queue_collect(struct virtio_queue *queue, struct virtio_used *used);

#endif
