/* vfs serves some files itself, both to its callers and to its own code. */
#ifndef SERVERS_VFS_BUFFER_H
#define SERVERS_VFS_BUFFER_H

#include <riffle/ipc.h>
#include <string.h>

/* As buffer_write, but the buffer may also be vfs's own memory. */
static inline int buffer_fill(struct buffer buffer, size_t offset, const void *from, size_t size)
{
    if (buffer.access != BUFFER_WRITE) {
        return buffer_write(buffer, offset, from, size);
    }
    memcpy((uint8_t *)buffer.address + offset, from, size);
    return 0;
}

#endif
