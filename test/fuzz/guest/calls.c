/* Makes one random call, to the kernel or to a component, and checks what comes back. */
#include "fuzz.h"

#include "interfaces/protocols/attest.h"
#include "interfaces/protocols/pm.h"
#include "interfaces/protocols/rm.h"

#include <string.h>

#define PERCENT       100
#define DEADLY_ONE_IN 60
#define SCANNED_BYTES 0x2000

/* Where calls go, in percent; the rest go to any component. Only vm and rm serve a component. */
#ifdef RIFFLE_COMPONENT
enum {
    KERNEL_SHARE = 45,
    VFS_SHARE = 3,
    PM_SHARE = 2,
    VM_SHARE = 18,
    OPEN_SHARE = 10
};
#else
enum {
    KERNEL_SHARE = 10,
    VFS_SHARE = 50,
    PM_SHARE = 17,
    VM_SHARE = 9,
    OPEN_SHARE = 11
};
#endif

static struct rm_status statuses[RM_MAX_SERVICES] RIFFLE_INSTANCE;
static endpoint_t endpoints[RM_MAX_SERVICES] RIFFLE_INSTANCE;
static endpoint_t open_endpoints[RM_MAX_SERVICES] RIFFLE_INSTANCE; /* not all is -EPERM there */
static size_t component_count RIFFLE_INSTANCE;
static size_t open_count RIFFLE_INSTANCE;

void fuzz_find_components(void)
{
    struct message list = {.type = RM_STATUS, .buffers = {buffer_out(statuses, sizeof statuses)}};

    if (component_count > 0) {
        return;
    }
    for (int64_t count = ipc_call(ENDPOINT_RM, &list); (int64_t)component_count < count;) {
        struct message message = {.type = RM_LOOK_UP};
        memcpy(PAYLOAD_AS(struct rm_request, &message.payload)->name,
               statuses[component_count].name, COMPONENT_NAME_SIZE);
        endpoint_t endpoint = (endpoint_t)ipc_call(ENDPOINT_RM, &message);
        endpoints[component_count++] = endpoint;
        message = (struct message){.type = UINT16_MAX};
        if (endpoint == ENDPOINT_RM ||
            (endpoint > ENDPOINT_VFS && ipc_call(endpoint, &message) != -EPERM)) {
            open_endpoints[open_count++] = endpoint;
        }
    }
}

static endpoint_t any_endpoint(void)
{
    return fuzz_one_in(8) ? (endpoint_t)fuzz_wild_value() : endpoints[fuzz_below(component_count)];
}

static void fill_payload(struct payload *payload, const char *fields)
{
    uint8_t *next = (uint8_t *)payload->words;

    for (; *fields != '\0'; fields++) {
        uint64_t value = fuzz_field(*fields);
        size_t size = *fields >= 'a' ? sizeof(uint32_t) : sizeof(uint64_t);
        memcpy(next, &value, size);
        next += size;
    }
}

static struct message make_message(endpoint_t server, struct shape *shape)
{
    static const char *const guessed_payloads[] = {"dsssssssssssss", "dnnnOOOOO", "ssssNNNNN",
                                                   "NNNNNNN", "VVVVVVV"};
    static const char *const guessed_buffers[] = {"", "i", "o", "io", "oi", "oo", "po"};
    struct message message = {.type = shape_choose(server, shape)};
    const char *buffers = shape->payload != NULL ? shape->buffers : PICK(guessed_buffers);

    fill_payload(&message.payload,
                 shape->payload != NULL ? shape->payload : PICK(guessed_payloads));
    for (unsigned index = 0; index < MESSAGE_BUFFERS; index++) {
        message.buffers[index] = fuzz_buffer(index < strlen(buffers) ? buffers[index] : '-', index);
    }
    if (server == ENDPOINT_RM && !fuzz_one_in(4)) {
        memcpy(&message.payload, statuses[fuzz_below(component_count)].name, COMPONENT_NAME_SIZE);
    }
    return message;
}

static const char *examine(const struct message *answered, const struct payload *sent,
                           const struct shape *shape)
{
    const uint8_t *reply = (const uint8_t *)answered->payload.words;

    /* When the kernel itself refuses a call, the payload stays as it was. */
    if (shape->payload != NULL && memcmp(reply, sent, sizeof *sent) != 0) {
        for (size_t index = shape->reply_bytes; index < sizeof *sent; index++) {
            if (reply[index] != 0) {
                return "the reply has bytes that its protocol doesn't";
            }
        }
    }
    for (size_t index = 0; index < MESSAGE_BUFFERS; index++) {
        size_t size = answered->buffers[index].size;
        if (fuzz_holds_secret(fuzz_arena + (index * FUZZ_ARENA_BYTES / MESSAGE_BUFFERS),
                              size < SCANNED_BYTES ? size : SCANNED_BYTES)) {
            return "a buffer holds root's bytes";
        }
    }
    return fuzz_holds_secret(reply, sizeof *sent) ? "the reply holds root's bytes" : NULL;
}

