#ifndef SERVERS_NET_HOST_H
#define SERVERS_NET_HOST_H

#include "interfaces/protocols/net.h"

void host_describe(struct net_host *host);

#endif
