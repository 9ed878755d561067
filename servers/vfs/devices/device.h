/* Files whose other end is a component that speaks interfaces/protocols/character.h. */
#ifndef SERVERS_VFS_DEVICES_DEVICE_H
#define SERVERS_VFS_DEVICES_DEVICE_H

#include "servers/vfs/files/file.h"

void device_open(struct file *file, endpoint_t driver);
void device_notified(endpoint_t driver);

/* Returns zero once no device, nor the card, has output left, and REPLY_LATER until then. */
int64_t device_drain_all(struct caller *caller);

/* Its file operations, which a terminal wraps. */
int64_t device_read(struct file *file, const struct transfer *request, struct buffer bytes);
int64_t device_write(struct file *file, const struct transfer *request, struct buffer bytes);
unsigned device_poll(struct file *file);
int64_t device_control(struct file *file, struct caller *caller,
                       const struct vfs_control *arguments, struct buffer argument);

#endif
