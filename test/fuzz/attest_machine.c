/* Each answer is checked here: it goes to a relay that waits, fits, and holds no secret. */
#include "test/fuzz/attest_machine.h"

#include "interfaces/protocols/pm.h"
#include "interfaces/protocols/rm.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_RELAY     1000
#define RELAYS          4 /* two may wait, for a measurement and for a run, while a third asks */
#define ANSWER_BYTES    4096
#define REPORT_BYTES    2000
#define MOST_PAGES      300 /* more than two slices */
#define SPACE           7
#define BUILD_BYTES     64
#define ENGINE_IDENTITY 0x48544150
#define PORT_SIZE       (PATH_ENGINE_PORTS + 8)

enum grant {
    GRANT_MESSAGE = RELAYS, /* those below are the relays' answers */
    GRANT_INPUT,
};

struct machine machine;

static struct {
    bool is_waiting;
    _Alignas(struct wire_header) uint8_t answer[ANSWER_BYTES];
} relays[RELAYS];

static const uint8_t *message_bytes;
static size_t message_size;
static uint64_t now_ns;
static uint64_t timer_ns = NEVER;
static uint64_t pages;
static uint64_t listed;
static uint64_t copied;

static void *memory_at(uint64_t address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr): a kernel call's argument
}

static int64_t deliver(const struct message *request)
{
    int64_t result = component.call(request, &(struct payload){0});

    component.between_messages();
    return result;
}

void machine_relay(const void *bytes, size_t size)
{
    grant_t relay = 0;

    while (relays[relay].is_waiting) {
        relay++;
        assert(relay < RELAYS);
    }
    relays[relay].is_waiting = true;
    machine.waiting_relays++;
    message_bytes = bytes;
    message_size = size;
    int64_t result =
        deliver(&(struct message){.type = ATTEST_EXCHANGE,
                                  .sender = FIRST_RELAY + relay,
                                  .buffers = {{.grant = GRANT_MESSAGE, .size = size},
                                              {.grant = relay, .size = ANSWER_BYTES}}});
    assert(result == REPLY_LATER);
}

void machine_call_as_runner(enum attest_request_type type, const char program[COMPONENT_NAME_SIZE])
{
    struct message request = {
        .type = type, .sender = MACHINE_RUNNER, .buffers = {{.grant = GRANT_INPUT}}};

    memcpy(&request.payload, program, COMPONENT_NAME_SIZE);
    if (type == ATTEST_FOLLOW) {
        PAYLOAD_AS(struct attest_run, &request.payload)->runner = MACHINE_RUNNER;
    }
    deliver(&request);
}

bool machine_wait(void)
{
    if (timer_ns == NEVER) {
        return false;
    }
    now_ns = timer_ns > now_ns ? timer_ns : now_ns;
    timer_ns = NEVER;
    component.timer();
    component.between_messages();
    return true;
}

int ipc_reply(endpoint_t caller, int64_t result, const struct payload *payload)
{
    if (caller == MACHINE_RUNNER) {
        machine.runs += payload != NULL;
        return 0;
    }
    assert(caller - FIRST_RELAY < RELAYS && relays[caller - FIRST_RELAY].is_waiting);
    relays[caller - FIRST_RELAY].is_waiting = false;
    machine.waiting_relays--;

    const struct wire_ticket *answer = (const void *)relays[caller - FIRST_RELAY].answer;
    assert(answer->header.magic == WIRE_MAGIC && answer->header.size == (uint64_t)result);
    assert(memmem(answer, result, MACHINE_KEY, sizeof(uint64_t)) == NULL);
    assert(memmem(answer, result, MACHINE_SEED, sizeof(uint64_t)) == NULL);
    if (answer->header.type == WIRE_TICKET) {
        memcpy(machine.ticket, answer->ticket, sizeof machine.ticket);
    }
    return 0;
}

int64_t ipc_call(endpoint_t callee, struct message *message)
{
    if (machine.troubles & TROUBLE_GONE) {
        return -ESRCH;
    }
    if (callee == ENDPOINT_PM && message->type == PM_PLAN) {
        struct pm_seed *seed = &PAYLOAD_AS(struct pm_layout, &message->payload)->seed;
        assert(message->buffers[1].size <= PM_PLAN_FUNCTIONS * sizeof(uint32_t));
        memcpy(seed->bytes, MACHINE_SEED, sizeof seed->bytes);
        return 0;
    }
    if (callee == ENDPOINT_PM) {
        return MACHINE_RUNNER;
    }
    assert(memchr(&message->payload, '\0', COMPONENT_NAME_SIZE) != NULL);
    struct rm_seed *instance = PAYLOAD_AS(struct rm_seed, &message->payload);
    *instance = (struct rm_seed){.space = machine.troubles & TROUBLE_MOVED ? SPACE + 1 : SPACE};
    memcpy(instance->bytes, MACHINE_SEED, sizeof instance->bytes);
    return BUILD_BYTES;
}

