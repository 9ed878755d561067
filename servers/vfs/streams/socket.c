/*
 * net never holds a call, so this is where its -EAGAIN becomes a waiting record. A program never
 * sees or names one of net's handles, and never states its own user ID.
 */
#include "socket.h"

#include "servers/vfs/cut_off.h"
#include "servers/vfs/files/file.h"
#include "servers/vfs/files/io_signal.h"
#include "servers/vfs/mappings/supply.h"
#include "servers/vfs/process.h"
#include "servers/vfs/quota.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define SEND_FLAGS ((uint32_t)(MSG_DONTWAIT | MSG_NOSIGNAL | MSG_EOR))
#define RECEIVE_FLAGS                                                                              \
    ((uint32_t)(MSG_DONTWAIT | MSG_NOSIGNAL | MSG_PEEK | MSG_TRUNC | MSG_WAITALL |                 \
                MSG_CMSG_CLOEXEC))

#define DRAIN_POLL_NS 20000000

/* One of net's slots. Sockets share one only if net has restarted. */
struct slot {
    struct wait_queue waiters;
    struct wait_queue takers; /* in accept or a receive: woken one at a time, while there is more */
    uint64_t last_report;
    uint32_t files;
};

static struct slot *slots[NET_SLOTS];
static uint64_t reports;

static struct slot *slot_of(const struct file *file)
{
    return slots[file->socket % NET_SLOTS];
}

/* For any request about a socket, as a program's may be. `call` gets the reply. */
static int64_t call_net(enum net_request_type type, struct net_call *call, struct buffer bytes,
                        struct buffer address)
{
    if (cut_off_check(ENDPOINT_NET) != 0 && type != NET_CLOSE) {
        *call = (struct net_call){.socket = 0};
        return -EACCES;
    }
    struct message message = {.type = type, .buffers = {bytes, address}};
    *PAYLOAD_AS(struct net_call, &message.payload) = *call;
    int64_t result = ipc_call(ENDPOINT_NET, &message);
    if (result == -EOWNERDEAD || result == -ESRCH) {
        *call = (struct net_call){.socket = 0};
        return -ENETRESET;
    }
    *call = *PAYLOAD_AS(struct net_call, &message.payload);
    return result;
}

static int64_t ask_about(uint64_t socket, enum net_request_type type)
{
    return call_net(type, &(struct net_call){.socket = socket}, NO_BUFFER, NO_BUFFER);
}

void socket_notified(void)
{
    struct net_changes changes = {.are_more = true};
    reports++;
    while (changes.are_more) {
        union net_changes_call call = net_changes_call();
        /* If net dies first, the next one reports every slot. */
        if (ipc_call(ENDPOINT_NET, &call.message) != 0) {
            return;
        }
        changes = call.reply;
        for (; changes.slots != 0; changes.slots &= changes.slots - 1) {
            struct slot *slot =
                slots[(changes.first_slot + __builtin_ctzll(changes.slots)) % NET_SLOTS];
            if (slot) {
                slot->last_report = reports;
                wait_wake(&slot->waiters);
                wait_wake_first(&slot->takers);
            }
        }
    }
}

uint64_t socket_news(void)
{
    return reports;
}

bool socket_is_quiet_since(const struct file *file, uint64_t news)
{
    return file->vnode->is_socket && slot_of(file)->last_report <= news;
}

/* For a request that may have to wait, which the socket's options may limit. */
static int64_t attempt(struct caller *caller, enum net_request_type type, struct net_call *call,
                       struct buffer bytes, struct buffer address)
{
    int64_t result = call_net(type, call, bytes, address);
    if (call->patience_ns != 0) {
        wait_limit(caller, call->patience_ns);
    }
    return result;
}

static int64_t socket_read(struct file *file, const struct transfer *request, struct buffer bytes)
{
    return attempt(request->caller, NET_RECEIVE, &(struct net_call){.socket = file->socket}, bytes,
                   NO_BUFFER);
}

static int64_t socket_write(struct file *file, const struct transfer *request, struct buffer bytes)
{
    struct net_call call = {.socket = file->socket, .value = request->caller->wait.written > 0};
    int64_t result = attempt(request->caller, NET_SEND, &call, bytes, NO_BUFFER);
    if (result == -EPIPE && call.value == SOCK_STREAM && request->caller->wait.written == 0) {
        request->written->signal = SIGPIPE;
    }
    return result;
}

