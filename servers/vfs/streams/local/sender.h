/* A struct ucred, for headers that can't have all of the names in <sys/socket.h>. */
#ifndef SERVERS_VFS_STREAMS_LOCAL_SENDER_H
#define SERVERS_VFS_STREAMS_LOCAL_SENDER_H

#include <riffle/annotations.h>
#include <stdint.h>

struct RIFFLE_PINNED sender {
    int32_t pid;
    uint32_t uid;
    uint32_t gid;
};

#endif
