/*
 * What vfs asks of net: IPv4 sockets. net never holds a call: it does what it can at once, or
 * answers -EAGAIN. vfs keeps the descriptors and the waiting callers. After -EAGAIN or a poll, net
 * owes it a notification when that socket's readiness next changes; vfs then asks NET_CHANGES.
 *
 * No handle is used twice, even by a restarted net, which answers -ENETRESET for the old ones.
 *
 * Every request and reply has a net_call as its payload. A result is zero unless stated, or the
 * negated errno that Linux would give. Types, flags and options are those of <sys/socket.h>.
 */
#ifndef INTERFACES_PROTOCOLS_NET_H
#define INTERFACES_PROTOCOLS_NET_H

#include <riffle/message.h>

/* A socket's slot is its handle modulo this. No handle is less. */
#define NET_SLOTS 1024

enum net_request {
    /* `value` is the type, and `level` the protocol. Replies with a new `socket`. */
    NET_OPEN = 1,
    /*
     * What has been sent is still delivered. If `value` says that the caller can wait, and
     * SO_LINGER that it should, the answer is -EAGAIN until then. The handle ends with any other
     * answer.
     */
    NET_CLOSE,
    /* Replies with a new `socket`, and its peer's `address`. */
    NET_ACCEPT,
    /*
     * To `address`. A stream answers -EINPROGRESS, then -EALREADY until it is settled, and then
     * once with the outcome.
     */
    NET_CONNECT,
    /*
     * Takes from buffer 0; a datagram goes to `address`, if that has a family. Returns how many
     * bytes, which for a stream may be only some. A stream's reply has SOCK_STREAM in `value`,
     * since only its -EPIPE comes with a signal. Here and in the next, a nonzero `value` asks a
     * stream to keep the error that it reports.
     */
    NET_SEND,
    /*
     * Fills buffer 0, and obeys MSG_PEEK and MSG_TRUNC in `flags`. Returns how many bytes, or zero
     * at a stream's end. Of a datagram, the reply has the sender's `address` and the whole size in
     * `value`.
     */
    NET_RECEIVE,
    /* Returns the events of <poll.h> that hold. */
    NET_POLL,
    /* Returns how many bytes there are to receive: of datagrams, the first one's. */
    NET_AVAILABLE,
    /* Replies with a net_changes. */
    NET_CHANGES,

    /* vfs passes these on from programs, and sets only `socket` and `user`. */
    NET_BIND,       /* to `address` */
    NET_LISTEN,     /* `value` is the backlog */
    NET_SHUTDOWN,   /* `value` is SHUT_RD, SHUT_WR or SHUT_RDWR */
    NET_OWN_NAME,   /* replies with the `address` */
    NET_PEER_NAME,  /* likewise */
    NET_SET_OPTION, /* `value` is its name; in: its value */
    NET_GET_OPTION, /* `value` is its name; out: what fits of its value. Returns that size */

    /* vfs's own again. Before a power-off: -EAGAIN while bytes are on their way to another host. */
    NET_DRAIN,
    NET_REQUEST_COUNT,
};

/* The start of a struct sockaddr_in, so `port` and `host` are in network order. */
struct net_address {
    uint16_t family; /* AF_UNSPEC if there is no address */
    uint16_t port;
    uint32_t host;
};

struct net_call {
    uint64_t socket;
    uint64_t patience_ns; /* in a reply that asks for a wait: how long it may be. Zero: for ever */
    struct net_address address;
    uint32_t user; /* the caller's effective ID */
    uint32_t flags;
    int32_t level;
    int32_t value;
};
DECLARE_PAYLOAD(struct net_call, 40);

/* Some of the slots whose sockets have changed since vfs last asked. */
struct net_changes {
    uint64_t slots; /* a bit for each, from `first_slot` on */
    uint32_t first_slot;
    uint32_t are_more;
};
DECLARE_PAYLOAD(struct net_changes, 16);

#endif
