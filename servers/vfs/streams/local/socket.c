/* A local socket as a file. Once closed, it lasts while others point to it, and holds nothing. */
#include "socket.h"

#include "servers/vfs/quota.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#define NO_ID        UINT32_MAX
#define SOCKET_TYPES 11 /* that Linux has a number for */

void local_release(struct local_socket *socket)
{
    if (--socket->references == 0) {
        free(socket);
    }
}

void local_set_peer(struct local_socket *socket, struct local_socket *peer)
{
    if (peer) {
        peer->references++;
    }
    if (socket->peer) {
        local_stop_checking(socket);
        local_release(socket->peer);
    }
    socket->peer = peer;
}

int local_take_error(struct local_socket *socket)
{
    int error = socket->error;
    socket->error = 0;
    return error;
}

static int64_t read_socket(struct file *file, const struct transfer *transfer, struct buffer bytes)
{
    struct vfs_socket_outcome outcome = {0};
    const struct socket_request request = {
        .caller = transfer->caller, .bytes = bytes, .outcome = &outcome};
    return local_receive(file->local, &request);
}

static int64_t write_socket(struct file *file, const struct transfer *transfer, struct buffer bytes)
{
    struct vfs_socket_outcome outcome = {0};
    const struct socket_request request = {
        .caller = transfer->caller, .bytes = bytes, .outcome = &outcome};
    int64_t result = local_send(file->local, &request);
    transfer->written->signal = outcome.signal;
    return result;
}

static unsigned poll_socket(struct file *file)
{
    struct local_socket *socket = file->local;
    bool is_unconnected = socket->type != SOCK_DGRAM && socket->state == LOCAL_IDLE;
    bool is_readable = !inbox_is_empty(&socket->inbox) || (socket->shutdown & SHUT_RECEIVING);
    bool is_writable = socket->state != LOCAL_LISTENING && local_check_writable(socket);
    return (is_readable ? POLLIN : 0) | (is_writable ? POLLOUT | POLLWRBAND : 0) |
           (socket->error ? POLLERR : 0) |
           (is_unconnected || socket->shutdown == SHUT_BOTH ? POLLHUP : 0);
}

static int count_readable(const struct local_socket *socket)
{
    if (socket->state == LOCAL_LISTENING) {
        return -EINVAL;
    }
    if (socket->type != SOCK_DGRAM || socket->inbox.letters == 0) {
        return (int)socket->inbox.unread;
    }
    struct chain_place place = socket->inbox.chain.start;
    struct letter first;
    inbox_read_header(&place, &first);
    return (int)first.size;
}

static int64_t control_socket(struct file *file, struct caller *,
                              const struct vfs_control *arguments, struct buffer argument)
{
    const struct local_socket *socket = file->local;
    int count = -ENOTTY;
    if (arguments->command == FIONREAD) {
        count = count_readable(socket);
    } else if (arguments->command == TIOCOUTQ) {
        bool is_paired = socket->peer && socket->peer->peer == socket;
        count = is_paired ? (int)inbox_load(&socket->peer->inbox) : 0;
    }
    return count < 0 ? count : buffer_write(argument, 0, &count, sizeof count);
}

static void close_socket(struct file *file)
{
    struct local_socket *socket = file->local;
    struct local_socket *peer = socket->peer;
    if (socket->state == LOCAL_CONNECTED && peer->file) {
        bool was_never_accepted = file->vnode->nameless.mode == 0;
        if (was_never_accepted || !inbox_is_empty(&socket->inbox)) {
            peer->error = -ECONNRESET;
        }
        peer->shutdown = SHUT_BOTH;
        local_wake_all(peer);
    }
    local_unbind(socket);
    local_set_peer(socket, NULL);
    inbox_clear(&socket->inbox);
    socket->inbox.shelf.owner = NULL;
    socket->file = NULL;
    local_wake_all(socket);
    local_release(socket);
}

static const struct file_operations local_operations = {
    .read = read_socket,
    .write = write_socket,
    .poll = poll_socket,
    .control = control_socket,
    .close = close_socket,
    .takes_whole_request = true,
};

