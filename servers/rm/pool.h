/*
 * The pool of builds: the system image, or an installed component's own archive. The image's
 * entries are read afresh for each move, because the host may replace builds while the system runs.
 */
#ifndef SERVERS_RM_POOL_H
#define SERVERS_RM_POOL_H

#include "servers/rm/service.h"

void pool_init(void);

/* The system image's header and entries, good until the next call. NULL, with `error`, if not. */
const struct archive_header *pool_read_system_image(const char **error);

/*
 * Fetches an entry's contents, from `archive` if that is in memory whole and else, with NULL, from
 * the system image. `to` has room for them rounded up to ARCHIVE_ALIGNMENT. False if they are
 * damaged.
 */
bool pool_fetch(const struct archive_header *archive, const struct archive_entry *entry, void *to);

/*
 * Sets the file of `next` to a build other than the running one, if there is another: one that is
 * new on offer, or else any. Damaged builds are logged and passed over. Returns NULL, or why not.
 */
const char *pool_choose(struct service *service, struct instance *next);

/* A number in [0, limit). */
unsigned pool_random(unsigned limit);

/* Logs why no move to this build can work, and keeps it out of later choices. */
void pool_refuse(struct service *service, uint32_t build, const char *problem);

#endif
