/* The Ethernet interface, between lwIP and the card's driver. */
#ifndef SERVERS_NET_CARD_H
#define SERVERS_NET_CARD_H

#include <stdbool.h>

/* If there is a card, asks DHCP and IPv6's router for addresses, and doesn't wait for them. */
void card_start(void);
bool card_is_present(void);

/* Takes the frames that have come, and goes on with those that had to wait. */
void card_notified(void);

/* Hands the driver what lwIP has sent since the last time. */
void card_flush(void);

#endif
