/* What the files behind host.h have in common. */
#ifndef SERVERS_HOSTFS_ASK_H
#define SERVERS_HOSTFS_ASK_H

#include "host.h"
#include "wire.h"

#include <sys/stat.h>

#define WIRE_NONE    UINT32_MAX /* in place of a handle, a user or a group */
#define PASSING_BITS (S_ISVTX | S_IRWXU | S_IRWXG | S_IRWXO)

/* Most questions start with a handle. */
void ask_begin(enum wire_type type, handle_t handle);
void ask_put_name(const struct name *name);

/* These note host_events. The second is for a question that must not be asked twice. */
int ask_host(struct share *share);
int ask_for_change(struct share *share);

#endif
