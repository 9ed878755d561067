/*
 * What a network card's driver serves, to net alone. It never holds a call. It notifies net when
 * frames have come, when there is room again after it refused some, and when it has started. A
 * driver that crashes loses the frames that it held, as a cable may.
 *
 * Each request fails with -ENODEV if the machine has no card.
 */
#ifndef INTERFACES_PROTOCOLS_NETWORK_CARD_H
#define INTERFACES_PROTOCOLS_NETWORK_CARD_H

#include <riffle/message.h>

#define ETHERNET_ADDRESS_BYTES 6
#define ETHERNET_MTU           1500
#define ETHERNET_FRAME_BYTES   (14 + ETHERNET_MTU)
#define ETHERNET_BATCH_FRAMES  27

/* In a buffer, frame N starts at N * ETHERNET_FRAME_BYTES. */
enum ethernet_request {
    ETHERNET_DESCRIBE = 1, /* Returns an ethernet_card */
    ETHERNET_SEND,         /* ethernet_batch; in: the frames. Returns how many it took */
    ETHERNET_RECEIVE,      /* out: room for a whole batch. Returns an ethernet_batch */
};

struct ethernet_card {
    uint8_t address[ETHERNET_ADDRESS_BYTES];
};
DECLARE_PAYLOAD(struct ethernet_card, 6);

struct ethernet_batch {
    uint16_t count;
    uint16_t sizes[ETHERNET_BATCH_FRAMES];
};
DECLARE_PAYLOAD(struct ethernet_batch, 56);

#endif
