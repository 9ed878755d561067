/* The local sockets that a worker starts with, which random calls would seldom get to. */
#include "fuzz.h"

#include <fcntl.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#define PASSED_AT_FIRST 8

static void pass_descriptor(int socket, int descriptor)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof descriptor)];
    } control = {.header = {.cmsg_len = CMSG_LEN(sizeof descriptor),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    const struct msghdr message = {.msg_iov = &(struct iovec){.iov_base = "x", .iov_len = 1},
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = sizeof control};

    memcpy(control.bytes + CMSG_LEN(0), &descriptor, sizeof descriptor);
    sendmsg(socket, &message, 0);
}

/* A listener with a client, and a pair whose ends signal, and are in flight to each other. */
void fuzz_open_local_sockets(void)
{
    static const int types[] = {SOCK_STREAM, SOCK_DGRAM, SOCK_SEQPACKET};
    const struct sockaddr_un own = {.sun_family = AF_UNIX, .sun_path = "\0a"};
    const struct sockaddr *address = (const struct sockaddr *)&own;
    const socklen_t size = sizeof own.sun_family + 2;
    int type = PICK(types);
    int server = socket(AF_UNIX, type, 0);
    int ends[2] = {-1, -1};

    /* NOLINTBEGIN(bugprone-unused-return-value): a failure is as good an input */
    (void)bind(server, address, size);
    (void)listen(server, 2);
    (void)connect(socket(AF_UNIX, type, 0), address, size);
    (void)socketpair(AF_UNIX, PICK(types), 0, ends);
    /* NOLINTEND(bugprone-unused-return-value) */
    for (size_t index = 0; index < COUNT(ends); index++) {
        fcntl(ends[index], F_SETOWN, -getpgrp());
        fcntl(ends[index], F_SETFL, O_ASYNC);
        for (uint64_t left = fuzz_below(PASSED_AT_FIRST); left > 0; left--) {
            pass_descriptor(ends[index], PICK(ends));
        }
    }
}
