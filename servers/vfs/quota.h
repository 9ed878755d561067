/*
 * What vfs holds on behalf of ordinary users. It is bounded for each user and for all together, so
 * root finds room, and vfs stays small enough to move. Whatever is charged remembers its payer.
 */
#ifndef SERVERS_VFS_QUOTA_H
#define SERVERS_VFS_QUOTA_H

#include <stdbool.h>
#include <stdint.h>

enum quota {
    QUOTA_FILES,
    QUOTA_SLOTS, /* of descriptor tables, and of the lists that poll waits on */
    QUOTA_PIPE_BUFFERS,
    QUOTA_LOCKS,
    QUOTA_MAPPINGS,
    QUOTA_QUEUE_KIB, /* of message queues, as if they were full */
    QUOTA_SOCKET_BLOCKS,
    QUOTA_FILES_IN_FLIGHT,
    QUOTA_IO_SIGNALS, /* files that have an owner */
    QUOTA_TERMINALS,
    QUOTA_COUNT,
};

/* The real user of the process that is being served, who pays for what is taken. Root pays none. */
extern uint32_t quota_payer;

bool quota_allows(enum quota quota, uint32_t count);

/* Charges quota_payer, and notes that in `payer`. False, with nothing changed, over the quota. */
bool quota_take(enum quota quota, uint32_t count, uint32_t *payer);
void quota_return(enum quota quota, uint32_t count, uint32_t payer);

#endif
