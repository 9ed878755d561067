/*
 * What pci serves. A driver never touches configuration space: it gets a copy, and the rights to
 * the ports, memory and interrupt line of a device that its manifest names.
 */
#ifndef INTERFACES_PROTOCOLS_PCI_H
#define INTERFACES_PROTOCOLS_PCI_H

#include <riffle/message.h>

#define PCI_BARS              6
#define PCI_CONFIG_BYTES      256
#define PCI_NO_LINE           0xffU
#define PCI_ID(vendor, model) ((uint32_t)(vendor) << 16 | (model))

enum pci_request {
    /*
     * pci_claim. Turns the device on, and writes a struct pci_description to buffer 0. -ENODEV if
     * there is no such device, -EPERM if the caller's manifest doesn't name it.
     */
    PCI_CLAIM = 1,
    /*
     * pci_release, from rm alone, before it destroys a driver. Stops that driver's devices, so that
     * they neither write to memory that is about to be reused nor hold a shared line up.
     */
    PCI_RELEASE,
};

struct pci_claim {
    uint32_t id;    /* PCI_ID */
    uint32_t index; /* among the devices with that ID, in the order of their slots */
};
DECLARE_PAYLOAD(struct pci_claim, 8);

struct pci_release {
    endpoint_t driver;
};
DECLARE_PAYLOAD(struct pci_release, 4);

struct pci_bar {
    uint64_t start;
    uint64_t size; /* zero: unused */
    uint32_t is_ports;
    uint32_t reserved;
};

struct pci_description {
    struct pci_bar bars[PCI_BARS];
    uint32_t line; /* of the 8259s, level-triggered and perhaps shared; or PCI_NO_LINE */
    uint32_t reserved;
    uint8_t config[PCI_CONFIG_BYTES];
};

#endif
