/* Makes one random call, to the kernel or to a component, and checks what comes back. */
#include "fuzz.h"

#include "interfaces/protocols/attest.h"
#include "interfaces/protocols/pm.h"
#include "interfaces/protocols/rm.h"

#include <riffle/service.h>
#include <string.h>

#define PERCENT       100
#define ARRAY_BYTES   16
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

bool fuzz_arena_is_shared RIFFLE_INSTANCE;

void fuzz_find_components(void)
{
    if (component_count > 0) {
        return;
    }
    int64_t count = ask_rm_status(ENDPOINT_RM, buffer_out(statuses, sizeof statuses));
    for (; (int64_t)component_count < count; component_count++) {
        endpoint_t endpoint = (endpoint_t)service_look_up(statuses[component_count].name);
        endpoints[component_count] = endpoint;
        if (endpoint == ENDPOINT_RM ||
            (endpoint > ENDPOINT_VFS &&
             ipc_call(endpoint, &(struct message){.type = 1}) != -EPERM)) {
            open_endpoints[open_count++] = endpoint;
        }
    }
}

static endpoint_t any_endpoint(void)
{
    return fuzz_one_in(8) ? (endpoint_t)fuzz_wild_value() : endpoints[fuzz_below(component_count)];
}

static void fill_field(uint8_t *bytes, struct field field)
{
    if (field.kind == FIELD_COMPONENT && field.size == COMPONENT_NAME_SIZE && !fuzz_one_in(4)) {
        memcpy(bytes, statuses[fuzz_below(component_count)].name, field.size);
        return;
    }
    /* Of a long array, the last words stay zero. */
    for (size_t done = 0; done < field.size && done < ARRAY_BYTES; done += sizeof(uint64_t)) {
        uint64_t value = fuzz_field(field.kind);
        memcpy(bytes + done, &value,
               field.size - done < sizeof value ? field.size - done : sizeof value);
    }
}

static struct payload make_payload(const struct shape *shape)
{
    static const enum field_kind guesses[] = {FIELD_UP_TO_3, FIELD_UP_TO_16, FIELD_DESCRIPTOR,
                                              FIELD_OFFSET, FIELD_ANYTHING};
    struct payload payload = {{0}};

    for (size_t index = 0; index < PAYLOAD_WORDS && shape->rarity == 0; index++) {
        payload.words[index] = fuzz_field(PICK(guesses));
    }
    for (size_t index = 0; index < MOST_FIELDS && shape->fields[index].kind != FIELD_NONE;
         index++) {
        fill_field((uint8_t *)&payload + shape->fields[index].offset, shape->fields[index]);
    }
    return payload;
}

static struct message make_message(const struct shape *shape)
{
    static const enum buffer_kind guesses[] = {LEND_NOTHING, LEND_BYTES, LEND_ROOM, LEND_PATH};
    struct message message = {.type = shape->type, .payload = make_payload(shape)};

    for (unsigned index = 0; index < MESSAGE_BUFFERS; index++) {
        message.buffers[index] =
            fuzz_buffer(shape->rarity != 0 ? shape->buffers[index] : PICK(guesses), index);
    }
    return message;
}

static const char *examine(const struct message *answered, const struct payload *sent,
                           const struct shape *shape)
{
    const uint8_t *reply = (const uint8_t *)answered->payload.words;

    /* When the kernel itself refuses a call, the payload stays as it was. */
    if (shape->rarity != 0 && memcmp(reply, sent, sizeof *sent) != 0) {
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
    struct shape shape = shape_of_request(server);
    struct message message = make_message(&shape);
    if (server == ENDPOINT_VFS) {
        fuzz_aim_at_local_sockets(&message);
    }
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
    if (server == ENDPOINT_VFS && result >= 0) {
        outcome.type = fuzz_local_socket_kind(&message);
    }
    const uint8_t *answer = fuzz_arena + (FUZZ_ARENA_BYTES / MESSAGE_BUFFERS);
    if (server == ENDPOINT_ATTEST && message.type == ATTEST_EXCHANGE && result > 0 &&
        message.buffers[1].address == (uintptr_t)answer && outcome.finding == NULL &&
        !fuzz_arena_is_shared) {
        outcome.type = fuzz_attestation_kind(answer);
        outcome.finding = fuzz_examine_attestation(answer);
    }
    return outcome;
}

static uint64_t kernel_argument(void)
{
    switch (fuzz_below(6)) {
    case 0:
        return fuzz_field(FIELD_POINTER);
    case 1:
        return fuzz_below(2 * PAGE_BYTES);
    case 2:
        return fuzz_field(FIELD_UP_TO_3);
    case 3:
        return fuzz_field(fuzz_one_in(2) ? FIELD_ADDRESS : FIELD_PAGES);
    default:
        return fuzz_wild_value();
    }
}

/* A claim that stayed would leave the other calls without memory. */
static int claim_briefly(uint64_t frames)
{
    int result = kernel_move_claim(frames);

    kernel_move_claim(0);
    return result;
}

static int64_t call_kernel(const struct shape *call)
{
    endpoint_t peer = any_endpoint();
    struct message message;
    struct payload arguments = make_payload(call);
    uint64_t *words = arguments.words;

    for (size_t index = 0; index < PAYLOAD_WORDS; index++) {
        words[index] = fuzz_one_in(3) ? kernel_argument() : words[index];
    }
    switch (call->type) {
    case KERNEL_RECEIVE:
        kernel_timer_set(1); /* so that there is something to receive */
        return ipc_receive(peer, (int64_t)fuzz_wild_value(), NULL, &message);
    case KERNEL_REPLY:
        return ipc_reply(peer, (int64_t)fuzz_wild_value(), NULL);
    case KERNEL_SEND:
        message = make_message((struct shape[]){shape_of_request(peer)});
        return ipc_send(peer, &message);
    case KERNEL_NOTIFY:
        return ipc_notify(peer);
    case KERNEL_MOVE_CLAIM:
        return claim_briefly(kernel_argument());
    default:
        return kernel_trap(call->type, words[0], words[1], words[2], words[3]);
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
    struct shape call = shape_of_kernel_call();
    return (struct outcome){
        .server = ENDPOINT_NONE, .type = call.type, .result = call_kernel(&call)};
}
