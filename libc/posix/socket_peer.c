/* The BSDs' way to learn who is at the other end of a local socket. */
#include "vfs_client.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

int getpeereid(int descriptor, uid_t *user, gid_t *group)
{
    struct ucred peer;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0) {
        return (int)__vfs_result(errno == ENOPROTOOPT ? -EINVAL : -errno);
    }
    if (peer.pid == 0) {
        return (int)__vfs_result(-ENOTCONN);
    }
    *user = peer.uid;
    *group = peer.gid;
    return 0;
}
