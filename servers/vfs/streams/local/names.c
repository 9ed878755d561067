/*
 * A name in the file system leads to its socket through the vnode, so it may be renamed or linked.
 * An abstract name starts with a NUL, is in no file system, and goes with its socket.
 */
#include "lib/order.h"
#include "servers/vfs/names/create.h"
#include "socket.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH_OFFSET ((uint32_t)offsetof(struct sockaddr_un, sun_path))

/* An automatic name is a NUL and this many hexadecimal digits. */
#define AUTOMATIC_DIGITS 5
#define DIGIT_BITS       4
#define AUTOMATIC_NAMES  (1U << (AUTOMATIC_DIGITS * DIGIT_BITS))

static RB_HEAD(abstracts, local_socket) abstracts;

/* Each type of socket has abstract names of its own. */
static int compare(const struct local_socket *first, const struct local_socket *second)
{
    int order = ORDER(first->type, second->type);
    order = order ? order : ORDER(first->name.size, second->name.size);
    return order ? order : memcmp(first->name.address, second->name.address, first->name.size);
}

RB_GENERATE_STATIC(abstracts, local_socket, in_abstracts, compare)

static struct local_name family_alone(void)
{
    struct local_name name = {.size = PATH_OFFSET};
    memcpy(name.address, &(sa_family_t){AF_UNIX}, PATH_OFFSET);
    return name;
}

static bool is_abstract(const struct local_name *name)
{
    return name->address[PATH_OFFSET] == '\0';
}

/* A path's size comes to count one NUL, whether or not the caller's did. */
static int take_name(struct buffer address, struct local_name *name)
{
    if (address.size < PATH_OFFSET || address.size > sizeof(struct sockaddr_un)) {
        return -EINVAL;
    }
    *name = (struct local_name){.size = address.size};
    int error = buffer_read(address, 0, name->address, address.size);
    const struct local_name family = family_alone();
    if (error || memcmp(name->address, family.address, PATH_OFFSET) != 0) {
        return error ? error : -EINVAL;
    }
    if (!is_abstract(name)) {
        name->size = PATH_OFFSET + (uint32_t)strlen((const char *)&name->address[PATH_OFFSET]) + 1;
    }
    return 0;
}

static struct buffer path_in(struct buffer address, const struct local_name *name)
{
    return buffer_slice(address, PATH_OFFSET, name->size - PATH_OFFSET - 1);
}

static int bind_abstract(struct local_socket *socket, const struct local_name *name)
{
    socket->name = *name;
    if (RB_INSERT(abstracts, &abstracts, socket)) {
        socket->name.size = 0;
        return -EADDRINUSE;
    }
    socket->is_in_abstracts = true;
    return 0;
}

static int bind_automatically(struct local_socket *socket)
{
    struct local_name name = family_alone();
    name.size = PATH_OFFSET + 1 + AUTOMATIC_DIGITS;
    uint32_t first = 0;
    kernel_random(&first, sizeof first);
    for (uint32_t tried = 0; tried < AUTOMATIC_NAMES; tried++) {
        uint32_t number = first + tried;
        for (uint32_t digit = 1; digit <= AUTOMATIC_DIGITS; digit++, number >>= DIGIT_BITS) {
            name.address[name.size - digit] = "0123456789abcdef"[number % (1U << DIGIT_BITS)];
        }
        if (bind_abstract(socket, &name) == 0) {
            return 0;
        }
    }
    return -ENOSPC;
}

static int bind_path(struct local_socket *socket, const struct local_name *name,
                     const struct socket_request *request)
{
    struct path path = {.process = request->caller->process, .last_link = LINK_ENTRY};
    int error = path_walk(&path, AT_FDCWD, path_in(request->address, name));
    if (error || path.exists) {
        return error ? error : -EADDRINUSE;
    }
    if (socket->name.size > 0) {
        return -EINVAL;
    }
    /* So an fchmod before bind leaves no moment in which the name is open to others. */
    uint32_t permissions = socket->file->vnode->nameless.mode & PERMISSION_BITS;
    error = create_file(&path, S_IFSOCK | permissions, NO_BUFFER);
    if (error) {
        return error == -EEXIST ? -EADDRINUSE : error;
    }
    socket->vnode = vnode_acquire(path.node);
    if (!socket->vnode) {
        return -ENOMEM;
    }
    socket->vnode->bound = socket;
    socket->name = *name;
    return 0;
}

int64_t local_bind(struct local_socket *socket, const struct socket_request *request)
{
    struct local_name name;
    int error = take_name(request->address, &name);
    if (error) {
        return error;
    }
    if (name.size == PATH_OFFSET) {
        return socket->name.size > 0 ? 0 : bind_automatically(socket);
    }
    if (is_abstract(&name)) {
        return socket->name.size > 0 ? -EINVAL : bind_abstract(socket, &name);
    }
    return bind_path(socket, &name, request);
}

int local_bind_if_needed(struct local_socket *socket)
{
    return local_passes_credentials(socket) && socket->name.size == 0 ? bind_automatically(socket)
                                                                      : 0;
}

void local_unbind(struct local_socket *socket)
{
    if (socket->is_in_abstracts) {
        RB_REMOVE(abstracts, &abstracts, socket);
        memset(&socket->in_abstracts, 0, sizeof socket->in_abstracts);
        socket->is_in_abstracts = false;
    }
    if (socket->vnode) {
        /* A file that was replaced behind our back may have left its number to another socket. */
        if (socket->vnode->bound == socket) {
            socket->vnode->bound = NULL;
        }
        vnode_release(socket->vnode);
        socket->vnode = NULL;
    }
}

static int find_by_path(const struct socket_request *request, const struct local_name *name,
                        struct local_socket **found)
{
    struct path path = {.process = request->caller->process, .last_link = LINK_FOLLOW};
    int error = path_find(&path, AT_FDCWD, path_in(request->address, name));
    error = error ? error : access_check(path.credentials, &path.attributes, W_OK);
    if (error) {
        return error;
    }
    const struct vnode *vnode = S_ISSOCK(path.attributes.mode) ? vnode_find(path.node) : NULL;
    *found = vnode ? vnode->bound : NULL;
    return 0;
}

int local_find(const struct socket_request *request, int32_t type, struct local_socket **found)
{
    struct local_socket key = {.type = type};
    int error = take_name(request->address, &key.name);
    if (error || key.name.size == PATH_OFFSET) {
        return error ? error : -EINVAL;
    }
    if (is_abstract(&key.name)) {
        *found = RB_FIND(abstracts, &abstracts, &key);
    } else {
        error = find_by_path(request, &key.name, found);
    }
    if (error || !*found) {
        return error ? error : -ECONNREFUSED;
    }
    return (*found)->type == type ? 0 : -EPROTOTYPE;
}

int local_give_name(const struct local_name *name, const struct socket_request *request)
{
    uint32_t size = MIN(name->size, request->address.size);
    request->outcome->address_size = name->size;
    return size > 0 ? buffer_write(request->address, 0, name->address, size) : 0;
}

int local_give_name_of(const struct local_socket *socket, const struct socket_request *request)
{
    const struct local_name family = family_alone();
    return local_give_name(socket->name.size > 0 ? &socket->name : &family, request);
}
