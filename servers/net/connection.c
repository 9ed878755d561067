/*
 * lwIP frees a control block whenever its connection ends, and says so through `forget`: so a
 * socket's `tcp` is live or NULL. A callback never frees a socket, since lwIP may call another
 * right after. The sweep does that.
 */
#include "connection.h"

#include "stack.h"

#include <errno.h>
#include <lwip/priv/tcp_priv.h>
#include <netinet/in.h>

#define OWNER_ARGUMENT 0 /* the index of the control block's one extra argument */

/* A closed socket gets this long to deliver what it holds. */
#define ORPHAN_NS (300 * 1000000000ULL)

/* Nobody is charged for connections in TIME_WAIT, so only the newest are kept. */
#define TIME_WAIT_LIMIT 256

static bool is_sweep_due;

static void forget(uint8_t index, void *argument)
{
    (void)index;
    struct socket *socket = argument;
    if (socket) {
        socket->tcp = NULL;
        socket_changed(socket);
        is_sweep_due = true;
    }
}

static const struct tcp_ext_arg_callbacks owner_callbacks = {.destroy = forget};

/* Sees each segment before lwIP acknowledges it. One that is turned away will be sent again. */
bool connection_admits(const struct tcp_pcb *tcp, uint32_t sequence, const struct pbuf *payload)
{
    const struct socket *socket = tcp_ext_arg_get(tcp, OWNER_ARGUMENT);
    if (!socket || socket->closed_ns || tcp->state == LISTEN || payload->tot_len == 0) {
        return true;
    }
    /* One that comes early enters the ring unasked, behind those that fill the gap. */
    uint32_t gap = sequence - tcp->rcv_nxt;
    uint32_t reach = (gap < TCP_WND ? gap : 0) + payload->tot_len;
    return socket_may_grow(socket, ring_growth(&socket->received, reach));
}

static void failed(void *argument, err_t error)
{
    struct socket *socket = argument;
    if (error == ERR_CLSD) {
        return;
    }
    if (error != ERR_RST) {
        socket->error = ETIMEDOUT;
    } else if (!socket->was_established) {
        socket->error = ECONNREFUSED;
    } else {
        socket->error = socket->has_peer_finished ? EPIPE : ECONNRESET;
    }
}

static void attach(struct socket *socket, struct tcp_pcb *tcp)
{
    socket->tcp = tcp;
    tcp_arg(tcp, socket);
    tcp_ext_arg_set_callbacks(tcp, OWNER_ARGUMENT, &owner_callbacks);
    tcp_ext_arg_set(tcp, OWNER_ARGUMENT, socket);
    options_apply(socket);
    if (socket->state != SOCKET_LISTENING) {
        tcp_err(tcp, failed);
        tcp_recv(tcp, stream_received);
        tcp_sent(tcp, stream_acknowledged);
    }
}

static void silence(struct tcp_pcb *tcp)
{
    tcp_err(tcp, NULL);
    tcp_recv(tcp, NULL);
    tcp_sent(tcp, NULL);
}

/* Leaves the control block to lwIP. */
static struct tcp_pcb *detach(struct socket *socket)
{
    struct tcp_pcb *tcp = socket->tcp;
    tcp_ext_arg_set(tcp, OWNER_ARGUMENT, NULL);
    socket->tcp = NULL;
    return tcp;
}

static void reset(struct socket *socket)
{
    if (socket->tcp) {
        silence(socket->tcp);
        tcp_abort(socket->tcp);
    }
}

int connection_bind(struct socket *socket, struct net_address address)
{
    struct tcp_pcb *tcp = tcp_new();
    if (!tcp) {
        return -ENOMEM;
    }
    attach(socket, tcp);
    const ip_addr_t host = {.addr = address.host};
    if (tcp_bind(tcp, &host, ntohs(address.port)) != ERR_OK) {
        reset(socket);
        return -EADDRINUSE;
    }
    socket->local = address_from(address.host, tcp->local_port);
    return 0;
}

