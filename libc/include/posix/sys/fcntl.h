/* What Riffle adds to newlib's <fcntl.h>. */
#ifndef _SYS_FCNTL_H
#define _SYS_FCNTL_H

#include <sys/_default_fcntl.h>

#define O_DSYNC  O_SYNC
#define O_RSYNC  O_SYNC
#define O_NDELAY O_NONBLOCK

#ifndef SEEK_SET
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#endif

#endif
