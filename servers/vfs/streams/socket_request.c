/* vfs serves local sockets itself, and net has those of every other family. */
#include "socket_request.h"

#include "local/local.h"
#include "servers/vfs/caller.h"
#include "socket.h"

#include <errno.h>
#include <sys/socket.h>

int64_t serve_vfs_socket(struct caller *caller, const struct vfs_socket *arguments,
                         struct vfs_socket_outcome *reply, struct buffer bytes,
                         struct buffer address)
{
    if (arguments->control_size > address.size || arguments->control_size > VFS_CONTROL_BYTES) {
        return -EINVAL;
    }
    uint32_t control_size = (uint32_t)arguments->control_size;
    uint32_t address_size = address.size - control_size;
    const struct socket_request request = {
        .caller = caller,
        .flags = arguments->call.flags,
        .level = arguments->call.level,
        .value = arguments->call.value,
        .bytes = bytes,
        .address = address_size > 0 ? buffer_slice(address, 0, address_size) : NO_BUFFER,
        .control = buffer_slice(address, address_size, control_size),
        .outcome = reply,
    };
    if (arguments->request == NET_OPEN) {
        return arguments->call.family == AF_UNIX
                   ? local_open(&request)
                   : socket_relay(NULL, NET_OPEN, arguments->call, &request);
    }
    const struct file *file = caller_file(caller, arguments->descriptor);
    if (!file || !(file->local || file->vnode->is_socket)) {
        return file ? -ENOTSOCK : -EBADF;
    }
    return file->local ? local_serve(file->local, arguments->request, &request)
                       : socket_relay(file, arguments->request, arguments->call, &request);
}
