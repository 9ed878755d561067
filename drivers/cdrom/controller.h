/*
 * What a CD drive is plugged into. Each polls, with the drive's interrupt off: a sector is read
 * once in a boot, and whoever asked for it is waiting anyway.
 */
#ifndef DRIVERS_CDROM_CONTROLLER_H
#define DRIVERS_CDROM_CONTROLLER_H

#include "drivers/cdrom/cdrom.h"
#include "interfaces/protocols/pci.h"

#define PACKET_BYTES 12
#define TIMEOUT_NS   1000000000UL

/* ATA's, whichever way they reach the drive. */
enum {
    FEATURE_DMA = 0x01,
    STATUS_ERROR = 0x01,
    STATUS_WANTS_DATA = 0x08,
    STATUS_BUSY = 0x80,
    COMMAND_PACKET = 0xa0,
};

struct controller {
    uint32_t pci_id;
    int (*open)(const struct pci_description *device);
    bool (*select)(unsigned drive); /* false if it is plain that no CD drive is there */
    /* Sends a command that reads so many sectors. Returns them, or NULL. */
    const uint8_t *(*read)(const uint8_t packet[PACKET_BYTES], uint32_t count);
};

extern const struct controller ide_controller;
extern const struct controller ahci_controller;

#endif
