/* Socket options. The socket keeps them, because it outlasts and precedes its control block. */
#include "host.h"
#include "socket.h"

#include <errno.h>
#include <lwip/priv/tcp_priv.h>
#include <lwip/udp.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#define MS_PER_SECOND    1000U
#define US_PER_SECOND    1000000
#define NS_PER_US        1000U
#define DEFAULT_SEGMENT  536       /* bytes, until the peer has named its own */
#define LONGEST_PATIENCE INT32_MAX /* seconds; any longer is for ever */

struct rule {
    int level;
    int name;
    int32_t initial;
    int32_t least;
    int32_t most;   /* zero: it is a flag */
    bool has_reset; /* -1 asks for `initial` */
};

static const struct rule rules[OPTION_COUNT] = {
    [OPTION_REUSE_ADDRESS] = {.level = SOL_SOCKET, .name = SO_REUSEADDR},
    [OPTION_BROADCAST] = {.level = SOL_SOCKET, .name = SO_BROADCAST},
    [OPTION_KEEP_ALIVE] = {.level = SOL_SOCKET, .name = SO_KEEPALIVE},
    [OPTION_KEEP_IDLE] =
        {.level = IPPROTO_TCP, .name = TCP_KEEPIDLE, .initial = 7200, .least = 1, .most = 32767},
    [OPTION_KEEP_INTERVAL] =
        {.level = IPPROTO_TCP, .name = TCP_KEEPINTVL, .initial = 75, .least = 1, .most = 32767},
    [OPTION_KEEP_COUNT] =
        {.level = IPPROTO_TCP, .name = TCP_KEEPCNT, .initial = 9, .least = 1, .most = 127},
    [OPTION_NO_DELAY] = {.level = IPPROTO_TCP, .name = TCP_NODELAY},
    [OPTION_TIME_TO_LIVE] = {.level = IPPROTO_IP,
                             .name = IP_TTL,
                             .initial = IP_DEFAULT_TTL,
                             .least = 1,
                             .most = 255,
                             .has_reset = true},
    [OPTION_TYPE_OF_SERVICE] = {.level = IPPROTO_IP, .name = IP_TOS, .most = 255},
    [OPTION_HOP_LIMIT] = {.level = IPPROTO_IPV6,
                          .name = IPV6_UNICAST_HOPS,
                          .initial = IP_DEFAULT_TTL,
                          .most = 255,
                          .has_reset = true},
    [OPTION_TRAFFIC_CLASS] = {.level = IPPROTO_IPV6,
                              .name = IPV6_TCLASS,
                              .most = 255,
                              .has_reset = true},
    [OPTION_IPV6_ONLY] = {.level = IPPROTO_IPV6, .name = IPV6_V6ONLY},
    [OPTION_SEGMENT_SIZE] = {.level = IPPROTO_TCP, .name = TCP_MAXSEG, .least = 88, .most = 32767},
    [OPTION_DONT_ROUTE] = {.level = SOL_SOCKET, .name = SO_DONTROUTE},
    /* lwIP leaves urgent bytes in line whatever this says, and has nothing to trace. */
    [OPTION_URGENT_IN_LINE] = {.level = SOL_SOCKET, .name = SO_OOBINLINE},
    [OPTION_DEBUG] = {.level = SOL_SOCKET, .name = SO_DEBUG},
};

void options_set_defaults(struct options *options)
{
    for (int option = 0; option < OPTION_COUNT; option++) {
        options->values[option] = rules[option].initial;
    }
}

void options_apply_towards(const struct socket *socket, const ip_addr_t *peer)
{
    const int32_t *values = socket->options.values;
    uint8_t hops = (uint8_t)values[IP_IS_V6(peer) ? OPTION_HOP_LIMIT : OPTION_TIME_TO_LIVE];
    uint8_t class = (uint8_t)values[IP_IS_V6(peer) ? OPTION_TRAFFIC_CLASS : OPTION_TYPE_OF_SERVICE];
    if (socket->udp) {
        socket->udp->ttl = hops;
        socket->udp->tos = class;
    } else if (socket->tcp) {
        socket->tcp->ttl = hops;
        socket->tcp->tos = class;
    }
}