static struct outcome call_server(endpoint_t server)
{
    struct shape shape;
    struct message message = make_message(server, &shape);
    const struct payload sent = message.payload;
    int64_t result = ipc_call(server, &message);

    if (result > 0 &&
        (server == ENDPOINT_VM || (server == ENDPOINT_PM && message.type == PM_FORK))) {
        fuzz_remember((uint64_t)result);
    }
    struct outcome outcome = {.server = server,
                              .type = message.type,
                              .result = result,
                              .finding = examine(&message, &sent, &shape)};
    const uint8_t *answer = fuzz_arena + (FUZZ_ARENA_BYTES / MESSAGE_BUFFERS);
    if (server == ENDPOINT_ATTEST && message.type == ATTEST_EXCHANGE && result > 0 &&
        message.buffers[1].address == (uintptr_t)answer && outcome.finding == NULL) {
        outcome.type = fuzz_attestation_kind(answer);
        outcome.finding = fuzz_examine_attestation(answer);
    }
    return outcome;
}

static uint64_t kernel_argument(void)
{
    switch (fuzz_below(6)) {
    case 0:
        return (uintptr_t)fuzz_arena + fuzz_below(PAGE_BYTES);
    case 1:
        return fuzz_below(2 * PAGE_BYTES);
    case 2:
        return fuzz_field('N');
    case 3:
        return fuzz_field(fuzz_one_in(2) ? 'A' : 'S');
    default:
        return fuzz_wild_value();
    }
}

/* These usually end the caller, or its moves, or fill the log. */
static bool is_deadly(uint32_t call)
{
    return call == KERNEL_ABORT || call == KERNEL_UPCALL_REGISTER || call == KERNEL_UPCALL_RETURN ||
           call == KERNEL_MOVE_PUBLISH || call == KERNEL_LOG;
}

/* A claim that stayed would leave the other calls without memory. */
static int claim_briefly(uint64_t frames)
{
    int result = kernel_move_claim(frames);

    kernel_move_claim(0);
    return result;
}

static int64_t call_kernel(uint32_t call)
{
    endpoint_t peer = any_endpoint();
    struct shape shape;
    struct message message;

    switch (call) {
    case KERNEL_RECEIVE:
        kernel_timer_set(1); /* so that there is something to receive */
        return ipc_receive(peer, (int64_t)fuzz_wild_value(), NULL, &message);
    case KERNEL_REPLY:
        return ipc_reply(peer, (int64_t)fuzz_wild_value(), NULL);
    case KERNEL_SEND:
        message = make_message(peer, &shape);
        return ipc_send(peer, &message);
    case KERNEL_NOTIFY:
        return ipc_notify(peer);
    case KERNEL_MOVE_CLAIM:
        return claim_briefly(kernel_argument());
    case KERNEL_BULK_CREATE:
        return kernel_bulk_create((enum bulk_kind)fuzz_field('s'), fuzz_address(), fuzz_field('S'),
                                  fuzz_wild_value());
    default:
        return kernel_trap(call, kernel_argument(), kernel_argument(), kernel_argument(),
                           kernel_argument(), kernel_argument());
    }
}

static endpoint_t choose_server(void)
{
    int share = (int)fuzz_below(PERCENT - KERNEL_SHARE);

    if (share < VFS_SHARE + PM_SHARE) {
        return share < VFS_SHARE ? ENDPOINT_VFS : ENDPOINT_PM;
    }
    share -= VFS_SHARE + PM_SHARE;
    if (share < VM_SHARE + OPEN_SHARE) {
        return share < VM_SHARE ? ENDPOINT_VM : open_endpoints[fuzz_below(open_count)];
    }
    return any_endpoint();
}

struct outcome fuzz_make_call(void)
{
    if (fuzz_below(PERCENT) >= KERNEL_SHARE) {
        return call_server(choose_server());
    }
    uint32_t call = KERNEL_CALL;
    while (call == KERNEL_CALL || (is_deadly(call) && !fuzz_one_in(DEADLY_ONE_IN))) {
        call = (uint32_t)fuzz_below(KERNEL_CALL_COUNT + 2);
    }
    return (struct outcome){.server = ENDPOINT_NONE, .type = call, .result = call_kernel(call)};
}