/* Gives an idle socket a control block: with a port of lwIP's choice, unless it was bound. */
static int prepare(struct socket *socket)
{
    if (socket->tcp) {
        return 0;
    }
    bool is_taken = socket->bound.port != 0 && address_is_taken(socket, socket->bound);
    return is_taken ? -EADDRINUSE : connection_bind(socket, socket->bound);
}

static void become_idle(struct socket *socket)
{
    socket->state = SOCKET_IDLE;
    socket->local = address_from(socket->bound.host, ntohs(socket->bound.port));
    socket_changed(socket);
}

static err_t connected(void *argument, struct tcp_pcb *tcp, err_t error)
{
    (void)tcp;
    struct socket *socket = argument;
    socket->was_established = true;
    socket_changed(socket);
    return error;
}

static int report_outcome(struct socket *socket)
{
    if (socket->was_established) {
        socket->state = SOCKET_CONNECTED;
        return 0;
    }
    if (socket->tcp) {
        return -EALREADY;
    }
    become_idle(socket);
    return socket->error ? socket_take_error(socket) : -ECONNABORTED;
}

int64_t connection_connect(struct socket *socket, const struct request *request)
{
    if (socket->state != SOCKET_IDLE) {
        return socket->state == SOCKET_CONNECTING ? report_outcome(socket) : -EISCONN;
    }
    struct net_address peer = request->arguments->address;
    uint32_t source = 0;
    int error = address_route(socket, &peer, &source);
    error = error ? error : prepare(socket);
    if (error) {
        return error;
    }
    const ip_addr_t host = {.addr = peer.host};
    /* Only with this option does lwIP look for another connection between the same two ends. */
    ip_set_option(socket->tcp, SOF_REUSEADDR);
    err_t outcome = tcp_connect(socket->tcp, &host, ntohs(peer.port), connected);
    options_apply(socket);
    if (outcome != ERR_OK) {
        return outcome == ERR_USE ? -EADDRNOTAVAIL : stack_error(outcome);
    }
    socket->state = SOCKET_CONNECTING;
    socket->local.host = source;
    socket->peer = peer;
    return -EINPROGRESS;
}

/* An error makes lwIP reset the connection. */
static err_t arrived(void *argument, struct tcp_pcb *tcp, err_t error)
{
    struct socket *listener = argument;
    struct socket *socket = NULL;
    if (error != ERR_OK || socket_create(&stream_kind, listener->owner, &socket) != 0) {
        return ERR_MEM;
    }
    socket->state = SOCKET_CONNECTED;
    socket->was_established = true;
    socket->options = listener->options;
    socket->local = address_from(tcp->local_ip.addr, tcp->local_port);
    socket->peer = address_from(tcp->remote_ip.addr, tcp->remote_port);
    socket->listener = listener;
    attach(socket, tcp);
    tcp_backlog_delayed(tcp);
    socket_changed(listener);
    return ERR_OK;
}

int64_t request_listen(struct socket *socket, const struct request *request)
{
    /* As on Linux, one more may wait than was asked for. */
    uint32_t wanted = (uint32_t)request->arguments->value;
    uint8_t backlog = (uint8_t)((wanted < SOMAXCONN ? wanted : SOMAXCONN) + 1);
    if (socket->state == SOCKET_LISTENING) {
        tcp_backlog_set(socket->tcp, backlog);
        return 0;
    }
    int error = socket->state == SOCKET_IDLE ? prepare(socket) : -EINVAL;
    if (error || address_is_taken(socket, socket->local)) {
        return error ? error : -EADDRINUSE;
    }
    /* lwIP trades the control block for a smaller one. */
    struct tcp_pcb *unconnected = detach(socket);
    struct tcp_pcb *listening = tcp_listen_with_backlog(unconnected, backlog);
    if (!listening) {
        attach(socket, unconnected);
        return -ENOMEM;
    }
    socket->state = SOCKET_LISTENING;
    attach(socket, listening);
    tcp_accept(listening, arrived);
    return 0;
}

