/*
 * A queue of bytes, as a chain of blocks. They are bulk memory, so full sockets add nothing to a
 * move's pause. An empty chain, which is all zeros, has no block.
 */
#ifndef SERVERS_VFS_STREAMS_LOCAL_CHAIN_H
#define SERVERS_VFS_STREAMS_LOCAL_CHAIN_H

#include <riffle/ipc.h>

struct chain_place {
    uint32_t block;
    uint32_t offset; /* may be the block's end */
};

struct chain {
    struct chain_place start;
    struct chain_place end;
    uint32_t size;
};

/*
 * Adds `head`, which is not empty, and then the caller's `bytes`. New blocks are charged to
 * quota_payer. After -ENOBUFS, or a failure to read, the chain is as it was.
 */
int chain_append(struct chain *chain, const void *head, uint32_t head_size, struct buffer bytes);

/* Each moves the place past the bytes, which must be in the chain. */
void chain_skip(struct chain_place *place, uint32_t size);
void chain_read(struct chain_place *place, void *to, uint32_t size);
int chain_give(struct chain_place *place, struct buffer to);

/* Removes bytes from the start. */
void chain_drop(struct chain *chain, uint32_t size);

#endif
