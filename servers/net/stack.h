/* Keeps lwIP running: its clock, and the packets that it sends to itself. */
#ifndef SERVERS_NET_STACK_H
#define SERVERS_NET_STACK_H

#include <lwip/err.h>

void stack_start(void);

/* Delivers what the last handler has sent to this host, and sets the timer if anything needs it. */
void stack_run(void);
void stack_tick(void);

/* Zero, or a negated errno. */
int stack_error(err_t error);

#endif
