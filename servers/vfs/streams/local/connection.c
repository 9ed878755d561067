/*
 * Peers. connect makes the server's end at once, so the client can send before accept. Until then
 * that end is charged to the client, and waits in a parcel on the listener's shelf.
 */
#include "servers/vfs/quota.h"
#include "socket.h"

#include <errno.h>
#include <sys/param.h>

static struct sender effective_credentials(const struct process *process)
{
    return (struct sender){
        .pid = process->pid, .uid = process->credentials.user, .gid = process->credentials.group};
}

void local_pair(struct local_socket *first, struct local_socket *second,
                const struct process *maker)
{
    local_set_peer(first, second);
    local_set_peer(second, first);
    first->state = first->type == SOCK_DGRAM ? LOCAL_IDLE : LOCAL_CONNECTED;
    second->state = first->state;
    first->peer_credentials = effective_credentials(maker);
    second->peer_credentials = first->peer_credentials;
}

int64_t local_listen(struct local_socket *socket, const struct socket_request *request)
{
    if (socket->type == SOCK_DGRAM) {
        return -EOPNOTSUPP;
    }
    if (socket->name.size == 0 || socket->state == LOCAL_CONNECTED) {
        return -EINVAL;
    }
    socket->state = LOCAL_LISTENING;
    socket->backlog = MIN((uint32_t)request->value, SOMAXCONN);
    socket->peer_credentials = effective_credentials(request->caller->process);
    local_note_room(socket);
    return 0;
}

static int join_backlog(struct local_socket *socket, struct local_socket *listener,
                        const struct process *client)
{
    struct local_socket *server = NULL;
    int error = local_create(socket->type, 0, &server);
    if (error) {
        return error;
    }
    struct parcel *parcel = NULL;
    error = parcel_create(&server->file, 1, &parcel);
    if (!error) {
        local_pair(socket, server, client);
        socket->peer_credentials = listener->peer_credentials;
        server->name = listener->name;
        server->options.switches = listener->options.switches & (1U << SO_PASSCRED);
        shelf_add(&listener->inbox.shelf, parcel);
        local_note_arrival(listener);
    }
    file_release(server->file);
    return error == -ETOOMANYREFS ? -ENFILE : error;
}

static int64_t connect_to_listener(struct local_socket *socket,
                                   const struct socket_request *request)
{
    struct local_socket *listener = NULL;
    int error = local_find(request, socket->type, &listener);
    error = error ? error : local_bind_if_needed(socket);
    if (error) {
        return error;
    }
    if (listener->state != LOCAL_LISTENING || (listener->shutdown & SHUT_RECEIVING)) {
        return -ECONNREFUSED;
    }
    if (local_is_full(listener)) {
        return local_await_room(socket, listener, request->caller, 0);
    }
    if (socket->state != LOCAL_IDLE) {
        return socket->state == LOCAL_CONNECTED ? -EISCONN : -EINVAL;
    }
    return join_backlog(socket, listener, request->caller->process);
}

bool local_may_send(const struct local_socket *socket, const struct local_socket *target)
{
    return !target->peer || target->peer == socket;
}

void local_change_peer(struct local_socket *socket, struct local_socket *peer)
{
    struct local_socket *old = socket->peer;
    if (old == peer) {
        return;
    }
    if (old && !inbox_is_empty(&socket->inbox)) {
        inbox_clear(&socket->inbox);
        if (old->peer == socket) {
            old->error = -ECONNRESET;
            local_wake_all(old);
        }
    }
    local_set_peer(socket, peer);
    local_wake_all(socket);
}

static int connect_datagrams(struct local_socket *socket, const struct socket_request *request)
{
    sa_family_t family = AF_UNSPEC;
    struct local_socket *peer = NULL;
    int error = request->address.size < sizeof family
                    ? -EINVAL
                    : buffer_read(request->address, 0, &family, sizeof family);
    if (!error && family != AF_UNSPEC) {
        error = local_find(request, SOCK_DGRAM, &peer);
        error = error ? error : local_bind_if_needed(socket);
    }
    if (error || (peer && !local_may_send(socket, peer))) {
        return error ? error : -EPERM;
    }
    local_change_peer(socket, peer);
    return 0;
}

int64_t local_connect(struct local_socket *socket, const struct socket_request *request)
{
    return socket->type == SOCK_DGRAM ? connect_datagrams(socket, request)
                                      : connect_to_listener(socket, request);
}

/* From now on it is the server that decides how long the file lives, so the server pays. */
static int take_over(struct file *file)
{
    uint32_t client = file->payer;
    if (client != quota_payer) {
        if (!quota_take(QUOTA_FILES, 1, &file->payer)) {
            return -ENFILE;
        }
        quota_return(QUOTA_FILES, 1, client);
    }
    return 0;
}

/* All that can fail comes first, so that no connection is lost. */
int64_t local_accept(struct local_socket *socket, const struct socket_request *request)
{
    struct process *process = request->caller->process;
    int number = request->flags & ~SOCKET_OPEN_FLAGS ? -EINVAL : descriptor_reserve(process, 0);
    if (number < 0) {
        return number;
    }
    if (socket->state != LOCAL_LISTENING) {
        return socket->type == SOCK_DGRAM ? -EOPNOTSUPP : -EINVAL;
    }
    if (!socket->inbox.shelf.first) {
        bool would_wait_in_vain =
            (socket->shutdown & SHUT_RECEIVING) && !(socket->file->flags & O_NONBLOCK);
        return would_wait_in_vain ? -EINVAL : local_await_arrival(socket, request->caller, 0);
    }
    struct file *file = socket->inbox.shelf.first->files[0];
    int error = local_give_name_of(file->local->peer, request);
    error = error ? error : take_over(file);
    if (error) {
        return error;
    }
    file->flags |= request->flags & O_NONBLOCK;
    file->references++;
    descriptor_install(process, number, file, request->flags);
    shelf_discard_first(&socket->inbox.shelf);
    local_note_room(socket);
    return number;
}

int64_t local_shut_down(struct local_socket *socket, const struct socket_request *request)
{
    int32_t how = request->value;
    if (how != SHUT_RD && how != SHUT_WR && how != SHUT_RDWR) {
        return -EINVAL;
    }
    socket->shutdown |= (how != SHUT_WR ? SHUT_RECEIVING : 0) | (how != SHUT_RD ? SHUT_SENDING : 0);
    local_wake_all(socket);
    struct local_socket *peer = socket->peer;
    if (socket->state == LOCAL_CONNECTED) {
        peer->shutdown |=
            (how != SHUT_WR ? SHUT_SENDING : 0) | (how != SHUT_RD ? SHUT_RECEIVING : 0);
        local_wake_all(peer);
    } else if (peer) {
        wait_wake(&peer->writers);
    }
    return 0;
}
