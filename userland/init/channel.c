/* Whole frames over /dev/host. Reads and writes block: the host sends a frame all at once. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "userland/init/init.h"

#define HOST_DEVICE "/dev/host"

static int host = -1;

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

static void read_from_host(void *data, size_t size)
{
    char *next = data;
    while (size > 0) {
        ssize_t count = read(host, next, size);
        if (count < 0 && errno == EINTR) {
            continue;
        }
        if (count <= 0) {
            power_off();
        }
        next += count;
        size -= (size_t)count;
    }
}

bool channel_open(void)
{
    host = open(HOST_DEVICE, O_RDWR | O_NOCTTY | O_CLOEXEC);
    /* The name opens even on a machine without the device. */
    struct pollfd device = {.fd = host};
    if (host >= 0 && poll(&device, 1, 0) > 0 && (device.revents & POLLERR)) {
        close(host);
        host = -1;
    }
    return host >= 0;
}

int channel_descriptor(void)
{
    return host;
}

void channel_receive(struct frame *frame)
{
    read_from_host(&frame->header, sizeof frame->header);
    if (frame->header.type == FRAME_POWER_OFF || frame->header.size > sizeof frame->payload) {
        power_off();
    }
    read_from_host(frame->payload, frame->header.size);
}

void channel_send_frame(struct frame *frame, enum frame_type type, size_t size)
{
    frame->header = (struct frame_header){.type = type, .size = (uint32_t)size};
    if (!write_all(host, frame, sizeof frame->header + size)) {
        power_off();
    }
}

static struct frame outgoing;

void channel_send(enum frame_type type, const void *payload, size_t size)
{
    if (size > 0) {
        memcpy(outgoing.payload, payload, size);
    }
    channel_send_frame(&outgoing, type, size);
}

void channel_send_failure(const char *subject, int error)
{
    size_t size = strnlen(subject, sizeof outgoing.payload / 2);
    memcpy(outgoing.payload, subject, size);
    const char *end = stpcpy(stpcpy(outgoing.payload + size, ": "), strerror(error));
    channel_send_frame(&outgoing, FRAME_FAILED, (size_t)(end - outgoing.payload));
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