static unsigned socket_poll(struct file *file)
{
    int64_t events = ask_about(file->socket, NET_POLL);
    return events < 0 ? POLLIN | POLLOUT | POLLERR | POLLHUP : (unsigned)events;
}

static int64_t socket_control(struct file *file, struct caller *,
                              const struct vfs_control *arguments, struct buffer argument)
{
    if (arguments->command != FIONREAD) {
        return -ENOTTY;
    }
    int count = (int)ask_about(file->socket, NET_AVAILABLE);
    return count < 0 ? count : buffer_write(argument, 0, &count, sizeof count);
}

static void socket_close(struct file *file)
{
    if (file->socket >= NET_SLOTS) {
        ask_about(file->socket, NET_CLOSE);
    }
    if (--slot_of(file)->files == 0) {
        wait_wake(&slot_of(file)->waiters); /* another thread may be polling it */
        free(slot_of(file));
        slots[file->socket % NET_SLOTS] = NULL;
    }
}

void socket_hold_for_linger(struct caller *caller, struct file *file)
{
    if (file && file->vnode->is_socket && file->references == 1) {
        file->references++;
        caller->wait.opening = file;
    }
}

bool socket_is_lingering(const struct caller *caller)
{
    return caller->wait.opening && caller->wait.opening->vnode->is_socket;
}

int64_t socket_linger(struct caller *caller, uint32_t result)
{
    if (!socket_is_lingering(caller)) {
        return result;
    }
    struct file *file = caller->wait.opening;
    struct net_call call = {.socket = file->socket, .value = true};
    if (attempt(caller, NET_CLOSE, &call, NO_BUFFER, NO_BUFFER) != -EAGAIN) {
        file->socket %= NET_SLOTS; /* the handle has ended, and only its slot is left */
        return result;
    }
    caller->wait.written = result;
    return wait_on(caller, file->waiters) == REPLY_LATER ? REPLY_LATER : (int64_t)result;
}

bool socket_is_draining(struct caller *caller)
{
    bool must_wait = ask_net_drain(ENDPOINT_NET) == -EAGAIN;
    if (must_wait) {
        wait_set_deadline(caller, kernel_clock() + DRAIN_POLL_NS);
    }
    return must_wait;
}

static const struct file_operations socket_operations = {
    .read = socket_read,
    .write = socket_write,
    .poll = socket_poll,
    .control = socket_control,
    .close = socket_close,
};

/* NET_OPEN or NET_ACCEPT. All that can fail here comes first, so that no connection is lost. */
static int64_t add_socket(struct caller *caller, enum net_request_type type, struct net_call *call,
                          struct buffer address)
{
    uint32_t flags = call->flags;
    int number = flags & ~SOCKET_OPEN_FLAGS ? -EINVAL : descriptor_reserve(caller->process, 0);
    if (number < 0) {
        return number;
    }
    if (!quota_allows(QUOTA_FILES, 1)) {
        return -ENFILE;
    }
    struct slot *fresh = calloc(1, sizeof *fresh);
    struct file *file = fresh ? file_create(vnode_unused_node(), S_IFSOCK, flags | O_RDWR) : NULL;
    int64_t error = file ? attempt(caller, type, call, NO_BUFFER, address) : -ENOMEM;
    if (error) {
        if (file) {
            file_release(file);
        }
        free(fresh);
        return error;
    }
    struct slot **slot = &slots[call->socket % NET_SLOTS];
    if (*slot) {
        free(fresh);
    } else {
        *slot = fresh;
    }
    (*slot)->files++;
    file->operations = &socket_operations;
    file->socket = call->socket;
    file->waiters = &(*slot)->waiters;
    file->reading_line = &(*slot)->takers;
    file->vnode->is_socket = true;
    descriptor_install(caller->process, number, file, flags);
    return number;
}

