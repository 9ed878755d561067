/* Network byte order. The conversions to and from text are absent, with the network. */
#ifndef _ARPA_INET_H
#define _ARPA_INET_H

#include <netinet/in.h>

#endif
