/* Calls to drivers, and /dev/host, whose other end speaks interfaces/protocols/character.h. */
#ifndef SERVERS_VFS_DEVICES_DEVICE_H
#define SERVERS_VFS_DEVICES_DEVICE_H

#include "servers/vfs/files/file.h"

/* Repeats the call if the driver is restarted meanwhile. -EIO if it stays away. */
int64_t device_call(endpoint_t driver, struct message *message);

void device_open_host(struct file *file);
void device_notified(endpoint_t driver);

/* Returns zero once no device, nor the card, has output left, and REPLY_LATER until then. */
int64_t device_drain_all(struct caller *caller);

#endif
