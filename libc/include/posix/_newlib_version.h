/* The release of newlib that the sysroot is built from. */
#ifndef __NEWLIB_VERSION_H
#define __NEWLIB_VERSION_H

#define _NEWLIB_VERSION       "3.3.0"
#define __NEWLIB__            3
#define __NEWLIB_MINOR__      3
#define __NEWLIB_PATCHLEVEL__ 0

#endif
