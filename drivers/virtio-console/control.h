/* The conversation in which a virtio console announces its ports, and both ends open one. */
#ifndef DRIVERS_VIRTIO_CONSOLE_CONTROL_H
#define DRIVERS_VIRTIO_CONSOLE_CONTROL_H

#include "drivers/virtio/virtio.h"

/* Not port 0: that one is a console, whose output QEMU drops when the host reads too slowly. */
#define HOST_PORT 1U

enum host_state {
    HOST_AWAITED,
    HOST_CONNECTED,
    HOST_GONE,
};

int control_open(const struct virtio_device *device);

/* Opens the conversation, once the device runs. */
void control_start(void);

/* Answers whatever the device has said, and returns the state of the host's end. */
enum host_state control_serve(void);

#endif
