/* What becomes of a stream once its descriptor is gone: it goes on delivering what it holds. */
#ifndef SERVERS_NET_CLOSING_H
#define SERVERS_NET_CLOSING_H

#include "socket.h"

socket_handler closing_close;

/* Frees it, if nothing refers to it any more. Never from inside lwIP. */
void closing_tend(struct socket *socket);

/* Ends it, if it has been closed and stuck for too long. */
void closing_tick(struct socket *socket);

/* Nobody is charged for connections in TIME_WAIT, so only the newest are kept. */
void closing_limit_time_wait(void);

/* NET_DRAIN. */
int closing_drain(void);

#endif
