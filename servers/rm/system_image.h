/* The disk that holds each component's manifest and build. rm reads it only at boot. */
#ifndef SERVERS_RM_SYSTEM_IMAGE_H
#define SERVERS_RM_SYSTEM_IMAGE_H

#include "servers/rm/service.h"

/* Its header and entries. NULL, with `error`, if they can't be used. */
const struct archive_header *system_image_open(const char **error);

/*
 * Fetches an entry's contents, from `archive` if that is in memory whole and else, with NULL, from
 * the system image. `to` has room for them rounded up to ARCHIVE_ALIGNMENT. False if they are
 * damaged.
 */
bool system_image_fetch(const struct archive_header *archive, const struct archive_entry *entry,
                        void *to);

#endif
