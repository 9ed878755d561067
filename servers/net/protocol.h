/*
 * What vfs asks of net: IPv4 sockets. net never holds a call: it does what it can at once, or
 * answers -EAGAIN. vfs keeps the descriptors, the waiting callers and their time limits. Whenever a
 * socket's readiness may have changed, net marks it and notifies vfs, which then asks NET_CHANGES.
 * A spare mark is harmless.
 *
 * vfs numbers the sockets, so a restarted net can't mistake an old one for a new one. It answers
 * -ENETRESET for a number that it doesn't know, and begins with every number marked.
 *
 * Every request and reply has a net_call as its payload. A result is zero unless stated, or the
 * negated errno that Linux would give. Types, flags and options are those of <sys/socket.h>.
 */
#ifndef SERVERS_NET_PROTOCOL_H
#define SERVERS_NET_PROTOCOL_H

#include <riffle/message.h>

#define NET_SOCKETS 1024

enum net_request {
    /* Makes `socket`. `value` is the type, without flags, and `name` the protocol. */
    NET_OPEN = 1,
    /* Frees the number at once. What has been sent is still delivered. */
    NET_CLOSE,
    /* Makes the socket numbered `value`. Replies with its peer's address. -EAGAIN. */
    NET_ACCEPT,
    /*
     * To `address`. A stream answers -EINPROGRESS, then -EALREADY until it is settled. After that,
     * the next request has the outcome, zero or the error, unless SO_ERROR took the error first.
     */
    NET_CONNECT,
    /*
     * Takes from buffer 0, which may be empty; a datagram goes to `address`, if that has a family.
     * Returns how many bytes, which for a stream may be only some. -EAGAIN; -EPIPE.
     */
    NET_SEND,
    /*
     * Fills buffer 0. Returns how many bytes, zero at a stream's end, or -EAGAIN. Of a datagram,
     * the reply has the sender's address, and the whole length in `value`. Obeys MSG_PEEK in
     * `flags`.
     */
    NET_RECEIVE,
    /* Returns the events of <poll.h> that hold: POLLIN, POLLOUT, POLLERR and POLLHUP. */
    NET_POLL,
    /* Returns how many bytes there are to receive: of datagrams, the first one's. */
    NET_AVAILABLE,
    /* Writes a struct net_changes to buffer 0, and clears the marks. */
    NET_CHANGES,

    /* vfs passes the rest on from programs, and changes only `socket` and `user`. */
    NET_BIND,       /* to `address`; a port below 1024 is root's */
    NET_LISTEN,     /* `value` is the backlog */
    NET_SHUTDOWN,   /* `value` is SHUT_RD, SHUT_WR or SHUT_RDWR */
    NET_OWN_NAME,   /* replies with the address */
    NET_PEER_NAME,  /* replies with the address */
    NET_SET_OPTION, /* `level`, `name`; the value is in buffer 0 */
    NET_GET_OPTION, /* `level`, `name`; writes what fits to buffer 0, and returns that size */
    NET_REQUEST_COUNT,
};

/* The start of a struct sockaddr_in, so `port` and `host` are in network order. */
struct net_address {
    uint16_t family; /* AF_UNSPEC if there is no address */
    uint16_t port;
    uint32_t host;
};

struct net_call {
    uint32_t socket; /* below NET_SOCKETS */
    uint32_t user;   /* the caller's effective ID */
    uint32_t flags;
    int32_t value;
    int32_t level;
    int32_t name;
    struct net_address address;
};
DECLARE_PAYLOAD(struct net_call, 32);

#define NET_MARKS_A_WORD 64

/* Socket N is bit N % 64 of word N / 64. */
struct net_changes {
    uint64_t marks[NET_SOCKETS / NET_MARKS_A_WORD];
};

#endif
