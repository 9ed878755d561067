/* What lwIP asks of its platform, under the name that it looks for. */
#ifndef SERVERS_NET_ARCH_CC_H
#define SERVERS_NET_ARCH_CC_H

#include <stdbool.h>
#include <stdint.h>

#define LWIP_NO_CTYPE_H                       1
#define LWIP_NO_INTTYPES_H                    1
#define LWIP_DONT_PROVIDE_BYTEORDER_FUNCTIONS 1

#define lwip_htons(value) __builtin_bswap16(value)
#define lwip_htonl(value) __builtin_bswap32(value)

/* The backtrace names the place, so the hundreds of messages are left out. */
#define LWIP_PLATFORM_ASSERT(message) stack_assertion_failed()
#define LWIP_PLATFORM_DIAG(arguments)
#define LWIP_RAND() stack_random()

struct netif;
struct pbuf;
struct tcp_hdr;
struct tcp_pcb;

_Noreturn void stack_assertion_failed(void);
uint32_t stack_random(void);
bool connection_admits(const struct tcp_pcb *tcp, const struct tcp_hdr *header,
                       const struct pbuf *payload);
void arrival_inspect(const struct pbuf *packet, const struct netif *interface);

#endif
