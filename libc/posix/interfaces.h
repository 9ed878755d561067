/* What net knows of this host's interfaces. Each returns what POSIX does: -1 with errno. */
#ifndef POSIX_INTERFACES_H
#define POSIX_INTERFACES_H

#include "interfaces/protocols/net.h"

/* It needs a free descriptor. */
int __describe_host(struct net_host *host);

/* An ioctl from SIOCGIFNAME to SIOCGIFINDEX, which any socket answers. */
int __ask_about_interface(int descriptor, unsigned long command, void *argument);

#endif
