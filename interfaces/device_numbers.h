/* The numbers of the character devices. They are Linux's, where Linux has such a device. */
#ifndef INTERFACES_DEVICE_NUMBERS_H
#define INTERFACES_DEVICE_NUMBERS_H

#include <sys/sysmacros.h>

#define DEVICE_NULL         makedev(1, 3)
#define DEVICE_ZERO         makedev(1, 5)
#define DEVICE_FULL         makedev(1, 7)
#define DEVICE_RANDOM       makedev(1, 8)
#define DEVICE_URANDOM      makedev(1, 9)
#define DEVICE_OWN_TERMINAL makedev(5, 0)
#define DEVICE_CONSOLE      makedev(5, 1)
#define DEVICE_NEW_MASTER   makedev(5, 2)
#define DEVICE_HOST         makedev(229, 0)

/* The minor number says which pseudo-terminal, or which of the caller's descriptors. */
#define MAJOR_SLAVE      136
#define MAJOR_DESCRIPTOR 240

/* Linux's TIOCGDEV: the number of the terminal that a descriptor leads to, in 32 bits. */
#define TERMINAL_GET_DEVICE 0x80045432

#endif
