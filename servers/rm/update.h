/*
 * An update is a move whose successor is a placement of another build. That build waits in a spare
 * store, and changes places with the service's own only once the move has committed.
 */
#ifndef SERVERS_RM_UPDATE_H
#define SERVERS_RM_UPDATE_H

#include "servers/rm/service.h"

void update_init(uint8_t *spare_store);

/* RM_UPDATE. */
int64_t update_request(struct service *service, bool verify, endpoint_t caller, struct buffer file,
                       struct buffer answer);

/* Gives the service's successor the new build. Returns NULL, or why it may not have it. */
const char *update_begin(struct service *service);

/* The update's move has ended, or could not begin. */
void update_end(struct service *service, bool is_committed);

#endif
