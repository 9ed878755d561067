/*
 * What the driver of the shares' devices serves, to hostfs alone: it carries messages of 9P to the
 * host and back. Each share has a device, and they are numbered in the order of their slots.
 */
#ifndef INTERFACES_PROTOCOLS_TRANSPORT_H
#define INTERFACES_PROTOCOLS_TRANSPORT_H

#include <riffle/protocol.h>

/* A driver has eight bulk regions: one for its rings, and one for each device's registers. */
#define TRANSPORT_DEVICES       7
#define TRANSPORT_MESSAGE_BYTES (132U << 10)
#define TRANSPORT_TAG_SIZE      32

struct transport_device {
    uint32_t number;
};
DECLARE_PAYLOAD(struct transport_device, 4);

struct transport_tag {
    char text[TRANSPORT_TAG_SIZE]; /* ends with a NUL */
};
DECLARE_PAYLOAD(struct transport_tag, 32);

/* clang-format off */
#define TRANSPORT_REQUESTS(ROW)                                                                    \
    ROW(TRANSPORT_CONNECT, transport_connect, FROM(HOSTFS), TAKES(transport_device),               \
        GIVES(transport_tag), NONE, NONE,                                                          \
        "Replies with the tag that the host gave the device. -ENODEV if there is no such device.") \
    ROW(TRANSPORT_EXCHANGE, transport_exchange, FROM(HOSTFS), TAKES(transport_device), NONE,       \
        READS(question), FILLS(answer),                                                            \
        "Returns the answer's size. -ENOTCONN, with nothing sent, if the driver has started "      \
        "afresh since TRANSPORT_CONNECT: the host has then forgotten all its open files.")
/* clang-format on */
DECLARE_PROTOCOL(TRANSPORT, transport);

#endif
