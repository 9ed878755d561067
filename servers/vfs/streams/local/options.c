/* Options. Those that mean nothing without a network are kept and reported, as on Linux. */
#include "socket.h"

#include <errno.h>
#include <sys/param.h>

/* These are Linux's, which doubles the size that a program asks for. */
#define USUAL_SIZE         212992U
#define LEAST_SEND_SIZE    4608U
#define LEAST_RECEIVE_SIZE 2304U

#define US_PER_SECOND    1000000
#define NS_PER_US        1000U
#define LONGEST_PATIENCE INT32_MAX /* seconds; any longer is for ever */

void local_set_defaults(struct local_options *options)
{
    options->send_size = USUAL_SIZE;
    options->receive_size = USUAL_SIZE;
    options->low_water = 1;
}

static bool is_switch(int32_t name)
{
    return name == SO_DEBUG || name == SO_REUSEADDR || name == SO_DONTROUTE ||
           name == SO_BROADCAST || name == SO_KEEPALIVE || name == SO_OOBINLINE ||
           name == SO_PASSCRED;
}

static int take(const struct socket_request *request, void *value, size_t size)
{
    return request->bytes.size < size ? -EINVAL : buffer_read(request->bytes, 0, value, size);
}

static int set_patience(uint64_t *patience_ns, const struct socket_request *request)
{
    struct timeval time = {0};
    int error = take(request, &time, sizeof time);
    if (error || time.tv_usec < 0 || time.tv_usec >= US_PER_SECOND) {
        return error ? error : -EDOM;
    }
    if (time.tv_sec < 0) {
        *patience_ns = 1;
    } else if (time.tv_sec > LONGEST_PATIENCE) {
        *patience_ns = 0;
    } else {
        *patience_ns = (uint64_t)((time.tv_sec * US_PER_SECOND) + time.tv_usec) * NS_PER_US;
    }
    return 0;
}

static int set_linger(struct linger *linger, const struct socket_request *request)
{
    struct linger wanted = {0};
    int error = take(request, &wanted, sizeof wanted);
    if (!error) {
        linger->l_onoff = wanted.l_onoff != 0;
        linger->l_linger = wanted.l_linger;
    }
    return error;
}

static uint32_t size_for(int32_t wish, uint32_t least)
{
    return MAX(2 * MIN((uint32_t)wish, USUAL_SIZE), least);
}

static int set_number(struct local_socket *socket, int32_t name, int32_t value)
{
    struct local_options *options = &socket->options;
    if (is_switch(name)) {
        options->switches = (options->switches & ~(1U << name)) | (value ? 1U << name : 0);
    } else if (name == SO_RCVLOWAT) {
        options->low_water = value < 0 ? INT32_MAX : (uint32_t)MAX(value, 1);
    } else if (name == SO_RCVBUF) {
        options->receive_size = size_for(value, LEAST_RECEIVE_SIZE);
        local_note_room(socket);
    } else if (name == SO_SNDBUF) {
        options->send_size = size_for(value, LEAST_SEND_SIZE);
        if (socket->peer) {
            local_note_room(socket->peer);
        }
    } else {
        return -ENOPROTOOPT;
    }
    return 0;
}

int64_t local_set_option(struct local_socket *socket, const struct socket_request *request)
{
    int32_t value = 0;
    int error = request->level == SOL_SOCKET ? take(request, &value, sizeof value) : -EOPNOTSUPP;
    if (error) {
        return error;
    }
    switch (request->value) {
    case SO_RCVTIMEO:
        return set_patience(&socket->options.receive_patience_ns, request);
    case SO_SNDTIMEO:
        return set_patience(&socket->options.send_patience_ns, request);
    case SO_LINGER:
        return set_linger(&socket->options.linger, request);
    default:
        return set_number(socket, request->value, value);
    }
}

static int64_t give(const struct socket_request *request, const void *value, size_t size)
{
    size = MIN(size, request->bytes.size);
    int error = size > 0 ? buffer_write(request->bytes, 0, value, size) : 0;
    return error ? error : (int64_t)size;
}

static int64_t give_patience(const struct socket_request *request, uint64_t patience_ns)
{
    int64_t microseconds = (int64_t)(patience_ns / NS_PER_US);
    const struct timeval time = {.tv_sec = microseconds / US_PER_SECOND,
                                 .tv_usec = microseconds % US_PER_SECOND};
    return give(request, &time, sizeof time);
}

/* No option's value is negative. */
static int32_t number_of(struct local_socket *socket, int32_t name)
{
    const struct local_options *options = &socket->options;
    switch (name) {
    case SO_SNDBUF:
        return (int32_t)options->send_size;
    case SO_RCVBUF:
        return (int32_t)options->receive_size;
    case SO_RCVLOWAT:
        return (int32_t)options->low_water;
    case SO_SNDLOWAT:
        return 1;
    case SO_TYPE:
        return socket->type;
    case SO_DOMAIN:
        return AF_UNIX;
    case SO_PROTOCOL:
        return 0;
    case SO_ERROR:
        return -local_take_error(socket);
    case SO_ACCEPTCONN:
        return socket->state == LOCAL_LISTENING;
    default:
        return is_switch(name) ? (options->switches & (1U << name)) != 0 : -ENOPROTOOPT;
    }
}

int64_t local_get_option(struct local_socket *socket, const struct socket_request *request)
{
    if (request->level != SOL_SOCKET) {
        return -EOPNOTSUPP;
    }
    switch (request->value) {
    case SO_RCVTIMEO:
        return give_patience(request, socket->options.receive_patience_ns);
    case SO_SNDTIMEO:
        return give_patience(request, socket->options.send_patience_ns);
    case SO_LINGER:
        return give(request, &socket->options.linger, sizeof socket->options.linger);
    case SO_PEERCRED:
        return give(request, &socket->peer_credentials, sizeof socket->peer_credentials);
    default:
        break;
    }
    int32_t number = number_of(socket, request->value);
    return number < 0 ? number : give(request, &number, sizeof number);
}
