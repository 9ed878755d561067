/* Gives hostfs an answer of any contents to each kind of question, under a header that is sound. */
#include "interfaces/protocols/transport.h"
#include "servers/hostfs/host.h"

#include <riffle/component.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define HEADER_BYTES 7
#define TYPE_OFFSET  4
#define TYPE_ERROR   7
#define ROOM_BYTES   64

static const uint8_t *body;
static uint32_t body_size;
static bool is_error;

void *component_bulk(size_t size)
{
    return calloc(1, size);
}

void component_abort(const char *, ...)
{
    abort();
}

int64_t ipc_call(endpoint_t, struct message *message)
{
    if (message->type == TRANSPORT_CONNECT) {
        memcpy(&message->payload, body,
               body_size < TRANSPORT_TAG_SIZE ? body_size : TRANSPORT_TAG_SIZE);
        return 0;
    }
    const uint8_t *question = (const uint8_t *)message->buffers[0].address;
    uint8_t *answer = (uint8_t *)message->buffers[1].address;
    uint32_t size = HEADER_BYTES + body_size;
    memcpy(answer, &size, sizeof size);
    answer[TYPE_OFFSET] = is_error ? TYPE_ERROR : question[TYPE_OFFSET] + 1;
    memcpy(answer + HEADER_BYTES, body, body_size);
    return size;
}

/* Only what the host sent may be passed on, and no more than was asked for. */
int64_t kernel_trap(enum kernel_call call, uint64_t, uint64_t offset, uint64_t memory,
                    uint64_t size)
{
    if (call == KERNEL_BUFFER_READ) {
        memset((void *)memory, 0, size);
    } else if (offset + size > ROOM_BYTES ||
               (size > 0 && !memmem(body, body_size, (const void *)memory, size))) {
        abort();
    }
    return 0;
}

static void check_attributes(struct share *share)
{
    struct status status;
    if (host_status(share, share->top, &status) == 0 &&
        ((status.attributes.mode & (S_ISUID | S_ISGID)) || status.attributes.size > INT64_MAX)) {
        abort();
    }
    struct fs_statistics statistics;
    if (host_statistics(share, &statistics) == 0 && statistics.name_max > FS_NAME_MAX) {
        abort();
    }
}

static void check_contents(struct share *share)
{
    struct buffer room = {.size = ROOM_BYTES, .access = BUFFER_READ | BUFFER_WRITE};
    if (host_read(share, share->top, 0, room) > ROOM_BYTES ||
        host_write(share, share->top, 0, room) > ROOM_BYTES ||
        host_read_link(share, share->top, room) > ROOM_BYTES) {
        abort();
    }
    struct host_entry entry;
    int error = host_list(share, share->top, 0, ROOM_BYTES);
    while (!error && host_next_entry(&entry) > 0) {
        if (entry.name.length > FS_NAME_MAX || memchr(entry.name.text, '/', entry.name.length)) {
            abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 0 && size < TRANSPORT_MESSAGE_BYTES - HEADER_BYTES) {
        is_error = data[0] == TYPE_ERROR;
        body = data + 1;
        body_size = (uint32_t)size - 1;
        struct share share = {.number = 0};
        host_connect(&share);
        check_attributes(&share);
        check_contents(&share);
    }
    return 0;
}
