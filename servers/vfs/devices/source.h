/* The devices that need no driver. */
#ifndef SERVERS_VFS_DEVICES_SOURCE_H
#define SERVERS_VFS_DEVICES_SOURCE_H

#include "servers/vfs/files/file.h"

extern const struct file_operations source_null, source_zero, source_full, source_random;

#endif