int local_create(int32_t type, uint32_t flags, struct local_socket **socket)
{
    if (!quota_allows(QUOTA_FILES, 1)) {
        return -ENFILE;
    }
    struct local_socket *created = calloc(1, sizeof *created);
    struct file *file = created ? file_create(vnode_unused_node(), S_IFSOCK, flags | O_RDWR) : NULL;
    if (!file) {
        free(created);
        return -ENOMEM;
    }
    created->type = type;
    created->references = 1;
    created->file = file;
    created->inbox.shelf.owner = file;
    created->peer_credentials = (struct sender){.uid = NO_ID, .gid = NO_ID};
    local_set_defaults(&created->options);
    file->operations = &local_operations;
    file->local = created;
    file->waiters = &created->waiters;
    *socket = created;
    return 0;
}

/* Returns the type that the socket will have. */
static int check_kind(int32_t type, int32_t protocol, uint32_t flags)
{
    if (type < 0 || type >= SOCKET_TYPES || (flags & ~SOCKET_OPEN_FLAGS)) {
        return -EINVAL;
    }
    if (protocol != 0 && protocol != PF_UNIX) {
        return -EPROTONOSUPPORT;
    }
    type = type == SOCK_RAW ? SOCK_DGRAM : type;
    bool is_known = type == SOCK_STREAM || type == SOCK_DGRAM || type == SOCK_SEQPACKET;
    return is_known ? type : -ESOCKTNOSUPPORT;
}

int64_t local_open(const struct socket_request *request)
{
    struct process *process = request->caller->process;
    struct local_socket *socket = NULL;
    int type = check_kind(request->value, request->level, request->flags);
    int number = type < 0 ? type : descriptor_reserve(process, 0);
    int error = number < 0 ? number : local_create(type, request->flags, &socket);
    if (error) {
        return error;
    }
    descriptor_install(process, number, socket->file, request->flags);
    return number;
}

int64_t serve_vfs_socket_pair(struct caller *caller, const struct vfs_socket_pair *arguments,
                              struct vfs_pipe_ends *reply)
{
    if (arguments->family != AF_UNIX) {
        bool is_known = arguments->family == AF_INET || arguments->family == AF_INET6;
        return is_known ? -EOPNOTSUPP : -EAFNOSUPPORT;
    }
    struct process *process = caller->process;
    struct local_socket *ends[2] = {NULL, NULL};
    int type = check_kind(arguments->type, arguments->protocol, arguments->flags);
    int first = type < 0 ? type : descriptor_reserve(process, 0);
    int second = first < 0 ? first : descriptor_reserve(process, (uint32_t)first + 1);
    int error = second < 0 ? second : local_create(type, arguments->flags, &ends[0]);
    if (error) {
        return error;
    }
    error = local_create(type, arguments->flags, &ends[1]);
    if (error) {
        file_release(ends[0]->file);
        return error;
    }
    local_pair(ends[0], ends[1], process);
    descriptor_install(process, first, ends[0]->file, arguments->flags);
    descriptor_install(process, second, ends[1]->file, arguments->flags);
    *reply = (struct vfs_pipe_ends){.reader = first, .writer = second};
    return 0;
}

int64_t local_serve(struct local_socket *socket, enum net_request_type type,
                    const struct socket_request *request)
{
    /* The last run may have waited for a file system, and this one may wait for a peer. */
    request->caller->wait.ignores_signals = false;
    switch (type) {
    case NET_BIND:
        return local_bind(socket, request);
    case NET_LISTEN:
        return local_listen(socket, request);
    case NET_CONNECT:
        return local_connect(socket, request);
    case NET_ACCEPT:
        return local_accept(socket, request);
    case NET_SHUTDOWN:
        return local_shut_down(socket, request);
    case NET_SEND:
        return local_send(socket, request);
    case NET_RECEIVE:
        return local_receive(socket, request);
    case NET_OWN_NAME:
        return local_give_name_of(socket, request);
    case NET_PEER_NAME:
        return socket->peer ? local_give_name_of(socket->peer, request) : -ENOTCONN;
    case NET_SET_OPTION:
        return local_set_option(socket, request);
    case NET_GET_OPTION:
        return local_get_option(socket, request);
    default:
        return -ENOSYS;
    }
}
