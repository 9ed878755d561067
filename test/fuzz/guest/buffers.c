/* Buffers for requests. Each of a message's two has its own half of the arena. */
#include "fuzz.h"

#include <netinet/in.h>
#include <poll.h>
#include <string.h>

#define HALF_BYTES    (FUZZ_ARENA_BYTES / MESSAGE_BUFFERS)
#define RANDOM_BYTES  128 /* the rest of a long buffer keeps what it had */
#define MOST_POLLED   6
#define BROKEN_ONE_IN 25

/* How IPv6 addresses that need a scope begin. */
#define LINK_LOCAL     0xfe800000
#define LINK_MULTICAST 0xff020000

static size_t append(uint8_t *text, size_t length, const char *part)
{
    size_t size = strlen(part);
    memcpy(text + length, part, size + 1);
    return length + size;
}

/* Few names, so that calls meet the same files. */
static size_t make_path(uint8_t *text)
{
    static const char *const names[] = {"a", "b", "c", "d", "a", "b", "e", ".", ".."};
    static const char *const places[] = {
        "",          "/",           "/tmp/fuzz",   "/var/tmp/fuzz",   "/dev/null",
        "/dev/tty",  "/dev/host",   "/dev/zero",   "/dev/urandom",    "/dev/stdin",
        "/dev",      "/etc/passwd", "/tmp/secret", "/var/tmp/secret", "/bin/true",
        "/dev/ptmx", "/dev/pts",    "/dev/pts/0",  "/dev/fd",         "/dev/fd/4"};
    if (fuzz_one_in(8)) {
        return append(text, 0, PICK(places));
    }
    if (fuzz_one_in(50)) {
        static const size_t lengths[] = {255, 256, 4094, 4095, 4096};
        size_t length = PICK(lengths);
        size_t step = fuzz_one_in(2) ? 2 : length;
        for (size_t index = 0; index < length; index++) {
            text[index] = index % step == 1 && step == 2 ? '/' : '.';
        }
        return length;
    }
    size_t length = append(text, 0, PICK(names));
    while (fuzz_one_in(4)) {
        length = append(text, append(text, length, "/"), fuzz_one_in(8) ? "" : PICK(names));
    }
    return length;
}

static size_t make_polls(struct pollfd *polls)
{
    size_t count = fuzz_below(MOST_POLLED);
    for (size_t index = 0; index < count; index++) {
        polls[index] = (struct pollfd){.fd = (int)fuzz_field(FIELD_DESCRIPTOR),
                                       .events = (short)fuzz_random()};
    }
    return count * sizeof *polls;
}

static size_t make_bytes(uint32_t *words)
{
    static const size_t sizes[] = {0, 1, 4, 8, 16, 100, 512, 4096, 4097, 12000, 65536, HALF_BYTES};
    for (size_t index = 0; index < RANDOM_BYTES / sizeof *words; index++) {
        words[index] = (uint32_t)fuzz_field(FIELD_UP_TO_16);
    }
    return fuzz_one_in(2) ? fuzz_below(2UL * RANDOM_BYTES) : PICK(sizes);
}

static size_t make_ipv6_address(uint8_t *memory, in_port_t port)
{
    struct sockaddr_in6 address = {
        .sin6_family = AF_INET6, .sin6_port = port, .sin6_scope_id = (uint32_t)fuzz_below(3)};
    uint32_t *words = address.sin6_addr.s6_addr32;
    words[3] = htonl(!fuzz_one_in(4));
    if (fuzz_one_in(4)) {
        words[2] = htonl(UINT16_MAX);
        words[3] = htonl(INADDR_LOOPBACK);
    } else if (fuzz_one_in(8)) {
        words[0] = htonl(fuzz_one_in(2) ? LINK_LOCAL : LINK_MULTICAST);
    }
    memcpy(memory, &address, sizeof address);
    return sizeof address;
}

static size_t make_address(uint8_t *memory)
{
    const struct sockaddr_in address = {
        .sin_family = (sa_family_t)fuzz_field(FIELD_FAMILY),
        .sin_port = htons(FUZZ_PORT + fuzz_below(2)),
        .sin_addr = {htonl(fuzz_one_in(4) ? INADDR_ANY : INADDR_LOOPBACK)}};
    memcpy(memory, &address, sizeof address);
    size_t size = address.sin_family == AF_INET6 ? make_ipv6_address(memory, address.sin_port)
                                                 : sizeof address;
    return fuzz_one_in(8) ? fuzz_below(2 * size) : size;
}

static struct buffer broken(struct buffer buffer)
{
    switch (fuzz_below(4)) {
    case 0:
        buffer.access = (uint32_t)fuzz_below(8);
        break;
    case 1:
        buffer.size = (uint32_t)fuzz_wild_value();
        /* It must not run on over the fuzzer's own variables. */
        buffer.access &= ~BUFFER_WRITE;
        break;
    case 2:
        buffer.address = fuzz_wild_value();
        buffer.access |= BUFFER_GRANTED;
        break;
    default:
        buffer.address = fuzz_address();
    }
    return buffer;
}

struct buffer fuzz_buffer(enum buffer_kind kind, unsigned index)
{
    uint8_t *memory = fuzz_arena + ((size_t)index * HALF_BYTES);
    struct buffer buffer = {.access = 0};

    switch (kind) {
    case LEND_PATH:
        buffer = buffer_in(memory, make_path(memory));
        break;
    case LEND_STRINGS:
        buffer = buffer_in(memory, make_path(memory) + 1);
        break;
    case LEND_POLLS:
        buffer =
            buffer_lend(memory, make_polls((struct pollfd *)memory), BUFFER_READ | BUFFER_WRITE);
        break;
    case LEND_ADDRESS:
        buffer = buffer_lend(memory, make_address(memory), BUFFER_READ | BUFFER_WRITE);
        break;
    case LEND_BYTES:
        buffer = buffer_in(memory, make_bytes((uint32_t *)memory));
        break;
    case LEND_ATTESTATION:
        buffer = buffer_in(memory, fuzz_make_attestation(memory));
        break;
    case LEND_MUCH_ROOM:
        buffer = buffer_out(memory, HALF_BYTES);
        break;
    case LEND_ROOM:
        buffer = buffer_lend(memory, make_bytes((uint32_t *)memory), BUFFER_READ | BUFFER_WRITE);
        break;
    default:
        break;
    }
    return fuzz_one_in(BROKEN_ONE_IN) ? broken(buffer) : buffer;
}

bool fuzz_holds_secret(const void *memory, size_t size)
{
    const uint8_t *bytes = memory;

    for (size_t last = FUZZ_SECRET_RUN - 1; last < size; last += FUZZ_SECRET_RUN) {
        size_t run = 0;
        while (run < FUZZ_SECRET_RUN && bytes[last - run] == FUZZ_SECRET_BYTE) {
            run++;
        }
        if (run == FUZZ_SECRET_RUN) {
            return true;
        }
    }
    return false;
}
