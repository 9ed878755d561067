/*
 * The system's own components, which keep these endpoints through every move and restart. The
 * kernel knows none of them.
 */
#ifndef RIFFLE_ENDPOINTS_H
#define RIFFLE_ENDPOINTS_H

#include <riffle/message.h>

enum {
    ENDPOINT_RM = ENDPOINT_FIRST,
    ENDPOINT_VM,
    ENDPOINT_PM,
    ENDPOINT_VFS,
    ENDPOINT_EXT2,
    ENDPOINT_TTY,
    ENDPOINT_UART,
    ENDPOINT_PCI,
    ENDPOINT_VIRTIO_BLK,
    ENDPOINT_VIRTIO_CONSOLE,
    ENDPOINT_VIRTIO_RNG,
    ENDPOINT_VIRTIO_NET,
    ENDPOINT_NET,
    ENDPOINT_TMPFS,
    ENDPOINT_ATTEST,
    ENDPOINT_CONSOLE,
    ENDPOINT_VIRTIO_9P,
    ENDPOINT_HOSTFS,
    NAMED_ENDPOINTS,
};

#endif
