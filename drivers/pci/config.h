/* Access to a device's configuration space. */
#ifndef DRIVERS_PCI_CONFIG_H
#define DRIVERS_PCI_CONFIG_H

#include "interfaces/hardware/pci.h"
#include "interfaces/protocols/pci.h"

/* Bus, slot and function, in 8, 5 and 3 bits. */
typedef uint16_t pci_address_t;

/* `width` is 1, 2 or 4, and divides `offset`. */
uint32_t config_read(pci_address_t device, unsigned offset, unsigned width);
void config_write(pci_address_t device, unsigned offset, unsigned width, uint32_t value);

void config_copy(pci_address_t device, uint8_t config[PCI_CONFIG_BYTES]);

/* Leaves the device deaf to its ports and memory, as it must be while they are measured. */
void config_measure_bars(pci_address_t device, struct pci_bar bars[PCI_BARS]);

#endif
