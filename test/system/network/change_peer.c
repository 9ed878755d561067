/* It needs a card, so that the guest has two addresses of its own. */
#include "sockets.h"

#define CARD_ADDRESS "10.0.2.15"
#define PATIENCE_MS  20000

TEST(a_second_connect_may_lead_through_another_interface)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {inet_addr(CARD_ADDRESS)}};
    int peer = new_socket(SOCK_DGRAM);
    int client = new_socket(SOCK_DGRAM);
    CHECK_EQUAL(bind(peer, (struct sockaddr *)&address, sizeof address), 0);
    CHECK_EQUAL(connect_to(client, port_of(peer)), 0);

    address.sin_port = htons(port_of(peer));
    CHECK_EQUAL(connect(client, (struct sockaddr *)&address, sizeof address), 0);
    address.sin_port = htons(port_of(client));
    CHECK_EQUAL(sendto(peer, "!", 1, 0, (struct sockaddr *)&address, sizeof address), 1);
    CHECK_EQUAL(events_of(client, POLLIN, PATIENCE_MS), POLLIN);
}