void *component_bulk(size_t size)
{
    return calloc(1, size);
}

static int64_t advance(uint64_t *done, uint64_t end, uint64_t count)
{
    if (machine.troubles & (TROUBLE_GONE | TROUBLE_NO_MEMORY)) {
        return machine.troubles & TROUBLE_GONE ? -ESRCH : -ENOMEM;
    }
    count = count < end - *done ? count : end - *done;
    *done += count;
    return (int64_t)count;
}

static int64_t begin(const struct measure_request *request)
{
    assert(!machine.is_measuring && request->policy <= POLICY_RELEASE_ALL);
    machine.is_measuring = true;
    machine.measurements++;
    pages = request->size % MOST_PAGES;
    listed = 0;
    copied = 0;
    return SPACE;
}

static int64_t measure(enum kernel_call call, uint64_t first, uint64_t second)
{
    switch (call) {
    case KERNEL_MEASURE_KEY:
        memcpy(memory_at(first), MACHINE_KEY, MEASURE_KEY_BYTES);
        return 0;
    case KERNEL_MEASURE_BEGIN:
        return begin(memory_at(first));
    case KERNEL_MEASURE_LOCK:
        return advance(&listed, pages, first);
    case KERNEL_MEASURE_COPY:
        return advance(&copied, listed, first);
    case KERNEL_MEASURE_READ:
        /* Only the first counts, since hashing is slow. */
        assert(machine.is_measuring && first < listed);
        *(struct measured_page *)memory_at(second) = (struct measured_page){.bytes = {first == 0}};
        return first == 0 || first == 1 ? 0 : -ENOENT;
    case KERNEL_MEASURE_STATUS:
        *(struct measure_status *)memory_at(first) = (struct measure_status){
            .writes = machine.troubles & TROUBLE_WRITE, .is_gone = machine.troubles & TROUBLE_GONE};
        return 0;
    case KERNEL_MEASURE_END:
        machine.is_measuring = false;
        return 0;
    default:
        assert(call >= KERNEL_MEASURE_KEY && call <= KERNEL_MEASURE_FOLLOW);
        return 0;
    }
}

static int read_message(uint64_t offset, void *to, uint64_t size)
{
    if (offset > message_size || size > message_size - offset) {
        return -EFAULT;
    }
    memcpy(to, message_bytes + offset, size);
    return 0;
}

static int write_buffer(grant_t grant, uint64_t offset, const void *from, uint64_t size)
{
    static uint8_t input[ATTEST_INPUT_BYTES];

    assert(grant == GRANT_INPUT || relays[grant].is_waiting);
    memcpy((grant == GRANT_INPUT ? input : relays[grant].answer) + offset, from, size);
    return 0;
}

static int64_t read_port(uint64_t port)
{
    if (port == PORT_SIZE) {
        return machine.troubles & TROUBLE_NO_REPORT ? 0 : REPORT_BYTES;
    }
    return ENGINE_IDENTITY;
}

int64_t kernel_trap(enum kernel_call call, uint64_t first, uint64_t second, uint64_t third,
                    uint64_t fourth)
{
    static uint64_t draws;

    switch (call) {
    case KERNEL_BUFFER_READ:
        return read_message(second, memory_at(third), fourth);
    case KERNEL_BUFFER_WRITE:
        return write_buffer((grant_t)first, second, memory_at(third), fourth);
    case KERNEL_PORT_READ:
        return read_port(first);
    case KERNEL_PROGRESS:
        return 0;
    case KERNEL_CLOCK:
        return (int64_t)++now_ns;
    case KERNEL_TIMER_SET:
        timer_ns = first;
        return 0;
    case KERNEL_RANDOM:
        draws++;
        memset(memory_at(first), 0, second);
        memcpy(memory_at(first), &draws, sizeof draws);
        return 0;
    case KERNEL_SYSTEM_INFO:
        *(struct system_info *)memory_at(first) =
            (struct system_info){.entropy_sources = ENTROPY_HOST};
        return 0;
    case KERNEL_PROCESS_INFO:
        *(struct process_info *)memory_at(second) = (struct process_info){.label = ROOT_USER};
        return machine.troubles & TROUBLE_NO_RUNNER ? -ESRCH : 0;
    default:
        return call == KERNEL_PORT_WRITE || call == KERNEL_BULK_DISCARD
                   ? 0
                   : measure(call, first, second);
    }
}
