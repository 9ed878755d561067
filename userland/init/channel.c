/* Whole frames over /dev/host. Reads and writes wait: the host sends a frame all at once. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "userland/init/init.h"

#define HOST_DEVICE "/dev/host"

static int host = -1;
static uint64_t next_seal_out = FRAME_FIRST_SEAL;
static uint64_t next_seal_in = FRAME_FIRST_SEAL;
static bool owes_probe;
static unsigned unanswered_probes;

bool write_all(int descriptor, const void *data, size_t size)
{
    const char *next = data;
    while (size > 0) {
        ssize_t written = write(descriptor, next, size);
        if (written < 0 && errno == EINTR) {
            continue;
        }
        if (written < 0) {
            return false;
        }
        next += written;
        size -= (size_t)written;
    }
    return true;
}

static void open_device(void)
{
    host = open(HOST_DEVICE, O_RDWR | O_NOCTTY | O_CLOEXEC);
}

/* After a read or write that failed: returns once it is worth another try. */
static void recover(short events)
{
    if (errno == EAGAIN) {
        struct pollfd device = {.fd = host, .events = events};
        if (poll(&device, 1, -1) > 0 && (device.revents & POLLHUP)) {
            power_off();
        }
    } else if (errno == ECONNRESET) {
        close(host);
        open_device();
        owes_probe = true;
    } else if (errno != EINTR) {
        power_off();
    }
}

static void write_to_host(const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(host, (const char *)data + done, size - done);
        if (count < 0) {
            recover(POLLOUT);
        } else {
            done += (size_t)count;
        }
    }
}

static void write_frame(struct frame *frame, enum frame_type type, size_t size)
{
    frame->header = (struct frame_header){.type = type, .size = (uint32_t)size};
    memcpy(frame->payload + size, &next_seal_out, sizeof next_seal_out);
    next_seal_out++;
    write_to_host(frame, sizeof frame->header + size + sizeof next_seal_out);
}

static void send_owed_probe(void)
{
    static struct frame probe;
    while (owes_probe) {
        owes_probe = false;
        unanswered_probes++;
        write_frame(&probe, FRAME_PROBE, FRAME_PAYLOAD_LIMIT);
    }
}

static void read_from_host(void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        send_owed_probe();
        ssize_t count = read(host, (char *)data + done, size - done);
        if (count == 0) {
            power_off();
        }
        if (count < 0) {
            recover(POLLIN);
        } else {
            done += (size_t)count;
        }
    }
}

bool channel_open(void)
{
    open_device();
    /* The name opens even on a machine without the device. */
    struct pollfd device = {.fd = host};
    if (host >= 0 && poll(&device, 1, 0) > 0 && (device.revents & POLLERR)) {
        close(host);
        host = -1;
    }
    if (host < 0) {
        return false;
    }
    const uint32_t hello[] = {FRAME_HELLO, sizeof(uint32_t), HOST_PROTOCOL_VERSION};
    write_to_host(hello, sizeof hello);
    /* Under Linux, a write that blocks would wait for ever for a host that has gone. */
    make_nonblocking(host);
    return true;
}

int channel_descriptor(void)
{
    return host;
}

void channel_receive(struct frame *frame)
{
    read_from_host(&frame->header, sizeof frame->header);
    size_t size = frame->header.size;
    if (frame->header.type == FRAME_POWER_OFF || size > FRAME_PAYLOAD_LIMIT) {
        power_off();
    }
    read_from_host(frame->payload, size + sizeof next_seal_in);
    if (memcmp(frame->payload + size, &next_seal_in, sizeof next_seal_in) != 0) {
        power_off();
    }
    next_seal_in++;
    unanswered_probes -= frame->header.type == FRAME_PROBE;
}

void channel_await_probes(struct frame *scratch)
{
    while (unanswered_probes > 0) {
        channel_receive(scratch);
    }
}

void channel_send_frame(struct frame *frame, enum frame_type type, size_t size)
{
    write_frame(frame, type, size);
    send_owed_probe();
}

static struct frame outgoing;

void channel_send(enum frame_type type, const void *payload, size_t size)
{
    if (size > 0) {
        memcpy(outgoing.payload, payload, size);
    }
    channel_send_frame(&outgoing, type, size);
}

void channel_send_problem(enum frame_type type, const char *subject, const char *reason)
{
    size_t size = strnlen(subject, FRAME_PAYLOAD_LIMIT / 2);
    memcpy(outgoing.payload, subject, size);
    const char *end = stpcpy(stpcpy(outgoing.payload + size, ": "), reason);
    channel_send_frame(&outgoing, type, (size_t)(end - outgoing.payload));
}

void channel_send_failure(const char *subject, int error)
{
    channel_send_problem(FRAME_FAILED, subject, strerror(error));
}

const char *frame_string(const struct frame *frame, size_t *offset)
{
    size_t size = frame->header.size;
    if (*offset >= size || !memchr(frame->payload + *offset, '\0', size - *offset)) {
        power_off();
    }
    const char *string = frame->payload + *offset;
    *offset += strlen(string) + 1;
    return string;
}
