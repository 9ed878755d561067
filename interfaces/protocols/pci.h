/*
 * What pci serves. A driver never touches configuration space: it gets a copy, and the rights to
 * the ports, memory and interrupt line of a device that its manifest names.
 */
#ifndef INTERFACES_PROTOCOLS_PCI_H
#define INTERFACES_PROTOCOLS_PCI_H

#include <riffle/protocol.h>

#define PCI_BARS              6
#define PCI_CONFIG_BYTES      256
#define PCI_NO_LINE           0xffU
#define PCI_ID(vendor, model) ((uint32_t)(vendor) << 16 | (model))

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

/* clang-format off */
#define PCI_REQUESTS(ROW)                                                                          \
    ROW(PCI_CLAIM, pci_claim, FROM_ANYONE, TAKES(pci_claim), NONE, FILLS(description), NONE,       \
        "Turns the device on, and writes a `struct pci_description`. -ENODEV if there is no "      \
        "such device, -EPERM if the caller's manifest doesn't name it, -EBUSY if the IOMMU has "   \
        "it in another driver's domain.")                                                          \
    ROW(PCI_RELEASE, pci_release, FROM(RM), TAKES(pci_release), NONE, NONE, NONE,                  \
        "Before a driver is destroyed: stops its devices, so that they neither write to memory "   \
        "that is about to be reused nor hold a shared line up.")
/* clang-format on */
DECLARE_PROTOCOL(PCI, pci);

#endif
