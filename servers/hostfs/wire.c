/* Numbers are little-endian, as the CPU's are. Nothing in an answer is trusted. */
#include "wire.h"

#include "interfaces/protocols/transport.h"

#include <errno.h>
#include <riffle/component.h>
#include <string.h>

#define TYPE_ERROR   7
#define ORDINARY_TAG 0
#define VERSION_TAG  UINT16_MAX

struct RIFFLE_PINNED messages {
    uint8_t question[TRANSPORT_MESSAGE_BYTES];
    uint8_t answer[TRANSPORT_MESSAGE_BYTES];
};

/* By Linux's numbers. The rest, such as EAGAIN, would mean something else to vfs. */
static const uint8_t errors[] = {
    [1] = EPERM,         [2] = ENOENT,     [6] = ENXIO,   [12] = ENOMEM,     [13] = EACCES,
    [16] = EBUSY,        [17] = EEXIST,    [18] = EXDEV,  [20] = ENOTDIR,    [21] = EISDIR,
    [22] = EINVAL,       [23] = ENFILE,    [24] = ENFILE, [26] = ETXTBSY,    [27] = EFBIG,
    [28] = ENOSPC,       [30] = EROFS,     [31] = EMLINK, [39] = ENOTEMPTY,  [40] = ELOOP,
    [36] = ENAMETOOLONG, [75] = EOVERFLOW, [84] = EILSEQ, [95] = EOPNOTSUPP, [116] = ESTALE,
    [122] = EDQUOT,
};

static struct messages *messages;
static enum wire_type question_type;
static size_t question_size;
static size_t answer_size;
static size_t answer_taken;
static bool is_answer_short;

bool wire_start(void)
{
    messages = messages ? messages : component_bulk(sizeof *messages);
    return messages != NULL;
}

uint8_t *wire_reserve(size_t size)
{
    if (size > sizeof messages->question - question_size) {
        component_abort("a message of type %d is too long", question_type);
    }
    question_size += size;
    return &messages->question[question_size - size];
}

void wire_put_16(uint16_t value)
{
    memcpy(wire_reserve(sizeof value), &value, sizeof value);
}

void wire_put_32(uint32_t value)
{
    memcpy(wire_reserve(sizeof value), &value, sizeof value);
}

void wire_put_64(uint64_t value)
{
    memcpy(wire_reserve(sizeof value), &value, sizeof value);
}

void wire_put_text(const char *text, size_t length)
{
    wire_put_16((uint16_t)length);
    memcpy(wire_reserve(length), text, length);
}

void wire_begin(enum wire_type type)
{
    question_type = type;
    question_size = sizeof(uint32_t); /* the size comes first, and is known last */
    *wire_reserve(1) = (uint8_t)type;
    wire_put_16(type == WIRE_VERSION ? VERSION_TAG : ORDINARY_TAG);
}

size_t wire_left(void)
{
    return answer_size - answer_taken;
}

int wire_status(void)
{
    return is_answer_short ? -EIO : 0;
}

const uint8_t *wire_take_bytes(size_t size)
{
    if (size > wire_left()) {
        is_answer_short = true;
        return NULL;
    }
    answer_taken += size;
    return &messages->answer[answer_taken - size];
}

static inline uint64_t take(size_t size)
{
    uint64_t value = 0;
    const uint8_t *bytes = wire_take_bytes(size);
    if (bytes) {
        memcpy(&value, bytes, size);
    }
    return value;
}

uint8_t wire_take_8(void)
{
    return (uint8_t)take(sizeof(uint8_t));
}

uint16_t wire_take_16(void)
{
    return (uint16_t)take(sizeof(uint16_t));
}

uint32_t wire_take_32(void)
{
    return (uint32_t)take(sizeof(uint32_t));
}

uint64_t wire_take_64(void)
{
    return take(sizeof(uint64_t));
}

uint64_t wire_take_identity(void)
{
    wire_take_8();  /* the type */
    wire_take_32(); /* the version */
    return wire_take_64();
}

static int take_error(void)
{
    uint32_t number = wire_take_32();
    return number < sizeof errors && errors[number] ? -errors[number] : -EIO;
}

int wire_exchange(uint32_t device)
{
    uint32_t size = (uint32_t)question_size;
    memcpy(messages->question, &size, sizeof size);
    int64_t result = ask_transport_exchange(ENDPOINT_VIRTIO_9P, (struct transport_device){device},
                                            buffer_in(messages->question, size),
                                            buffer_out(messages->answer, sizeof messages->answer));
    answer_size = 0;
    answer_taken = 0;
    is_answer_short = false;
    if (result < 0 || result > (int64_t)sizeof messages->answer) {
        return result < 0 ? (int)result : -EIO;
    }
    answer_size = (size_t)result;
    size = wire_take_32();
    unsigned type = wire_take_8();
    wire_take_16(); /* the tag: only one question is ever open */
    if (is_answer_short || size != answer_size) {
        return -EIO;
    }
    if (type == TYPE_ERROR) {
        return take_error();
    }
    return type == question_type + 1U ? 0 : -EIO;
}
