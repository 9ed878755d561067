/* How streams begin and end. stream.c has what happens in between. */
#ifndef SERVERS_NET_CONNECTION_H
#define SERVERS_NET_CONNECTION_H

#include "socket.h"

#include <lwip/tcp.h>

socket_handler request_listen, request_accept;
socket_handler connection_connect, connection_shut_down, connection_close;
int connection_bind(struct socket *socket, struct net_address address);

/* The oldest connection that waits to be accepted, or NULL. */
struct socket *connection_waiting_at(const struct socket *listener);

/* Frees the sockets that nothing refers to any more. Never from inside lwIP. */
void connection_sweep(void);
void connection_sweep_if_due(void);

/* lwIP's callbacks, in stream.c. */
err_t stream_received(void *argument, struct tcp_pcb *tcp, struct pbuf *packet, err_t error);
err_t stream_acknowledged(void *argument, struct tcp_pcb *tcp, uint16_t size);

#endif
