/* A request's fields and its second buffer must agree before a local socket does much with them. */
#include "fuzz.h"

#include "interfaces/protocols/vfs.h"

#include <string.h>
#include <sys/un.h>

#define MOST_HEADERS 3
#define MOST_WORDS   3
#define PREPARED     4 /* the first descriptors, which in most rounds are local sockets */

static int32_t some_descriptor(void)
{
    return (int32_t)(fuzz_one_in(4) ? fuzz_field(FIELD_DESCRIPTOR) : fuzz_below(PREPARED));
}

/* Few names, so that calls meet. The paths are among those that other requests make and remove. */
static size_t make_name(uint8_t *memory)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    size_t length = fuzz_below(2);
    name.sun_path[length++] = (char)('a' + fuzz_below(3));
    memcpy(memory, &name, sizeof name);
    return fuzz_one_in(8) ? fuzz_below(sizeof name + 2) : sizeof name.sun_family + length;
}

static size_t make_header(uint8_t *memory)
{
    int32_t words[MOST_WORDS];
    bool has_files = !fuzz_one_in(4);
    size_t count = has_files ? fuzz_below(MOST_WORDS + 1) : sizeof(struct ucred) / sizeof words[0];
    for (size_t index = 0; index < MOST_WORDS; index++) {
        words[index] = has_files ? some_descriptor() : (int32_t)fuzz_field(FIELD_PROCESS);
    }
    size_t size = count * sizeof words[0];
    const struct cmsghdr header = {
        .cmsg_len = (socklen_t)(fuzz_one_in(16) ? fuzz_wild_value() : CMSG_LEN(size)),
        .cmsg_level = SOL_SOCKET,
        .cmsg_type = has_files ? SCM_RIGHTS : SCM_CREDENTIALS};
    memcpy(memory, &header, sizeof header);
    memcpy(memory + CMSG_LEN(0), words, size);
    return CMSG_SPACE(size);
}

static void aim_request(struct message *message)
{
    static const uint32_t transfers[] = {NET_SEND, NET_RECEIVE};
    struct vfs_socket *arguments = PAYLOAD_AS(struct vfs_socket, &message->payload);
    uint8_t *memory = fuzz_arena + (FUZZ_ARENA_BYTES / MESSAGE_BUFFERS);

    arguments->descriptor = some_descriptor();
    arguments->call.family = AF_UNIX;
    arguments->request = fuzz_one_in(3) ? arguments->request : PICK(transfers);
    bool transfers_bytes = arguments->request == NET_SEND || arguments->request == NET_RECEIVE;
    size_t name_size = transfers_bytes && !fuzz_one_in(4) ? 0 : make_name(memory);
    size_t size = name_size;
    for (size_t left = transfers_bytes ? fuzz_below(MOST_HEADERS) : 0; left > 0; left--) {
        size += make_header(memory + size);
    }
    arguments->control_size = size - name_size;
    message->buffers[1] = buffer_lend(memory, size, BUFFER_READ | BUFFER_WRITE);
}

void fuzz_aim_at_local_sockets(struct message *message)
{
    if (message->type == VFS_SOCKET && fuzz_one_in(2)) {
        aim_request(message);
    }
    if (message->type == VFS_SOCKET_PAIR && !fuzz_one_in(8)) {
        PAYLOAD_AS(struct vfs_socket_pair, &message->payload)->family = AF_UNIX;
    }
}

uint32_t fuzz_local_socket_kind(const struct message *answered)
{
    const struct vfs_socket_outcome *outcome =
        PAYLOAD_AS(const struct vfs_socket_outcome, &answered->payload);
    bool has_passed = answered->type == VFS_SOCKET && outcome->control_size > 0;
    return has_passed ? VFS_REQUEST_END : answered->type;
}
