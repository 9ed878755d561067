/* Device numbers. Below 4096 and 2^20 they are encoded as in an ext2 inode. */
#ifndef _SYS_SYSMACROS_H
#define _SYS_SYSMACROS_H

#include <sys/types.h>

#define major(device) ((unsigned)((dev_t)(device) >> 8 & 0xfff))
#define minor(device) ((unsigned)(((dev_t)(device) & 0xff) | ((dev_t)(device) >> 12 & 0xfff00)))
#define makedev(major, minor)                                                                      \
    (((dev_t)(major) & 0xfff) << 8 | ((dev_t)(minor) & 0xff) | ((dev_t)(minor) & 0xfff00) << 12)

#endif
