/*
 * What a network card's driver serves, to net alone. It never holds a call. It notifies net when
 * frames have come, when there is room again after it refused some, and when it has started. A
 * driver that crashes loses the frames that it held, as a cable may.
 *
 * Each request fails with -ENODEV if the machine has no card. In a buffer, frame N starts at
 * N * ETHERNET_FRAME_BYTES.
 */
#ifndef INTERFACES_PROTOCOLS_NETWORK_CARD_H
#define INTERFACES_PROTOCOLS_NETWORK_CARD_H

#include <riffle/protocol.h>

#define ETHERNET_ADDRESS_BYTES 6
#define ETHERNET_MTU           1500
#define ETHERNET_FRAME_BYTES   (14 + ETHERNET_MTU)
#define ETHERNET_BATCH_FRAMES  27

struct ethernet_card {
    uint8_t address[ETHERNET_ADDRESS_BYTES];
};
DECLARE_PAYLOAD(struct ethernet_card, 6);

struct ethernet_batch {
    uint16_t count;
    uint16_t sizes[ETHERNET_BATCH_FRAMES];
};
DECLARE_PAYLOAD(struct ethernet_batch, 56);

/* clang-format off */
#define ETHERNET_REQUESTS(ROW)                                                                     \
    ROW(ETHERNET_DESCRIBE, ethernet_describe, FROM(NET), NONE, GIVES(ethernet_card), NONE, NONE,   \
        "Tells the card's address.")                                                               \
    ROW(ETHERNET_SEND, ethernet_send, FROM(NET), TAKES(ethernet_batch), NONE, READS(frames), NONE, \
        "Returns how many frames it took.")                                                        \
    ROW(ETHERNET_RECEIVE, ethernet_receive, FROM(NET), NONE, GIVES(ethernet_batch), FILLS(frames), \
        NONE,                                                                                      \
        "Needs room for a whole batch.")
/* clang-format on */
DECLARE_PROTOCOL(ETHERNET, ethernet);

#endif
