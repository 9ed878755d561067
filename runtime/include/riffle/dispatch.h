/*
 * A server's side of a protocol's table; see <riffle/protocol.h>.
 *
 *     DECLARE_HANDLERS(TALLY, endpoint_t);
 *     DEFINE_DISPATCH(TALLY, tally);
 *
 * The first declares a handler for each request, which the server defines in any of its files:
 *
 *     int64_t serve_tally_add(endpoint_t context, const struct tally_add *arguments,
 *                             struct buffer word);
 *
 * After the context, whose type is the server's choice, come whichever the row has of the payload,
 * the reply and the buffers. The second defines two functions for the component's `call` and
 * `send`:
 *
 *     tally_dispatch(context, request, reply)    runs the handler, if the sender may ask
 *     tally_admit(request)                       only checks that: zero, -ENOSYS or -EPERM
 */
#ifndef RIFFLE_DISPATCH_H
#define RIFFLE_DISPATCH_H

#include <riffle/protocol.h>
#include <riffle/users.h>
#include <stdbool.h>

static inline bool sender_is_among(uint64_t askers, const struct message *request)
{
    endpoint_t sender = request->sender;
    uint64_t own = sender < NAMED_ENDPOINTS ? 1ULL << sender : 0;

    if (ENDPOINT_SLOT(sender) >= COMPONENT_SLOTS) {
        own = FROM_PROGRAMS;
    }
    if (request->kind == MESSAGE_SEND) {
        askers >>= SENT_SHIFT;
    }
    return (askers & (own | FROM_ANYONE)) || ((askers & FROM_ROOT) && is_roots_program(sender));
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, and parts of declarations */
#define DECLARE_HANDLERS(NAME, context_type)                                                       \
    typedef context_type handler_context_t;                                                        \
    NAME##_REQUESTS(ROW_HANDLER)                                                                   \
    typedef int64_t untyped_handler(handler_context_t, const struct message *, struct payload *)

#define DEFINE_DISPATCH(NAME, name)                                                                \
    NAME##_REQUESTS(ROW_UNPACKER)                                                                  \
    static inline int name##_admit(const struct message *request)                                  \
    {                                                                                              \
        static const uint64_t askers[] = {NAME##_REQUESTS(ROW_ASKERS)};                            \
        unsigned row = request->type - (NAME##_NO_REQUEST + 1U);                                   \
        if (row >= sizeof askers / sizeof *askers) {                                               \
            return -ENOSYS;                                                                        \
        }                                                                                          \
        return sender_is_among(askers[row], request) ? 0 : -EPERM;                                 \
    }                                                                                              \
    static int64_t name##_dispatch(handler_context_t context, const struct message *request,       \
                                   struct payload *reply)                                          \
    {                                                                                              \
        static untyped_handler *const handlers[] = {NAME##_REQUESTS(ROW_UNPACKER_NAME)};           \
        int error = name##_admit(request);                                                         \
        return error ? error                                                                       \
                     : handlers[request->type - (NAME##_NO_REQUEST + 1)](context, request, reply); \
    }                                                                                              \
    static untyped_handler name##_dispatch

#define ROW_HANDLER(NAME, name, askers, takes, gives, first, second, description)                  \
    int64_t serve_##name(handler_context_t ROW_TYPE_##takes ROW_TYPE_##gives ROW_TYPE_##first      \
                         ROW_TYPE_##second);

#define ROW_UNPACKER(NAME, name, askers, takes, gives, first, second, description)                 \
    static int64_t unpack_##name(handler_context_t context, const struct message *request,         \
                                 struct payload *reply)                                            \
    {                                                                                              \
        (void)request, (void)reply;                                                                \
        return serve_##name(context ROW_PAYLOAD_##takes ROW_PAYLOAD_##gives                        \
                            ROW_LENT_##first(0) ROW_LENT_##second(1));                             \
    }

#define ROW_ASKERS(NAME, name, askers, ...) askers,
#define ROW_UNPACKER_NAME(NAME, name, ...)  unpack_##name,

#define ROW_TYPE_NONE
#define ROW_TYPE_TAKES(tag)    , const struct tag *
#define ROW_TYPE_GIVES(tag)    , struct tag *
#define ROW_TYPE_READS(name)   , struct buffer
#define ROW_TYPE_FILLS(name)   , struct buffer
#define ROW_TYPE_CHANGES(name) , struct buffer

#define ROW_PAYLOAD_NONE
#define ROW_PAYLOAD_TAKES(tag) , PAYLOAD_AS(const struct tag, &request->payload)
#define ROW_PAYLOAD_GIVES(tag) , PAYLOAD_AS(struct tag, reply)

#define ROW_LENT_NONE(index)
#define ROW_LENT_READS(name)   ROW_LENT
#define ROW_LENT_FILLS(name)   ROW_LENT
#define ROW_LENT_CHANGES(name) ROW_LENT
#define ROW_LENT(index)        , request->buffers[index]
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
