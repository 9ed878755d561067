/* What the tests of local sockets share. They pass on Linux too, as root. */
#ifndef TEST_LOCAL_SOCKETS_LOCAL_H
#define TEST_LOCAL_SOCKETS_LOCAL_H

#include "test/system/network/sockets.h"

#include <stddef.h>
#include <sys/un.h>

#define FAMILY_SIZE       offsetof(struct sockaddr_un, sun_path)
#define MOST_PASSED_FILES 253

struct local_address {
    struct sockaddr_un name;
    socklen_t size;
};

#define AS_ARGUMENTS(address) (const struct sockaddr *)&(address).name, (address).size

/* A leading @ stands for the NUL of an abstract name. */
static inline struct local_address address_of(const char *text)
{
    struct local_address address = {.name.sun_family = AF_UNIX, .size = FAMILY_SIZE + strlen(text)};
    memcpy(address.name.sun_path, text, strlen(text));
    if (text[0] == '@') {
        address.name.sun_path[0] = '\0';
    }
    return address;
}

static inline int local_socket(int type)
{
    int made = socket(AF_UNIX, type, 0);
    CHECK(made >= 0);
    return made;
}

static inline int bind_name(int socket, const char *text)
{
    struct local_address address = address_of(text);
    return bind(socket, AS_ARGUMENTS(address));
}

static inline int connect_name(int socket, const char *text)
{
    struct local_address address = address_of(text);
    return connect(socket, AS_ARGUMENTS(address));
}

static inline ssize_t send_to_name(int socket, const char *bytes, const char *text)
{
    struct local_address address = address_of(text);
    return sendto(socket, bytes, strlen(bytes), 0, AS_ARGUMENTS(address));
}

static inline int named_socket(int type, const char *text)
{
    int made = local_socket(type);
    CHECK_EQUAL(bind_name(made, text), 0);
    return made;
}

static inline int listener_at(int type, const char *text, int backlog)
{
    int listener = named_socket(type, text);
    CHECK_EQUAL(listen(listener, backlog), 0);
    return listener;
}

static inline int client_of(int type, const char *text)
{
    int client = local_socket(type);
    CHECK_EQUAL(connect_name(client, text), 0);
    return client;
}

static inline struct pair local_pair(int type)
{
    int ends[2];
    CHECK_EQUAL(socketpair(AF_UNIX, type, 0, ends), 0);
    return (struct pair){.client = ends[0], .server = ends[1]};
}

static inline int bytes_waiting(int socket)
{
    int count = -1;
    CHECK_EQUAL(ioctl(socket, FIONREAD, &count), 0);
    return count;
}

/* One read gives exactly this. */
static inline void hear_only(int socket, const char *expected)
{
    char text[64] = "";
    CHECK_EQUAL(read(socket, text, sizeof text - 1), strlen(expected));
    CHECK_STRING(text, expected);
}

union control {
    struct cmsghdr header;
    char
        bytes[CMSG_SPACE((MOST_PASSED_FILES + 1) * sizeof(int)) + CMSG_SPACE(sizeof(struct ucred))];
};

static inline ssize_t send_with(int socket, const char *text, int type, const void *data,
                                size_t size)
{
    union control control = {.header = {
                                 .cmsg_len = CMSG_LEN(size),
                                 .cmsg_level = SOL_SOCKET,
                                 .cmsg_type = type,
                             }};
    memcpy(control.bytes + CMSG_LEN(0), data, size);
    struct iovec piece = {.iov_base = (char *)text, .iov_len = strlen(text)};
    const struct msghdr message = {.msg_iov = &piece,
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = CMSG_SPACE(size)};
    return sendmsg(socket, &message, 0);
}

static inline void pass(int socket, const char *text, int descriptor)
{
    CHECK_EQUAL(send_with(socket, text, SCM_RIGHTS, &descriptor, sizeof descriptor), strlen(text));
}

struct delivery {
    char text[64];
    int flags;
    size_t count;
    int descriptors[MOST_PASSED_FILES];
    struct ucred sender; /* zeros if none was named */
};

static inline struct delivery take_within(int socket, int flags, size_t control_room)
{
    struct delivery got = {.count = 0};
    union control control;
    struct iovec piece = {.iov_base = got.text, .iov_len = sizeof got.text - 1};
    struct msghdr message = {.msg_iov = &piece,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = control_room};
    CHECK(recvmsg(socket, &message, flags) >= 0);
    got.flags = message.msg_flags;
    for (struct cmsghdr *header = CMSG_FIRSTHDR(&message); header;
         header = CMSG_NXTHDR(&message, header)) {
        size_t size = header->cmsg_len - CMSG_LEN(0);
        CHECK_EQUAL(header->cmsg_level, SOL_SOCKET);
        if (header->cmsg_type == SCM_RIGHTS) {
            got.count = size / sizeof(int);
            memcpy(got.descriptors, CMSG_DATA(header), size);
        } else {
            CHECK_EQUAL(header->cmsg_type, SCM_CREDENTIALS);
            memcpy(&got.sender, CMSG_DATA(header), size);
        }
    }
    return got;
}

static inline struct delivery take(int socket, int flags)
{
    return take_within(socket, flags, sizeof(union control));
}

static inline int take_descriptor(int socket, const char *expected)
{
    struct delivery got = take(socket, 0);
    CHECK_STRING(got.text, expected);
    CHECK_EQUAL(got.count, 1);
    return got.descriptors[0];
}

/* Sends a pipe's only writing end. The result, its other end, hangs up when that is closed. */
static inline int pass_witness(int socket, const char *text)
{
    int ends[2];
    CHECK_EQUAL(pipe(ends), 0);
    pass(socket, text, ends[1]);
    CHECK_EQUAL(close(ends[1]), 0);
    return ends[0];
}

#endif