void options_limit_segments(const struct socket *socket)
{
    int32_t most = socket->options.values[OPTION_SEGMENT_SIZE];
    if (most != 0 && most < socket->tcp->mss) {
        socket->tcp->mss = (uint16_t)most;
    }
}

void options_apply(const struct socket *socket)
{
    const int32_t *values = socket->options.values;
    uint8_t flags = (values[OPTION_REUSE_ADDRESS] ? SOF_REUSEADDR : 0) |
                    (values[OPTION_BROADCAST] ? SOF_BROADCAST : 0) |
                    (values[OPTION_KEEP_ALIVE] ? SOF_KEEPALIVE : 0);
    if (socket->udp) {
        socket->udp->so_options = flags;
    }
    struct tcp_pcb *tcp = socket->tcp;
    if (!tcp) {
        return;
    }
    tcp->so_options = flags;
    options_apply_towards(socket, &socket->peer.host);
    /* A listener's control block ends before the rest. */
    if (socket->state == SOCKET_LISTENING) {
        return;
    }
    tcp->keep_idle = (uint32_t)values[OPTION_KEEP_IDLE] * MS_PER_SECOND;
    tcp->keep_intvl = (uint32_t)values[OPTION_KEEP_INTERVAL] * MS_PER_SECOND;
    tcp->keep_cnt = (uint32_t)values[OPTION_KEEP_COUNT];
    if (values[OPTION_NO_DELAY]) {
        tcp_nagle_disable(tcp);
    } else {
        tcp_nagle_enable(tcp);
    }
}

static int find_option(const struct socket *socket, const struct net_call *arguments)
{
    for (int option = 0; option < OPTION_COUNT; option++) {
        if (rules[option].level == arguments->level && rules[option].name == arguments->value &&
            (arguments->level != IPPROTO_TCP || socket->kind == &stream_kind) &&
            (arguments->level != IPPROTO_IPV6 || socket->family == AF_INET6)) {
            return option;
        }
    }
    return -ENOPROTOOPT;
}

static int take(const struct request *request, void *value, size_t size)
{
    return request->bytes.size < size ? -EINVAL : buffer_read(request->bytes, 0, value, size);
}

static int set_number(struct socket *socket, const struct request *request)
{
    int32_t value = 0;
    int option = find_option(socket, request->arguments);
    int error = option < 0 ? option : take(request, &value, sizeof value);
    if (error) {
        return error;
    }
    const struct rule *rule = &rules[option];
    value = rule->has_reset && value == -1 ? rule->initial : value;
    bool is_in_range =
        rule->most == 0 || value == rule->initial || (value >= rule->least && value <= rule->most);
    if (!is_in_range || (option == OPTION_IPV6_ONLY && socket->local.port != 0)) {
        return -EINVAL;
    }
    socket->options.values[option] = rule->most != 0 ? value : value != 0;
    if (option == OPTION_IPV6_ONLY) {
        address_reset(socket);
    }
    options_apply(socket);
    /* lwIP would count the quiet so far as probes that went unanswered. */
    if (option >= OPTION_KEEP_ALIVE && option <= OPTION_KEEP_COUNT && socket->tcp &&
        socket->was_established) {
        socket->tcp->tmr = tcp_ticks;
    }
    return 0;
}

static int set_patience(uint64_t *patience_ns, const struct request *request)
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
        *patience_ns = (uint64_t)(time.tv_sec * US_PER_SECOND + time.tv_usec) * NS_PER_US;
    }
    return 0;
}

static int set_linger(struct options *options, const struct request *request)
{
    struct linger linger = {0};
    int error = take(request, &linger, sizeof linger);
    if (!error) {
        options->lingers = linger.l_onoff != 0;
        options->linger_seconds = linger.l_linger;
    }
    return error;
}

/* Packets never carry any, so programs may clear them. */
static bool is_about_ip_options(const struct request *request)
{
    return request->arguments->level == IPPROTO_IP && request->arguments->value == IP_OPTIONS;
}

