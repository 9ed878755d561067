/*
 * A protocol is one table, with a row for each request:
 *
 *     #define TALLY_REQUESTS(ROW)                                                          \
 *         ROW(TALLY_ADD, tally_add, FROM_PROGRAMS, TAKES(tally_add), NONE, READS(word), NONE, \
 *             "Returns the word's new total.")
 *     DECLARE_PROTOCOL(TALLY, tally);
 *
 * The columns are:
 *
 *     the request's constant, and the same in small letters
 *     who may ask: the FROM macros below, joined with |
 *     its payload, TAKES(tag of a struct), and its reply, GIVES(tag of a struct)
 *     its two buffers, each by what the server does to it: READS(name), FILLS(name), CHANGES(name)
 *     its description
 *
 * NONE stands for a payload, reply or buffer that isn't there. For each row a client gets two
 * stubs, which take the payload and the buffers:
 *
 *     ask_tally_add(server, ...)    makes the call, and returns its result
 *     tally_add_call(...)           returns a `union tally_add_call`. Its `message` is to be sent,
 *                                   and holds its `arguments`, and afterwards its `reply`
 *
 * <riffle/dispatch.h> has the server's side, and `riffle requests` prints a table as a page.
 */
#ifndef RIFFLE_PROTOCOL_H
#define RIFFLE_PROTOCOL_H

#include <riffle/annotations.h>
#include <riffle/ipc.h>

/* Who may call: one of the system's components, as in FROM(VFS), or a kind of process. */
#define FROM(name)    (1ULL << ENDPOINT_##name)
#define FROM_ROOT     (1ULL << 29) /* a program whose effective user is root */
#define FROM_PROGRAMS (1ULL << 30)
#define FROM_ANYONE   (1ULL << 31)
_Static_assert(NAMED_ENDPOINTS <= 29, "each has a bit of its own");

/* These askers may use ipc_send instead. */
#define SENT_SHIFT   32
#define SENT(askers) ((askers) << SENT_SHIFT)

/* What to send, where neither the call's reply nor its arguments are needed again. */
#define MESSAGE_OF(call) (&(struct message[]){(call).message}[0])

/* Numbers the requests of NAME_REQUESTS from 1, up to NAME_REQUEST_END, and defines their stubs. */
#define DECLARE_PROTOCOL(NAME, name) DECLARE_PROTOCOL_FROM(NAME, name, 1)

/* For a protocol that adds to another: `first` is that one's end. */
#define DECLARE_PROTOCOL_FROM(NAME, name, first)                                                   \
    enum name##_request_type{NAME##_NO_REQUEST = (first) - 1,                                      \
                             NAME##_REQUESTS(ROW_NUMBER) NAME##_REQUEST_END};                      \
    NAME##_REQUESTS(ROW_STUBS) _Static_assert(NAME##_REQUEST_END <= UINT16_MAX, "a type's range")

/*
 * The rest is how that is done. Each column is pasted to a prefix, which picks the macro for its
 * form. A list that needs no leading comma is made with one, and then loses it.
 */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, and parts of declarations */
#define ROW_NUMBER(NAME, ...) NAME,

#define ROW_STUBS(NAME, name, askers, takes, gives, first, second, description)                    \
    union RIFFLE_PINNED name##_call {                                                              \
        struct message message;                                                                    \
        struct RIFFLE_PINNED {                                                                     \
            uint64_t header;                                                                       \
            union { struct payload payload; ROW_MEMBER_##takes ROW_MEMBER_##gives };               \
        };                                                                                         \
    };                                                                                             \
    ROW_STUB union name##_call name##_call(                                                        \
        ROW_LIST(ROW_PARAMETER_##takes ROW_PARAMETER_##first ROW_PARAMETER_##second))              \
    {                                                                                              \
        union name##_call call = {                                                                 \
            .message = {.type = NAME, .buffers = {ROW_BUFFER_##first, ROW_BUFFER_##second}}};      \
        ROW_STORE_##takes                                                                          \
        return call;                                                                               \
    }                                                                                              \
    ROW_STUB int64_t ask_##name(                                                                   \
        endpoint_t server ROW_PARAMETER_##takes ROW_PARAMETER_##first ROW_PARAMETER_##second)      \
    {                                                                                              \
        union name##_call call = {                                                                 \
            .message = {.type = NAME, .buffers = {ROW_BUFFER_##first, ROW_BUFFER_##second}}};      \
        ROW_STORE_##takes                                                                          \
        return ipc_call(server, &call.message);                                                    \
    }

#define ROW_STUB static inline __attribute__((always_inline, unused))

#define ROW_MEMBER_NONE
#define ROW_MEMBER_TAKES(tag) struct tag arguments;
#define ROW_MEMBER_GIVES(tag) struct tag reply;

#define ROW_PARAMETER_NONE
#define ROW_PARAMETER_TAKES(tag)    , struct tag arguments
#define ROW_PARAMETER_READS(name)   , struct buffer name
#define ROW_PARAMETER_FILLS(name)   , struct buffer name
#define ROW_PARAMETER_CHANGES(name) , struct buffer name

#define ROW_BUFFER_NONE          {.access = 0}
#define ROW_BUFFER_READS(name)   name
#define ROW_BUFFER_FILLS(name)   name
#define ROW_BUFFER_CHANGES(name) name

#define ROW_STORE_NONE
#define ROW_STORE_TAKES(tag) call.arguments = arguments;

/* A list of up to three, each after a comma, as parameters. */
#define ROW_LIST(...) ROW_FIFTH(__VA_ARGS__, ROW_TAIL, ROW_TAIL, ROW_TAIL, ROW_VOID, )(__VA_ARGS__)
#define ROW_FIFTH(first, second, third, fourth, fifth, ...) fifth
#define ROW_TAIL(empty, ...) __VA_ARGS__
#define ROW_VOID(empty)      void
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