static int64_t wait_if_allowed(struct caller *caller, const struct file *file,
                               enum net_request_type type, uint32_t flags)
{
    bool may_wait = !(file->flags & O_NONBLOCK) && !(flags & MSG_DONTWAIT);
    bool takes = type == NET_ACCEPT || type == NET_RECEIVE;
    return may_wait ? wait_on(caller, takes ? &slot_of(file)->takers : file->waiters) : -EAGAIN;
}

static int64_t connect_socket(struct caller *caller, const struct file *file, struct net_call *call,
                              struct buffer address)
{
    int64_t result = attempt(caller, NET_CONNECT, call, NO_BUFFER, address);
    if (result != -EINPROGRESS && result != -EALREADY) {
        return result;
    }
    int64_t waited = wait_if_allowed(caller, file, NET_CONNECT, 0);
    if (waited != -EAGAIN) {
        return waited;
    }
    return caller->wait.is_held ? -EINPROGRESS : result;
}

/* A send goes on until all is sent, and so does a stream's receive with MSG_WAITALL. */
static int64_t transfer(struct caller *caller, const struct file *file, enum net_request_type type,
                        struct net_call *call, struct buffer bytes, struct buffer address)
{
    const struct net_call arguments = *call;
    if (arguments.flags & ~(type == NET_SEND ? SEND_FLAGS : RECEIVE_FLAGS)) {
        return -EOPNOTSUPP;
    }
    bool wants_all =
        type == NET_SEND || (arguments.flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL;
    uint32_t *done = &caller->wait.written;
    for (;;) {
        *call = arguments;
        call->value = *done > 0;
        struct buffer rest = buffer_slice(bytes, *done, bytes.size - *done);
        int64_t result = supply_stream_buffer(caller, &rest);
        result = result ? result : attempt(caller, type, call, rest, address);
        if (result == -EAGAIN && type == NET_SEND) {
            io_signal_await_room(file);
        }
        if (result == -EAGAIN) {
            result = wait_if_allowed(caller, file, type, arguments.flags);
        }
        if (result <= 0) {
            bool has_overrun = type == NET_SEND && result == -EFAULT;
            return result == REPLY_LATER || has_overrun || *done == 0 ? result : *done;
        }
        *done += (uint32_t)result;
        bool is_datagram = call->address_size != 0;
        if (!wants_all || is_datagram || *done >= bytes.size) {
            return *done;
        }
    }
}

static int64_t use_socket(struct caller *caller, const struct file *file,
                          enum net_request_type type, struct net_call *call, struct buffer bytes,
                          struct buffer address)
{
    call->socket = file->socket;
    if (type == NET_ACCEPT) {
        int64_t result = add_socket(caller, type, call, address);
        return result == -EAGAIN ? wait_if_allowed(caller, file, type, 0) : result;
    }
    if (type == NET_CONNECT) {
        return connect_socket(caller, file, call, address);
    }
    if (type == NET_SEND || type == NET_RECEIVE) {
        return transfer(caller, file, type, call, bytes, address);
    }
    return type >= NET_FIRST_PASSED_ON && type <= NET_LAST_PASSED_ON
               ? call_net(type, call, bytes, address)
               : -ENOSYS;
}

int64_t socket_relay(const struct file *file, enum net_request_type type, struct net_call call,
                     const struct socket_request *request)
{
    struct caller *caller = request->caller;
    if (type == NET_SEND && request->control.size > 0) {
        return -EINVAL;
    }
    call.user = caller->process->credentials.user;
    call.address_size = 0;
    int64_t result = type == NET_OPEN
                         ? add_socket(caller, NET_OPEN, &call, NO_BUFFER)
                         : use_socket(caller, file, type, &call, request->bytes, request->address);
    struct vfs_socket_outcome *outcome = request->outcome;
    outcome->address_size = call.address_size;
    if (type == NET_RECEIVE && result >= 0) {
        bool is_datagram = call.address_size != 0;
        outcome->whole_size = is_datagram ? (uint32_t)call.value : 0;
        outcome->has_skipped = !is_datagram && (request->flags & MSG_TRUNC);
    }
    if (type == NET_SEND && result == -EPIPE && call.value == SOCK_STREAM &&
        !(request->flags & MSG_NOSIGNAL)) {
        outcome->signal = SIGPIPE;
    }
    return result;
}
