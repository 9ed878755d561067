/* Answers go straight into the buffer of the relay that asked, which may be gone by then. */
#include "servers/attest/attest.h"

struct wire_header wire_header(enum wire_type type, size_t size)
{
    return (struct wire_header){
        .magic = WIRE_MAGIC, .version = WIRE_VERSION, .type = type, .size = size};
}

int wire_write(const struct asker *asker, size_t offset, const void *bytes, size_t size)
{
    return buffer_write((struct buffer){.grant = asker->answer}, offset, bytes, size);
}

void wire_answer(struct asker *asker, const void *message, size_t size)
{
    if (asker->endpoint != ENDPOINT_NONE) {
        int error = wire_write(asker, 0, message, size);
        ipc_reply(asker->endpoint, error != 0 ? error : (int64_t)size, NULL);
        asker->endpoint = ENDPOINT_NONE;
    }
}

void wire_refuse(struct asker *asker, enum refusal reason)
{
    struct wire_refusal refusal = {.header = wire_header(WIRE_REFUSAL, sizeof refusal),
                                   .reason = reason};

    wire_answer(asker, &refusal, sizeof refusal);
}
