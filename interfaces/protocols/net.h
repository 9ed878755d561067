/*
 * What vfs asks of net: IP sockets. net never holds a call: it does what it can at once, or
 * answers -EAGAIN. vfs keeps the descriptors and the waiting callers. After -EAGAIN or a poll, net
 * owes it a notification when that socket's readiness next changes; vfs then asks NET_CHANGES.
 *
 * No handle is used twice, even by a restarted net, which answers -ENETRESET for the old ones.
 *
 * An address is a `struct sockaddr` in the second buffer, whose size is the address's. Of one that
 * is given back, as much is written as fits, and the buffer may be left out.
 *
 * An error is the one that Linux would give. Types, flags and options are those of <sys/socket.h>.
 */
#ifndef INTERFACES_PROTOCOLS_NET_H
#define INTERFACES_PROTOCOLS_NET_H

#include <riffle/protocol.h>

/* A socket's slot is its handle modulo this. No handle is less. */
#define NET_SLOTS 1024

struct net_call {
    uint64_t socket;
    uint64_t patience_ns;  /* in a reply that asks for a wait: how long it may be. Zero: for ever */
    uint32_t address_size; /* in a reply: the whole size of the address given, or zero for none */
    int32_t family;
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

/* NET_GET_OPTION at this level gives a `struct net_host`, through any socket. */
#define NET_LEVEL_HOST 0x7269

#define NET_INTERFACES     2
#define NET_NAME_BYTES     16
#define NET_HARDWARE_BYTES 6
#define NET_IPV6_BYTES     16
#define NET_IPV6_ADDRESSES 4
#define NET_NAME_SERVERS   3

/* Addresses are in network order. One of IPv4 is zero if there is none. */
struct net_interface {
    char name[NET_NAME_BYTES];
    uint32_t index;
    uint32_t flags; /* those of <net/if.h> */
    uint32_t mtu;
    uint32_t ipv4;
    uint32_t ipv4_mask;
    uint8_t hardware[NET_HARDWARE_BYTES];
    uint16_t ipv6_count;
    uint8_t ipv6[NET_IPV6_ADDRESSES][NET_IPV6_BYTES];
};

struct net_host {
    uint32_t name_servers[NET_NAME_SERVERS]; /* from DHCP */
    uint32_t interface_count;
    struct net_interface interfaces[NET_INTERFACES];
};

/* clang-format off */
#define NET_REQUESTS(ROW)                                                                          \
    ROW(NET_CHANGES, net_changes, FROM(VFS), NONE, GIVES(net_changes), NONE, NONE,                 \
        "Tells which sockets have changed.")                                                       \
    ROW(NET_DRAIN, net_drain, FROM(VFS), NONE, NONE, NONE, NONE,                                   \
        "Before a power-off: -EAGAIN while bytes are on their way to another host.")               \
    ROW(NET_OPEN, net_open, FROM(VFS), TAKES(net_call), GIVES(net_call), NONE, NONE,               \
        "Takes a `family`, the type in `value` and the protocol in `level`. Replies with a new "   \
        "`socket`.")                                                                               \
    /* From here on, each is about a socket. */                                                    \
    ROW(NET_CLOSE, net_close, FROM(VFS), TAKES(net_call), GIVES(net_call), NONE, NONE,             \
        "What has been sent is still delivered. If `value` says that the caller can wait, and "    \
        "SO_LINGER that it should, the answer is -EAGAIN until then. The handle ends with any "    \
        "other answer.")                                                                           \
    ROW(NET_ACCEPT, net_accept, FROM(VFS), TAKES(net_call), GIVES(net_call), NONE, FILLS(address), \
        "Replies with a new `socket`, and its peer's `address`.")                                  \
    ROW(NET_CONNECT, net_connect, FROM(VFS), TAKES(net_call), GIVES(net_call), NONE,               \
        READS(address),                                                                            \
        "To `address`. A stream answers -EINPROGRESS, then -EALREADY until it is settled, and "    \
        "then once with the outcome.")                                                             \
    ROW(NET_SEND, net_send, FROM(VFS), TAKES(net_call), GIVES(net_call), READS(bytes),             \
        READS(address),                                                                            \
        "A datagram goes to `address`, if there is one. Returns how many bytes, which for "        \
        "a stream may be only some. A stream's reply has SOCK_STREAM in `value`, since only its "  \
        "-EPIPE comes with a signal. Here and in NET_RECEIVE, a nonzero `value` asks a stream "    \
        "to keep the error that it reports.")                                                      \
    ROW(NET_RECEIVE, net_receive, FROM(VFS), TAKES(net_call), GIVES(net_call), FILLS(bytes),       \
        FILLS(address),                                                                            \
        "Obeys MSG_PEEK and MSG_TRUNC in `flags`. Returns how many bytes, or zero at a stream's "  \
        "end. Of a datagram, it gives the sender's `address`, and the whole size in "              \
        "`value`.")                                                                                \
    ROW(NET_POLL, net_poll, FROM(VFS), TAKES(net_call), GIVES(net_call), NONE, NONE,               \
        "Returns the events of `<poll.h>` that hold.")                                             \
    ROW(NET_AVAILABLE, net_available, FROM(VFS), TAKES(net_call), GIVES(net_call), NONE, NONE,     \
        "Returns how many bytes there are to receive: of datagrams, the first one's.")             \
    /* These vfs passes on from programs, and sets only `socket` and `user`. */                    \
    ROW(NET_BIND, net_bind, FROM(VFS), TAKES(net_call), GIVES(net_call), NONE, READS(address),     \
        "To `address`.")                                                                           \
    ROW(NET_LISTEN, net_listen, FROM(VFS), TAKES(net_call), GIVES(net_call), NONE, NONE,           \
        "`value` is the backlog.")                                                                 \
    ROW(NET_SHUTDOWN, net_shutdown, FROM(VFS), TAKES(net_call), GIVES(net_call), NONE, NONE,       \
        "`value` is SHUT_RD, SHUT_WR or SHUT_RDWR.")                                               \
    ROW(NET_OWN_NAME, net_own_name, FROM(VFS), TAKES(net_call), GIVES(net_call), NONE,             \
        FILLS(address),                                                                            \
        "Gives the socket's `address`.")                                                           \
    ROW(NET_PEER_NAME, net_peer_name, FROM(VFS), TAKES(net_call), GIVES(net_call), NONE,           \
        FILLS(address),                                                                            \
        "Gives its peer's.")                                                                       \
    ROW(NET_SET_OPTION, net_set_option, FROM(VFS), TAKES(net_call), GIVES(net_call),               \
        READS(option), NONE,                                                                       \
        "`value` is the option's name.")                                                           \
    ROW(NET_GET_OPTION, net_get_option, FROM(VFS), TAKES(net_call), GIVES(net_call),               \
        FILLS(option), NONE,                                                                       \
        "`value` is the option's name. Writes what fits, and returns that size.")
/* clang-format on */
DECLARE_PROTOCOL(NET, net);

#define NET_FIRST_ABOUT_SOCKET NET_CLOSE
#define NET_FIRST_PASSED_ON    NET_BIND
#define NET_LAST_PASSED_ON     NET_GET_OPTION

#endif
