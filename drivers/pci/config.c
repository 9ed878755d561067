/* Reaches configuration space through the two ports that only this component may use. */
#include "drivers/pci/config.h"

#include <riffle/kernel.h>
#include <stdbool.h>
#include <string.h>

#define ADDRESS_PORT   0xcf8
#define DATA_PORT      0xcfc
#define ADDRESS_ENABLE 0x80000000U
#define WORD_BYTES     4U

#define BAR_IS_PORTS     0x1U
#define BAR_IS_WIDE      0x4U
#define BAR_PORT_FLAGS   0x3UL
#define BAR_MEMORY_FLAGS 0xfUL

/* Selects the word that holds `offset`, and returns the port of that byte. */
static uint16_t select_register(pci_address_t device, unsigned offset)
{
    unsigned within_word = offset % WORD_BYTES;
    kernel_port_write(ADDRESS_PORT, WORD_BYTES,
                      ADDRESS_ENABLE | (uint32_t)device << 8 | (offset - within_word));
    return (uint16_t)(DATA_PORT + within_word);
}

uint32_t config_read(pci_address_t device, unsigned offset, unsigned width)
{
    return (uint32_t)kernel_port_read(select_register(device, offset), width);
}

void config_write(pci_address_t device, unsigned offset, unsigned width, uint32_t value)
{
    kernel_port_write(select_register(device, offset), width, value);
}

void config_copy(pci_address_t device, uint8_t config[PCI_CONFIG_BYTES])
{
    for (unsigned offset = 0; offset < PCI_CONFIG_BYTES; offset += WORD_BYTES) {
        uint32_t word = config_read(device, offset, WORD_BYTES);
        memcpy(config + offset, &word, sizeof word);
    }
}

/* Adds one BAR register to a BAR's value, and to the mask of its bits that can be set. */
static void probe_register(pci_address_t device, unsigned index, unsigned shift, uint64_t *value,
                           uint64_t *settable)
{
    unsigned offset = PCI_FIRST_BAR + index * WORD_BYTES;
    uint32_t original = config_read(device, offset, WORD_BYTES);
    config_write(device, offset, WORD_BYTES, UINT32_MAX);
    *settable |= (uint64_t)config_read(device, offset, WORD_BYTES) << shift;
    config_write(device, offset, WORD_BYTES, original);
    *value |= (uint64_t)original << shift;
}

void config_measure_bars(pci_address_t device, struct pci_bar bars[PCI_BARS])
{
    config_write(device, PCI_COMMAND, 2, PCI_COMMAND_NO_INTERRUPT);
    for (unsigned index = 0; index < PCI_BARS; index++) {
        struct pci_bar *bar = &bars[index];
        uint64_t value = 0;
        uint64_t settable = 0;
        probe_register(device, index, 0, &value, &settable);
        bool is_ports = value & BAR_IS_PORTS;
        if (!is_ports && (value & BAR_IS_WIDE) && index + 1 < PCI_BARS) {
            probe_register(device, ++index, 32, &value, &settable);
        }
        uint64_t flags = is_ports ? BAR_PORT_FLAGS : BAR_MEMORY_FLAGS;
        settable &= ~flags;
        value &= ~flags;
        if (value != 0) { /* else the firmware gave it no place */
            *bar = (struct pci_bar){
                .start = value, .size = settable & -settable, .is_ports = is_ports};
        }
    }
}