struct socket *connection_waiting_at(const struct socket *listener)
{
    struct socket *oldest = NULL;
    for (struct socket *socket = socket_next(NULL); socket; socket = socket_next(socket)) {
        if (socket->listener == listener && (!oldest || socket->handle < oldest->handle)) {
            oldest = socket;
        }
    }
    return oldest;
}

int64_t request_accept(struct socket *listener, const struct request *request)
{
    if (listener->state != SOCKET_LISTENING) {
        return -EINVAL;
    }
    struct socket *socket = connection_waiting_at(listener);
    if (!socket) {
        return -EAGAIN;
    }
    socket->listener = NULL;
    if (socket->tcp) {
        tcp_backlog_accepted(socket->tcp);
    }
    request->reply->socket = socket->handle;
    request->reply->address = socket->peer;
    return 0;
}

static void stop_listening(struct socket *listener)
{
    for (struct socket *socket; (socket = connection_waiting_at(listener));) {
        reset(socket);
        socket_destroy(socket);
    }
    tcp_close(listener->tcp);
    become_idle(listener);
}

int64_t connection_shut_down(struct socket *socket, const struct request *request)
{
    int how = request->arguments->value;
    if (socket->state == SOCKET_LISTENING) {
        if (how != SHUT_WR) {
            stop_listening(socket);
        }
        return 0;
    }
    if (socket->state == SOCKET_IDLE || !socket->tcp) {
        return -ENOTCONN;
    }
    if (!socket->was_established) {
        reset(socket);
        socket->error = ECONNRESET;
        return 0;
    }
    if (how != SHUT_RD && !socket->is_sending_shut) {
        tcp_shutdown(socket->tcp, false, true);
    }
    socket->is_receiving_shut |= how != SHUT_WR;
    socket->is_sending_shut |= how != SHUT_RD;
    socket_changed(socket);
    return 0;
}

int64_t connection_close(struct socket *socket, const struct request *request)
{
    (void)request;
    bool is_abrupt = socket->options.lingers && socket->options.linger_seconds == 0;
    if (socket->state == SOCKET_LISTENING) {
        stop_listening(socket);
    } else if (is_abrupt || socket->received.count > 0) {
        reset(socket);
    } else if (socket->tcp) {
        silence(socket->tcp);
        socket->tcp->tmr = tcp_ticks; /* the time-outs of closing count from now */
        tcp_close(socket->tcp);
    }
    ring_discard(&socket->received);
    socket->closed_ns = kernel_clock();
    is_sweep_due = true;
    return 0;
}

static void sweep_one(struct socket *socket, uint64_t now_ns)
{
    /* lwIP gives up this state after a fixed time, even if the peer is only slow to read. */
    if (socket->tcp && socket->tcp->state == LAST_ACK && socket->tcp->unsent) {
        socket->tcp->tmr = tcp_ticks;
    }
    if (socket->closed_ns && socket->tcp) {
        if (socket->tcp->state == TIME_WAIT) {
            detach(socket);
        } else if (now_ns - socket->closed_ns > ORPHAN_NS) {
            reset(socket);
        }
    }
    /* One that was reset before it was accepted has left the backlog, which alone limits them. */
    if (!socket->tcp && (socket->closed_ns || socket->listener)) {
        socket_destroy(socket);
    }
}

void connection_sweep(void)
{
    uint64_t now_ns = kernel_clock();
    struct socket *next_socket = NULL;
    for (struct socket *socket = socket_next(NULL); socket; socket = next_socket) {
        next_socket = socket_next(socket);
        sweep_one(socket, now_ns);
    }
    unsigned count = 0;
    struct tcp_pcb *next = NULL;
    for (struct tcp_pcb *tcp = tcp_tw_pcbs; tcp; tcp = next) {
        next = tcp->next;
        if (++count > TIME_WAIT_LIMIT) {
            tcp_abort(tcp);
        }
    }
    is_sweep_due = false;
}

void connection_sweep_if_due(void)
{
    if (is_sweep_due) {
        connection_sweep();
    }
}