/* One byte is always enough to wake a reader. */
static int set_low_water(const struct request *request)
{
    int32_t bytes = 0;
    int error = take(request, &bytes, sizeof bytes);
    return error || bytes == 0 || bytes == 1 ? error : -ENOPROTOOPT;
}

int64_t request_set_option(struct socket *socket, const struct request *request)
{
    int32_t wish = 0;
    if (is_about_ip_options(request) && request->bytes.size == 0) {
        return 0;
    }
    switch (request->arguments->level == SOL_SOCKET ? request->arguments->value : 0) {
    case SO_RCVTIMEO:
        return set_patience(&socket->options.receive_patience_ns, request);
    case SO_SNDTIMEO:
        return set_patience(&socket->options.send_patience_ns, request);
    case SO_LINGER:
        return set_linger(&socket->options, request);
    case SO_RCVLOWAT:
        return set_low_water(request);
    case SO_RCVBUF:
    case SO_SNDBUF:
        /* Any size is rounded to the one that there is, which NET_GET_OPTION then reports. */
        return take(request, &wish, sizeof wish);
    default:
        return set_number(socket, request);
    }
}

static int64_t give(const struct request *request, const void *value, size_t size)
{
    size = size < request->bytes.size ? size : request->bytes.size;
    int error = size > 0 ? buffer_write(request->bytes, 0, value, size) : 0;
    return error ? error : (int64_t)size;
}

static int64_t give_number(const struct request *request, int32_t value)
{
    return give(request, &value, sizeof value);
}

static int64_t give_patience(const struct request *request, uint64_t patience_ns)
{
    int64_t microseconds = (int64_t)(patience_ns / NS_PER_US);
    const struct timeval time = {.tv_sec = microseconds / US_PER_SECOND,
                                 .tv_usec = microseconds % US_PER_SECOND};
    return give(request, &time, sizeof time);
}

static int64_t give_host(const struct request *request)
{
    struct net_host host;
    host_describe(&host);
    return give(request, &host, sizeof host);
}

static int32_t segment_size(const struct socket *socket)
{
    int32_t wish = socket->options.values[OPTION_SEGMENT_SIZE];
    if (socket->tcp && socket->was_established) {
        return socket->tcp->mss;
    }
    return wish != 0 ? wish : DEFAULT_SEGMENT;
}

int64_t request_get_option(struct socket *socket, const struct request *request)
{
    const struct options *options = &socket->options;
    const struct linger linger = {.l_onoff = options->lingers, .l_linger = options->linger_seconds};
    bool is_stream = socket->kind == &stream_kind;
    int option = find_option(socket, request->arguments);
    if (request->arguments->level == NET_LEVEL_HOST) {
        return give_host(request);
    }
    if (is_about_ip_options(request)) {
        return 0;
    }
    if (option == OPTION_SEGMENT_SIZE) {
        return give_number(request, segment_size(socket));
    }
    switch (request->arguments->level == SOL_SOCKET ? request->arguments->value : 0) {
    case SO_RCVTIMEO:
        return give_patience(request, options->receive_patience_ns);
    case SO_SNDTIMEO:
        return give_patience(request, options->send_patience_ns);
    case SO_LINGER:
        return give(request, &linger, sizeof linger);
    case SO_RCVBUF:
        return give_number(request, is_stream ? TCP_WND : RING_BYTES);
    case SO_SNDBUF:
        return give_number(request, is_stream ? TCP_SND_BUF : DATAGRAM_LIMIT);
    case SO_TYPE:
        return give_number(request, socket->kind->type);
    case SO_DOMAIN:
        return give_number(request, socket->family);
    case SO_PROTOCOL:
        return give_number(request, socket->kind->protocol);
    case SO_RCVLOWAT:
    case SO_SNDLOWAT:
        return give_number(request, 1);
    case SO_ERROR:
        return give_number(request, -socket_take_error(socket));
    case SO_ACCEPTCONN:
        return give_number(request, socket->state == SOCKET_LISTENING);
    default:
        return option < 0 ? option : give_number(request, options->values[option]);
    }
}
