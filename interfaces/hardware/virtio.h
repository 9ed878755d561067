/* The PCI transport of "Virtual I/O Device (VIRTIO) Version 1.1", section 4.1. */
#ifndef INTERFACES_HARDWARE_VIRTIO_H
#define INTERFACES_HARDWARE_VIRTIO_H

#include "interfaces/hardware/pci.h"
#include "interfaces/protocols/pci.h"

#include <riffle/annotations.h>
#include <string.h>

#define VIRTIO_VENDOR      0x1af4
#define VIRTIO_FIRST_MODEL 0x1040 /* plus the device's type */

enum virtio_structure {
    VIRTIO_COMMON = 1,
    VIRTIO_NOTIFY = 2,
    VIRTIO_INTERRUPT_STATUS = 3,
    VIRTIO_DEVICE_SPECIFIC = 4,
    VIRTIO_WINDOW = 5, /* reaches the others through configuration space */
};

/* Says where one of those structures is. */
struct RIFFLE_PINNED virtio_capability {
    uint8_t id;
    uint8_t next;
    uint8_t size;
    uint8_t structure;
    uint8_t bar;
    uint8_t reserved[3];
    uint32_t offset;
    uint32_t length;
    uint32_t extra; /* VIRTIO_NOTIFY: bytes between two doorbells. VIRTIO_WINDOW: the data */
};

enum virtio_status {
    VIRTIO_STATUS_ACKNOWLEDGE = 1,
    VIRTIO_STATUS_DRIVER = 2,
    VIRTIO_STATUS_DRIVER_OK = 4,
    VIRTIO_STATUS_FEATURES_OK = 8,
};

/* Each half of a 64-bit register is accessed by itself. */
struct RIFFLE_PINNED virtio_common {
    uint32_t device_feature_select;
    uint32_t device_feature;
    uint32_t driver_feature_select;
    uint32_t driver_feature;
    uint16_t msix_vector;
    uint16_t queue_count;
    uint8_t status;
    uint8_t config_generation;
    uint16_t queue_select;
    uint16_t queue_size;
    uint16_t queue_msix_vector;
    uint16_t queue_enable;
    uint16_t queue_doorbell;
    uint32_t queue_descriptors[2];
    uint32_t queue_available[2];
    uint32_t queue_used[2];
};
_Static_assert(sizeof(struct virtio_common) == 56, "struct virtio_common");

#define PCI_CAPABILITY_VENDOR 0x09
#define PCI_CAPABILITY_LIMIT  48 /* no more fit, so a longer list is a loop */
#define PCI_CAPABILITY_MASK   0xfcU

/* Returns the offset of the first capability for `structure`, or zero. */
static inline unsigned virtio_find_capability(const uint8_t config[PCI_CONFIG_BYTES],
                                              enum virtio_structure structure,
                                              struct virtio_capability *found)
{
    unsigned offset = config[PCI_CAPABILITIES] & PCI_CAPABILITY_MASK;
    for (unsigned seen = 0; seen < PCI_CAPABILITY_LIMIT && offset >= PCI_HEADER_END; seen++) {
        size_t room = PCI_CONFIG_BYTES - offset;
        *found = (struct virtio_capability){0};
        memcpy(found, config + offset, room < sizeof *found ? room : sizeof *found);
        if (found->id == PCI_CAPABILITY_VENDOR && found->structure == structure) {
            return offset;
        }
        offset = found->next & PCI_CAPABILITY_MASK;
    }
    return 0;
}

#endif
