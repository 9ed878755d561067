/*
 * A local socket, and what the files of this folder share. All that is sent waits in the
 * receiver's inbox, and those who find that full wait in the receiver's line.
 */
#ifndef SERVERS_VFS_STREAMS_LOCAL_SOCKET_H
#define SERVERS_VFS_STREAMS_LOCAL_SOCKET_H

#include "inbox.h"
#include "local.h"
#include "servers/vfs/process.h"

#include <sys/socket.h>

enum local_state {
    LOCAL_IDLE, /* as a datagram socket always is */
    LOCAL_LISTENING,
    LOCAL_CONNECTED, /* and it stays so when its peer has closed */
};

enum local_shutdown {
    SHUT_RECEIVING = 1 << 0,
    SHUT_SENDING = 1 << 1,
    SHUT_BOTH = SHUT_RECEIVING | SHUT_SENDING,
};

struct local_options {
    uint32_t switches; /* a bit for each option that is on, by its number */
    uint32_t send_size;
    uint32_t receive_size;
    uint32_t low_water;
    uint64_t send_patience_ns; /* zero: for ever */
    uint64_t receive_patience_ns;
    struct linger linger;
};

struct local_socket {
    int32_t type;
    uint32_t references; /* its file's, and those of sockets and callers that point to it */
    struct file *file;   /* NULL once it is closed */
    enum local_state state;
    uint32_t shutdown;
    int32_t error; /* negated; it is reported once */
    uint32_t backlog;
    struct local_options options;

    struct local_name name;
    struct vnode *vnode;  /* of its name, if that is in the file system */
    bool is_in_abstracts; /* it owns its abstract name, as an accepted socket doesn't */
    RB_ENTRY(local_socket) in_abstracts;

    struct local_socket *peer;
    struct sender peer_credentials; /* a listener has its own here, for its clients */

    struct inbox inbox;
    struct wait_queue waiters;         /* in poll */
    struct wait_queue readers;         /* a line of those in a receive or accept */
    struct wait_queue writers;         /* a line of those who send or connect to it */
    LIST_HEAD(, local_socket) held_up; /* sockets that have it as their peer, and found no room */
    LIST_ENTRY(local_socket) in_held_up;
    bool is_held_up;
};

/* socket.c */

/* A socket in a file that has one reference, and no descriptor. Zero, -ENFILE or -ENOMEM. */
int local_create(int32_t type, uint32_t flags, struct local_socket **socket);

/* `peer` may be NULL. */
void local_set_peer(struct local_socket *socket, struct local_socket *peer);
int local_take_error(struct local_socket *socket);

/* room.c */

bool local_is_full(const struct local_socket *target);

/* If the answer is no, the socket's `waiters` are woken when that changes. */
bool local_check_writable(struct local_socket *socket);
void local_stop_checking(struct local_socket *socket);

void local_note_arrival(struct local_socket *socket);
void local_note_room(struct local_socket *socket);

/* After a change of state: wakes whoever waits for anything of the socket's. */
void local_wake_all(struct local_socket *socket);

/* These return what a handler should. `flags` may have MSG_DONTWAIT. */
int64_t local_await_arrival(struct local_socket *socket, struct caller *caller, uint32_t flags);
int64_t local_await_room(struct local_socket *socket, struct local_socket *target,
                         struct caller *caller, uint32_t flags);

/* names.c */

int64_t local_bind(struct local_socket *socket, const struct socket_request *request);
void local_unbind(struct local_socket *socket);

/* A socket that passes credentials gets an abstract name before it connects or sends. */
int local_bind_if_needed(struct local_socket *socket);

/* The socket of that type that has the request's address. May return FS_BUSY. */
int local_find(const struct socket_request *request, int32_t type, struct local_socket **found);

/* Writes what fits of the name, which may be none, to the request's address. */
int local_give_name(const struct local_name *name, const struct socket_request *request);

/* The same for a socket's name, which is at least a family. */
int local_give_name_of(const struct local_socket *socket, const struct socket_request *request);

/* connection.c */

int64_t local_listen(struct local_socket *socket, const struct socket_request *request);
int64_t local_connect(struct local_socket *socket, const struct socket_request *request);
int64_t local_accept(struct local_socket *socket, const struct socket_request *request);
int64_t local_shut_down(struct local_socket *socket, const struct socket_request *request);

/* Makes two new sockets each other's peers. */
void local_pair(struct local_socket *first, struct local_socket *second,
                const struct process *maker);

/* A datagram socket takes another peer, or none, and loses what the old one had sent. */
void local_change_peer(struct local_socket *socket, struct local_socket *peer);

/* A datagram socket that has a peer hears nobody else. */
bool local_may_send(const struct local_socket *socket, const struct local_socket *target);

/* send.c and receive.c */

int64_t local_send(struct local_socket *socket, const struct socket_request *request);
int64_t local_receive(struct local_socket *socket, const struct socket_request *request);

/* options.c */

void local_set_defaults(struct local_options *options);
int64_t local_set_option(struct local_socket *socket, const struct socket_request *request);
int64_t local_get_option(struct local_socket *socket, const struct socket_request *request);

static inline bool local_passes_credentials(const struct local_socket *socket)
{
    return socket->options.switches & (1U << SO_PASSCRED);
}

#endif
