/* PCI configuration space, as the PCI Local Bus Specification 3.0 lays it out. */
#ifndef DRIVERS_PCI_CONFIG_H
#define DRIVERS_PCI_CONFIG_H

#include "drivers/pci/protocol.h"

/* Bus, slot and function, in 8, 5 and 3 bits. */
typedef uint16_t pci_address_t;

enum pci_register {
    PCI_VENDOR = 0x00,
    PCI_MODEL = 0x02,
    PCI_COMMAND = 0x04,
    PCI_HEADER_TYPE = 0x0e,
    PCI_FIRST_BAR = 0x10,
    PCI_SECONDARY_BUS = 0x19, /* of a bridge */
    PCI_CAPABILITIES = 0x34,
    PCI_INTERRUPT_LINE = 0x3c,
    PCI_INTERRUPT_PIN = 0x3d,
    PCI_HEADER_END = 0x40,
};

enum pci_command {
    PCI_COMMAND_PORTS = 1 << 0,
    PCI_COMMAND_MEMORY = 1 << 1,
    PCI_COMMAND_BUS_MASTER = 1 << 2,
    PCI_COMMAND_NO_INTERRUPT = 1 << 10,
};

/* `width` is 1, 2 or 4, and divides `offset`. */
uint32_t config_read(pci_address_t device, unsigned offset, unsigned width);
void config_write(pci_address_t device, unsigned offset, unsigned width, uint32_t value);

void config_copy(pci_address_t device, uint8_t config[PCI_CONFIG_BYTES]);

/* Leaves the device deaf to its ports and memory, as it must be while they are measured. */
void config_measure_bars(pci_address_t device, struct pci_bar bars[PCI_BARS]);

#endif
