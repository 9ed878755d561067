/* Keeps lwIP running: its clock, and the packets that it sends to itself. */
#ifndef SERVERS_NET_STACK_H
#define SERVERS_NET_STACK_H

#include <lwip/err.h>
#include <stdbool.h>

/* In the units of lwIP's tcp_ticks. */
#define TICKS_IN(seconds) ((seconds) * 1000 / TCP_SLOW_INTERVAL)

void stack_start(void);

/*
 * Delivers what the last handler has sent to this host. Whenever nothing is on its way, it calls
 * `work`, until that has none. Then it sets the timer, if anything needs that.
 */
void stack_run(bool (*work)(void));
void stack_tick(void);

/* Zero, or a negated errno. */
int stack_error(err_t error);

#endif
