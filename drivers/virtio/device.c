/* Finds a virtio device's registers, and takes it through the initialization of section 3.1. */
#include "drivers/virtio/virtio.h"
#include "interfaces/hardware/virtio.h"

#include <errno.h>
#include <riffle/component.h>

#define FEATURE_VERSION_1 (1ULL << 32)
#define FEATURE_IOMMU     (1ULL << 33) /* the device's addresses go through the IOMMU */
#define RESET_TIMEOUT_NS  5000000000ULL

/* Each BAR is mapped once, because a component has few bulk regions. */
struct mapping {
    struct pci_description description;
    volatile uint8_t *bars[PCI_BARS];
};

void *virtio_allocate(struct virtio_memory *memory, size_t size)
{
    void *start = component_bulk_dma(size, &memory->physical);
    memory->start = start;
    return start;
}

static int claim(enum virtio_type type, unsigned index, struct pci_description *description)
{
    struct pci_claim wanted = {.id = PCI_ID(VIRTIO_VENDOR, VIRTIO_FIRST_MODEL + type),
                               .index = index};
    return (int)ask_pci_claim(ENDPOINT_PCI, wanted, buffer_out(description, sizeof *description));
}

static volatile void *map_structure(struct mapping *mapping, enum virtio_structure structure,
                                    struct virtio_capability *found)
{
    if (!virtio_find_capability(mapping->description.config, structure, found) ||
        found->bar >= PCI_BARS) {
        return NULL;
    }
    const struct pci_bar *bar = &mapping->description.bars[found->bar];
    if (bar->is_ports || found->length == 0 ||
        (uint64_t)found->offset + found->length > bar->size) {
        return NULL;
    }
    if (!mapping->bars[found->bar]) {
        mapping->bars[found->bar] = component_map_device(bar->start, bar->size);
    }
    return mapping->bars[found->bar] ? mapping->bars[found->bar] + found->offset : NULL;
}

static int map_registers(struct virtio_device *device, struct mapping *mapping)
{
    struct virtio_capability found = {0};
    device->common = map_structure(mapping, VIRTIO_COMMON, &found);
    device->interrupt_status = map_structure(mapping, VIRTIO_INTERRUPT_STATUS, &found);
    device->specific = map_structure(mapping, VIRTIO_DEVICE_SPECIFIC, &found);
    device->doorbells = map_structure(mapping, VIRTIO_NOTIFY, &found);
    device->doorbell_bytes = found.length;
    device->doorbell_spacing = found.extra;
    device->line = mapping->description.line;
    bool is_whole = device->common && device->interrupt_status && device->doorbells;
    return is_whole && device->line != PCI_NO_LINE ? 0 : -EIO;
}

static int reset(volatile struct virtio_common *common)
{
    uint64_t deadline = kernel_clock() + RESET_TIMEOUT_NS;
    common->status = 0;
    while (common->status != 0) {
        if (kernel_clock() > deadline) {
            return -ETIMEDOUT;
        }
    }
    return 0;
}

static int negotiate(struct virtio_device *device, uint64_t wanted)
{
    volatile struct virtio_common *common = device->common;
    common->status = VIRTIO_STATUS_ACKNOWLEDGE;
    common->status |= VIRTIO_STATUS_DRIVER;
    device->features = 0;
    for (uint32_t half = 0; half < 2; half++) {
        common->device_feature_select = half;
        uint32_t agreed = common->device_feature & (uint32_t)(wanted >> (32 * half));
        common->driver_feature_select = half;
        common->driver_feature = agreed;
        device->features |= (uint64_t)agreed << (32 * half);
    }
    common->status |= VIRTIO_STATUS_FEATURES_OK;
    bool is_accepted = common->status & VIRTIO_STATUS_FEATURES_OK;
    return is_accepted && (device->features & FEATURE_VERSION_1) ? 0 : -ENOTSUP;
}

static void warn_if_unconfined(const struct virtio_device *device)
{
    struct system_info system;
    kernel_system_info(&system);
    if (system.has_iommu && !(device->features & FEATURE_IOMMU)) {
        component_log("WARNING: the device passes the IOMMU by: give it iommu_platform=on");
    }
}

int virtio_open(struct virtio_device *device, enum virtio_type type, unsigned index,
                uint64_t features)
{
    struct mapping mapping = {0};
    int error = claim(type, index, &mapping.description);
    if (!error) {
        error = map_registers(device, &mapping);
    }
    if (!error) {
        error = reset(device->common);
    }
    if (!error) {
        error = negotiate(device, features | FEATURE_VERSION_1 | FEATURE_IOMMU);
    }
    if (!error) {
        warn_if_unconfined(device);
    }
    return error;
}

void virtio_start(const struct virtio_device *device)
{
    device->common->status |= VIRTIO_STATUS_DRIVER_OK;
    kernel_irq_enable(device->line);
}

bool virtio_acknowledge(const struct virtio_device *device)
{
    return *device->interrupt_status != 0;
}
