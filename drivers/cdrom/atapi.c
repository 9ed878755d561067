/* ATAPI's READ (10), through whichever controller the machine has. */
#include "drivers/cdrom/controller.h"

#include <errno.h>
#include <riffle/component.h>

#define ATTEMPTS     3 /* a drive refuses the first command after a reset or a new disc */
#define SCSI_READ_10 0x28

static const struct controller *controller;

static int open_controller(const struct controller *candidate)
{
    struct pci_description device = {0};
    int error = (int)ask_pci_claim(ENDPOINT_PCI, (struct pci_claim){.id = candidate->pci_id},
                                   buffer_out(&device, sizeof device));
    controller = candidate;
    return error != 0 ? error : controller->open(&device);
}

int atapi_open(void)
{
    int error = open_controller(&ahci_controller);
    return error == -ENODEV ? open_controller(&ide_controller) : error;
}

bool atapi_select(unsigned drive)
{
    return controller->select(drive) && atapi_read(0, 1) != NULL;
}

const uint8_t *atapi_read(uint32_t sector, uint32_t count)
{
    /* Numbers are big-endian. */
    const uint8_t packet[PACKET_BYTES] = {
        SCSI_READ_10,
        0,
        (uint8_t)(sector >> 24),
        (uint8_t)(sector >> 16),
        (uint8_t)(sector >> 8),
        (uint8_t)sector,
        0,
        0,
        (uint8_t)count,
    };
    const uint8_t *data = NULL;
    for (int attempt = 0; attempt < ATTEMPTS && data == NULL; attempt++) {
        data = controller->read(packet, count);
    }
    return data;
}
