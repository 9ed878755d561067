/* Ancillary data: the series of `struct cmsghdr` in which descriptors and credentials travel. */
#ifndef SERVERS_VFS_STREAMS_LOCAL_ANCILLARY_H
#define SERVERS_VFS_STREAMS_LOCAL_ANCILLARY_H

#include "socket.h"

#define MOST_PASSED_FILES 253 /* in one message, as on Linux */

/* What a send has besides its bytes. It holds no reference to the files. */
struct enclosures {
    struct sender sender;
    uint32_t file_count;
    struct file *files[MOST_PASSED_FILES];
};

/* Reads and checks the request's ancillary data, of which there may be none. */
int ancillary_take(const struct socket_request *request, struct enclosures *enclosures);

/*
 * Writes as much as fits, and gives the caller descriptors for that many files. Either of the last
 * two may be NULL.
 */
void ancillary_give(const struct socket_request *request, const struct sender *sender,
                    const struct parcel *parcel);

#endif
