/*
 * A libFuzzer target. The input is a series of steps: messages for attest, with or without the key,
 * and what happens in between. Nothing is measured or run without a key, nor by a replay, and once
 * time has passed every message has had its answer, and no lock is left.
 */
#include "test/fuzz/attest_machine.h"

#include <assert.h>
#include <string.h>

#define LONGEST_WAIT 1000 /* expiries of the timer */

enum step {
    STEP_ANY_BYTES,
    STEP_WITHOUT_KEY,
    STEP_CHALLENGE,
    STEP_ORDER,
    STEP_PATH_CHALLENGE,
    STEP_FORGED_PATH_CHALLENGE,
    STEP_REPLAY,
    STEP_OFFER,
    STEP_FOLLOW,
    STEP_CANCEL,
    STEP_TROUBLE,
    STEP_WAIT,
    STEP_COUNT,
};

static const uint8_t *input;
static size_t input_left;
static uint8_t last_challenge[WIRE_HASH_BYTES];

/* Zeros follow the input. */
static void take(void *to, size_t size)
{
    size_t count = size < input_left ? size : input_left;

    memset(to, 0, size);
    memcpy(to, input, count);
    input += count;
    input_left -= count;
}

static uint8_t take_byte(void)
{
    uint8_t byte;

    take(&byte, sizeof byte);
    return byte;
}

static void send_without_key(bool has_header)
{
    uint8_t bytes[2 * UINT8_MAX];
    size_t size = 2UL * take_byte();
    unsigned work = machine.measurements + machine.runs;

    take(bytes, size);
    if (has_header) {
        struct wire_header header = wire_header(take_byte() % (WIRE_TYPE_END + 1), size);
        memcpy(bytes, &header, sizeof header);
    }
    machine_relay(bytes, size);
    assert(machine.measurements + machine.runs == work);
}

static void send_with_key(const void *key, struct wire_header *message, enum wire_type type,
                          size_t size)
{
    size_t signed_size = size - WIRE_HASH_BYTES;

    *message = wire_header(type, size);
    crypto_hash(key, message, signed_size, (uint8_t *)message + signed_size);
    machine_relay(message, size);
}

static void fetch_ticket(uint8_t ticket[WIRE_HASH_BYTES])
{
    const struct wire_header hello = wire_header(WIRE_HELLO, sizeof hello);

    machine_relay(&hello, sizeof hello);
    memcpy(ticket, machine.ticket, sizeof machine.ticket);
}

static void send_challenge(void)
{
    const size_t first = offsetof(struct wire_challenge, component);
    struct wire_challenge challenge = {0};
    bool was_idle = !measurer_is_busy();

    fetch_ticket(challenge.ticket);
    take((uint8_t *)&challenge + first, offsetof(struct wire_challenge, mac) - first);
    send_with_key(MACHINE_KEY, &challenge.header, WIRE_CHALLENGE, sizeof challenge);
    if (was_idle) {
        memcpy(last_challenge, challenge.mac, sizeof last_challenge);
    }
}

static void send_order(void)
{
    struct wire_order order;

    memcpy(order.challenge, last_challenge, sizeof order.challenge);
    send_with_key(MACHINE_KEY, &order.header, take_byte() % 2 ? WIRE_RESUME : WIRE_RELEASE,
                  sizeof order);
}

static struct {
    struct wire_path_challenge challenge;
    uint8_t input[2 * ATTEST_INPUT_BYTES];
} last_path;

static void send_path_challenge(bool has_run_key)
{
    static uint32_t nonce;
    struct wire_path_challenge *challenge = &last_path.challenge;
    uint8_t key[CRYPTO_BYTES];
    uint16_t input_size;
    unsigned runs = machine.runs;

    crypto_hash((const uint8_t *)MACHINE_KEY, RUN_KEY_PURPOSE, strlen(RUN_KEY_PURPOSE), key);
    key[0] ^= !has_run_key;
    fetch_ticket(challenge->ticket);
    take(&input_size, sizeof input_size);
    take(challenge->program, sizeof challenge->program);
    take(&challenge->limit_ms, sizeof challenge->limit_ms);
    nonce += take_byte() != 1;
    memcpy(challenge->request.nonce, &nonce, sizeof nonce);
    challenge->request.options = take_byte();
    challenge->request.library_count = take_byte();
    size_t size = sizeof *challenge + ((input_size + WIRE_HASH_BYTES) % sizeof last_path.input);
    send_with_key(key, &challenge->header, WIRE_PATH_CHALLENGE, size);
    assert(has_run_key || machine.runs == runs);
}

static void replay_path_challenge(void)
{
    unsigned runs = machine.runs;

    machine_relay(&last_path, last_path.challenge.header.size);
    assert(machine.runs == runs);
}

static void take_step(enum step step)
{
    char program[COMPONENT_NAME_SIZE] = "";

    switch (step) {
    case STEP_ANY_BYTES:
    case STEP_WITHOUT_KEY:
        send_without_key(step == STEP_WITHOUT_KEY);
        break;
    case STEP_CHALLENGE:
        send_challenge();
        break;
    case STEP_ORDER:
        send_order();
        break;
    case STEP_PATH_CHALLENGE:
    case STEP_FORGED_PATH_CHALLENGE:
        send_path_challenge(step == STEP_PATH_CHALLENGE);
        break;
    case STEP_REPLAY:
        replay_path_challenge();
        break;
    case STEP_OFFER:
        take(program, take_byte() % (sizeof program + 1));
        machine_call_as_runner(ATTEST_OFFER, program);
        break;
    case STEP_FOLLOW:
        machine_call_as_runner(ATTEST_FOLLOW, program);
        break;
    case STEP_CANCEL:
        component.cancel(MACHINE_RUNNER);
        break;
    case STEP_TROUBLE:
        machine.troubles = take_byte();
        break;
    default:
        machine_wait();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    input = bytes;
    input_left = size;
    machine.troubles = 0;
    component.start();
    while (input_left > 0) {
        take_step(take_byte() % STEP_COUNT);
    }
    for (unsigned waits = 0; machine_wait(); waits++) {
        assert(waits < LONGEST_WAIT);
    }
    component.cancel(MACHINE_RUNNER);
    assert(!machine.is_measuring && machine.waiting_relays == 0);
    return 0;
}
