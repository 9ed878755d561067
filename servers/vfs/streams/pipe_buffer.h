/* The memory that holds pipes' bytes. It is bulk, so full pipes add nothing to a move's pause. */
#ifndef SERVERS_VFS_STREAMS_PIPE_BUFFER_H
#define SERVERS_VFS_STREAMS_PIPE_BUFFER_H

#include <stdint.h>

#define PIPE_BUFFER_SIZE 0x10000U

/* Returns a buffer's number, or -ENOMEM. The buffer holds stale bytes. */
int pipe_buffer_take(uint32_t *payer);
void pipe_buffer_return(int number, uint32_t payer);
uint8_t *pipe_buffer_bytes(int number);

#endif
