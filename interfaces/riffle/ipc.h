/* Sending and receiving messages. <riffle/protocol.h> builds typed stubs on these. */
#ifndef RIFFLE_IPC_H
#define RIFFLE_IPC_H

#include <riffle/endpoints.h>
#include <riffle/kernel.h>
#include <stddef.h>

/*
 * Waits for the reply, puts its payload in `message`, and returns its result. The kernel's own
 * failures: -EPERM without the right, -ESRCH if nobody has the endpoint, -EDEADLK for a cycle of
 * calls, -EOWNERDEAD if the callee dies first. Of `message`, only the payload changes.
 */
int64_t ipc_call(endpoint_t callee, struct message *message);

/* Answers a call that a handler put off. `payload` may be NULL. -ESRCH if the caller is gone. */
int ipc_reply(endpoint_t caller, int64_t result, const struct payload *payload);

/* Never waits: -EAGAIN if this sender already has too many messages queued there. */
int ipc_send(endpoint_t receiver, const struct message *message);

/* For the event loop: answers `caller` unless it is ENDPOINT_NONE, then waits for a message. */
int ipc_receive(endpoint_t caller, int64_t result, const struct payload *payload,
                struct message *message);

static inline int ipc_notify(endpoint_t receiver)
{
    return kernel_notify(receiver);
}

#define NO_BUFFER ((struct buffer){.access = 0})

static inline struct buffer buffer_lend(const void *memory, size_t size, uint32_t access)
{
    return (struct buffer){.address = (uintptr_t)memory, .size = (uint32_t)size, .access = access};
}

/* Memory for the callee to read. Sizes are below 4 GiB. */
static inline struct buffer buffer_in(const void *memory, size_t size)
{
    return buffer_lend(memory, size, BUFFER_READ);
}

/* Memory for the callee to write. */
static inline struct buffer buffer_out(void *memory, size_t size)
{
    return buffer_lend(memory, size, BUFFER_WRITE);
}

/* Part of a buffer of either kind, to lend on. */
static inline struct buffer buffer_slice(struct buffer buffer, uint32_t offset, uint32_t size)
{
    if (buffer.access & BUFFER_GRANTED) {
        buffer.offset += offset;
    } else {
        buffer.address += offset;
    }
    buffer.size = size;
    return buffer;
}

/*
 * Copy from or to a buffer that came with a call. They never wait, and return 0, -EFAULT (outside
 * the buffer, or the lender can't access that memory itself), -ENOMEM, or -ESRCH (the call is
 * over).
 */
static inline int buffer_read(struct buffer buffer, size_t offset, void *to, size_t size)
{
    return kernel_buffer_read(buffer.grant, buffer.offset + offset, to, size);
}

static inline int buffer_write(struct buffer buffer, size_t offset, const void *from, size_t size)
{
    return kernel_buffer_write(buffer.grant, buffer.offset + offset, from, size);
}

#endif
