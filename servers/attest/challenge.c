/*
 * The memory key and the run key, which no other file sees. A challenge must bear a MAC and the
 * present ticket, a random number that is replaced as soon as a challenge is accepted. So none is
 * accepted twice, even across boots, with no clock and nothing stored; and only a holder of a key
 * changes any state.
 */
#include "servers/attest/attest.h"
#include <riffle/entropy.h>
#include <string.h>

static uint8_t key[MEASURE_KEY_BYTES];
static uint8_t run_key[CRYPTO_BYTES];
static bool has_key;
static uint8_t ticket[WIRE_HASH_BYTES];
static bool has_ticket;

/* A ticket that could recur in another boot would let an old challenge be replayed. */
static bool draw_first_ticket(void)
{
    struct system_info system;

    if (!has_ticket && kernel_system_info(&system) == 0 && !entropy_is_lacking(&system)) {
        has_ticket = kernel_random(ticket, sizeof ticket) == 0;
    }
    return has_ticket;
}

void challenge_init(void)
{
    has_key = kernel_measure_key(key) == 0;
    crypto_hash(key, RUN_KEY_PURPOSE, strlen(RUN_KEY_PURPOSE), run_key);
    has_ticket = false;
    draw_first_ticket();
}

bool challenge_has_key(void)
{
    return has_key;
}

/* Reads a message that ends in its MAC. If it returns false, it has refused the message. */
static bool read_authentic(struct asker *asker, const uint8_t *mac_key, struct buffer message,
                           void *to, size_t size)
{
    uint8_t mac[WIRE_HASH_BYTES];

    if (message.size != size || buffer_read(message, 0, to, size) != 0) {
        wire_refuse(asker, REFUSAL_MALFORMED);
        return false;
    }
    crypto_hash(mac_key, to, size - sizeof mac, mac);
    if (!crypto_equal(mac, (const uint8_t *)to + size - sizeof mac)) {
        wire_refuse(asker, REFUSAL_FORGED);
        return false;
    }
    return true;
}

static bool is_well_formed(const struct wire_challenge *challenge)
{
    return challenge->header.type == WIRE_CHALLENGE && challenge->mode < MODE_COUNT &&
           challenge->reaction <= REACTION_RESTART && challenge->hold_ms <= ATTEST_LONGEST_MS &&
           challenge->component[sizeof challenge->component - 1] == '\0';
}

static void accept(struct asker *asker, const struct wire_challenge *challenge)
{
    if (!crypto_equal(challenge->ticket, ticket)) {
        wire_refuse(asker, REFUSAL_STALE);
    } else if (!is_well_formed(challenge)) {
        wire_refuse(asker, REFUSAL_MALFORMED);
    } else if (measurer_is_busy()) {
        wire_refuse(asker, REFUSAL_BUSY);
    } else {
        kernel_random(ticket, sizeof ticket);
        measurer_start(asker, challenge);
    }
}

/* Even a run that is refused spends the ticket, or its challenge could be replayed later. */
static void serve_path(struct asker *asker, struct buffer bytes)
{
    struct path_message message;
    const size_t least = sizeof message.challenge + WIRE_HASH_BYTES;

    if (bytes.size < least || bytes.size > sizeof message) {
        wire_refuse(asker, REFUSAL_MALFORMED);
        return;
    }
    if (!read_authentic(asker, run_key, bytes, &message, bytes.size)) {
        return;
    }
    if (!crypto_equal(message.challenge.ticket, ticket)) {
        wire_refuse(asker, REFUSAL_STALE);
        return;
    }
    kernel_random(ticket, sizeof ticket);
    path_serve(asker, &message, bytes.size - least);
}

void challenge_serve(struct asker *asker, const struct wire_header *header, struct buffer message)
{
    struct wire_ticket answer = {.header = wire_header(WIRE_TICKET, sizeof answer)};
    struct wire_challenge challenge;
    struct wire_order order;

    if (!has_key) {
        wire_refuse(asker, REFUSAL_NO_KEY);
    } else if (!draw_first_ticket()) {
        wire_refuse(asker, REFUSAL_BUSY);
    } else if (header->type == WIRE_HELLO) {
        memcpy(answer.ticket, ticket, sizeof ticket);
        wire_answer(asker, &answer, sizeof answer);
    } else if (header->type == WIRE_CHALLENGE) {
        if (read_authentic(asker, key, message, &challenge, sizeof challenge)) {
            accept(asker, &challenge);
        }
    } else if (header->type == WIRE_PATH_CHALLENGE) {
        serve_path(asker, message);
    } else if (header->type == WIRE_RESUME || header->type == WIRE_RELEASE) {
        if (read_authentic(asker, key, message, &order, sizeof order)) {
            measurer_obey(asker, &order);
        }
    } else {
        wire_refuse(asker, REFUSAL_MALFORMED);
    }
}

void challenge_start_digest(blake2s_state *digest, const struct wire_challenge *challenge)
{
    crypto_start(digest, key, "page", challenge->mac);
}

void challenge_derive_for_run(const char *purpose, const uint8_t nonce[WIRE_HASH_BYTES],
                              uint8_t derived[CRYPTO_BYTES])
{
    crypto_derive(run_key, purpose, nonce, derived);
}

void challenge_report(struct asker *asker, const struct wire_report *report)
{
    struct wire_report sent = *report;

    sent.header = wire_header(WIRE_REPORT, sizeof sent);
    if (sent.stage == STAGE_MEASURED) {
        uint8_t once[CRYPTO_BYTES];
        crypto_derive(key, "seal", sent.challenge, once);
        crypto_encrypt(once, 0, &sent.placement, sizeof sent.placement);
    } else {
        memset(sent.digest, 0, sizeof sent.digest);
        sent.placement = (struct placement){0};
    }
    crypto_hash(key, &sent, sizeof sent - sizeof sent.mac, sent.mac);
    wire_answer(asker, &sent, sizeof sent);
}
