/* PCI configuration space, as the PCI Local Bus Specification 3.0 lays it out. */
#ifndef INTERFACES_HARDWARE_PCI_H
#define INTERFACES_HARDWARE_PCI_H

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

#endif
