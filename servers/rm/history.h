/* The recent moves, for `rerand log`. */
#ifndef SERVERS_RM_HISTORY_H
#define SERVERS_RM_HISTORY_H

#include "servers/rm/service.h"

void history_init(void);
void history_add(const struct rm_move *move);

/* RM_LOG: as many of the latest as fit. */
int64_t history_read(struct buffer buffer);

#endif
