/*
 * Finds the PCI devices, and hands each to the driver whose manifest names it. The firmware has
 * placed the BARs and routed the lines. The kernel knows who may have what, so the list of devices
 * is the only state here, and a restart loses nothing.
 */
#include "drivers/pci/config.h"
#include "interfaces/hardware/virtio.h"

#include <errno.h>
#include <riffle/component.h>

DECLARE_HANDLERS(PCI, const struct message *);
DEFINE_DISPATCH(PCI, pci);

#define DEVICE_LIMIT       64
#define FUNCTIONS_PER_SLOT 8U
#define FUNCTIONS_PER_BUS  256U
#define NO_VENDOR          0xffffU
#define NO_ADDRESS         0xffffU
#define HEADER_BRIDGE      0x01U
#define HEADER_MULTIPLE    0x80U
#define LEGACY_LINES       16U

struct device {
    uint32_t id;
    pci_address_t address;
};

static struct device devices[DEVICE_LIMIT];
static unsigned device_count;

static void remember(pci_address_t address, uint32_t id)
{
    if (device_count == DEVICE_LIMIT) {
        component_log("ignoring device %08x: there are more than %d", id, DEVICE_LIMIT);
        return;
    }
    devices[device_count++] = (struct device){.id = id, .address = address};
}

/* Returns the highest bus that a bridge on this one leads to, or zero. */
static unsigned scan_bus(unsigned bus)
{
    unsigned highest = 0;
    for (unsigned function = 0; function < FUNCTIONS_PER_BUS; function++) {
        pci_address_t address = (pci_address_t)(bus * FUNCTIONS_PER_BUS + function);
        uint32_t vendor = config_read(address, PCI_VENDOR, 2);
        uint32_t header = vendor == NO_VENDOR ? 0 : config_read(address, PCI_HEADER_TYPE, 1);
        if ((header & ~HEADER_MULTIPLE) == HEADER_BRIDGE) {
            unsigned behind = config_read(address, PCI_SECONDARY_BUS, 1);
            highest = behind > highest ? behind : highest;
        } else if (vendor != NO_VENDOR) {
            remember(address, PCI_ID(vendor, config_read(address, PCI_MODEL, 2)));
        }
        if (function % FUNCTIONS_PER_SLOT == 0 && !(header & HEADER_MULTIPLE)) {
            function += FUNCTIONS_PER_SLOT - 1;
        }
    }
    return highest;
}

static void start(void)
{
    unsigned last_bus = 0;
    for (unsigned bus = 0; bus <= last_bus; bus++) {
        unsigned highest = scan_bus(bus);
        last_bus = highest > last_bus ? highest : last_bus;
    }
}

static const struct device *find_device(const struct pci_claim *claim)
{
    uint32_t index = 0;
    for (unsigned i = 0; i < device_count; i++) {
        if (devices[i].id == claim->id && index++ == claim->index) {
            return &devices[i];
        }
    }
    return NULL;
}

static void describe(pci_address_t address, struct pci_description *description)
{
    config_measure_bars(address, description->bars);
    config_copy(address, description->config);
    uint8_t line = description->config[PCI_INTERRUPT_LINE];
    uint8_t pin = description->config[PCI_INTERRUPT_PIN];
    description->line = pin != 0 && line < LEGACY_LINES ? line : PCI_NO_LINE;
}

static int assign(endpoint_t driver, const struct device *device,
                  const struct pci_description *description)
{
    struct rights resources = {0};
    unsigned port_ranges = 0;
    unsigned memory_ranges = 0;
    for (unsigned i = 0; i < PCI_BARS; i++) {
        const struct pci_bar *bar = &description->bars[i];
        struct resource_range range = {.start = bar->start, .size = bar->size};
        if (bar->size != 0 && bar->is_ports) {
            resources.ports[port_ranges++] = range;
        } else if (bar->size != 0) {
            resources.device_memory[memory_ranges++] = range;
        }
    }
    if (description->line != PCI_NO_LINE) {
        resources.irqs = 1U << description->line;
    }
    return kernel_device_assign(driver, device->id, device->address, &resources);
}

int64_t serve_pci_claim(const struct message *request, const struct pci_claim *claim,
                        struct buffer room)
{
    const struct device *device = find_device(claim);
    int error = kernel_device_assign(request->sender, claim->id,
                                     device ? device->address : NO_ADDRESS, NULL);
    if (error || !device) {
        return error ? error : -ENODEV;
    }
    struct pci_description description = {0};
    describe(device->address, &description);
    error = assign(request->sender, device, &description);
    if (error) {
        return error;
    }
    config_write(device->address, PCI_COMMAND, 2,
                 PCI_COMMAND_PORTS | PCI_COMMAND_MEMORY | PCI_COMMAND_BUS_MASTER);
    return buffer_write(room, 0, &description, sizeof description);
}

/*
 * Clearing the bus-master bit stops new transfers, but a virtual device finishes those that it has
 * begun. A reset ends them too.
 */
static void reset_virtio(pci_address_t address)
{
    uint8_t config[PCI_CONFIG_BYTES];
    config_copy(address, config);
    struct virtio_capability common;
    struct virtio_capability unused;
    unsigned window = virtio_find_capability(config, VIRTIO_WINDOW, &unused);
    if (!window || !virtio_find_capability(config, VIRTIO_COMMON, &common)) {
        return;
    }
    config_write(address, window + offsetof(struct virtio_capability, bar), 1, common.bar);
    config_write(address, window + offsetof(struct virtio_capability, offset), 4,
                 common.offset + offsetof(struct virtio_common, status));
    config_write(address, window + offsetof(struct virtio_capability, length), 4, 1);
    config_write(address, window + offsetof(struct virtio_capability, extra), 1, 0);
}

int64_t serve_pci_release(const struct message *, const struct pci_release *release)
{
    for (unsigned i = 0; i < device_count; i++) {
        const struct device *device = &devices[i];
        if (kernel_device_assign(release->driver, device->id, device->address, NULL) != 0) {
            continue;
        }
        if (config_read(device->address, PCI_VENDOR, 2) == VIRTIO_VENDOR) {
            reset_virtio(device->address);
        }
        config_write(device->address, PCI_COMMAND, 2, PCI_COMMAND_NO_INTERRUPT);
    }
    return 0;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    return pci_dispatch(request, request, reply);
}

const struct component component = {.start = start, .call = call};
