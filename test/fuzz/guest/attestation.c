/* Messages for attest, from one who lacks the memory key, and at times has the run key. */
#include "fuzz.h"

#include "b2/blake2.h"
#include "interfaces/protocols/attest.h"

#include <string.h>

#define FIRST_ANSWER_KIND  8
#define FIRST_REFUSAL_KIND 24
#define OFFERED            "true" /* by test_fuzzing.py */
#define OFFERED_ONE_IN     3      /* a run is slow */
#define WRONG_ONE_IN       12
#define ENGINE_VERSION     1

static uint8_t ticket[WIRE_HASH_BYTES]; /* the latest that attest gave */
static bool used_run_key;

/* test_fuzzing.py makes the memory key of FUZZ_SECRET_BYTE. */
static void sign(uint8_t *message, size_t size)
{
    static uint8_t run_key[WIRE_HASH_BYTES];
    static bool is_derived;

    if (!is_derived) {
        memset(run_key, FUZZ_SECRET_BYTE, sizeof run_key);
        blake2s(run_key, RUN_KEY_PURPOSE, run_key, sizeof run_key, strlen(RUN_KEY_PURPOSE),
                sizeof run_key);
        is_derived = true;
    }
    size -= WIRE_HASH_BYTES;
    blake2s(message + size, message, run_key, WIRE_HASH_BYTES, size, sizeof run_key);
}

static size_t make_path_challenge(struct wire_path_challenge *challenge)
{
    if (fuzz_one_in(OFFERED_ONE_IN)) {
        memcpy(challenge->program, OFFERED, sizeof OFFERED);
    }
    memcpy(challenge->ticket, ticket, sizeof ticket);
    challenge->limit_ms = fuzz_field(FIELD_UP_TO_16);
    challenge->request.version =
        fuzz_one_in(WRONG_ONE_IN) ? (uint16_t)fuzz_field(FIELD_UP_TO_3) : ENGINE_VERSION;
    challenge->request.options =
        fuzz_one_in(WRONG_ONE_IN) ? (uint16_t)fuzz_field(FIELD_UP_TO_3) : 0;
    return sizeof *challenge + WIRE_HASH_BYTES +
           fuzz_below(2 * ATTEST_INPUT_BYTES >> fuzz_below(8));
}

size_t fuzz_make_attestation(uint8_t *memory)
{
    static const size_t sizes[] = {[WIRE_CHALLENGE] = sizeof(struct wire_challenge),
                                   [WIRE_RESUME] = sizeof(struct wire_order),
                                   [WIRE_RELEASE] = sizeof(struct wire_order),
                                   [WIRE_TYPE_END] = 0};
    uint32_t *words = (uint32_t *)memory;
    uint16_t type = (uint16_t)fuzz_below(COUNT(sizes));
    size_t size = sizes[type] != 0 ? sizes[type] : sizeof(struct wire_header);

    for (size_t index = 0; index < sizeof(struct wire_path_challenge) / sizeof *words; index++) {
        words[index] = (uint32_t)fuzz_field(fuzz_one_in(2) ? 'n' : 'O');
    }
    if (fuzz_one_in(4)) {
        type = WIRE_HELLO;
        size = sizeof(struct wire_header);
    } else if (fuzz_one_in(3)) {
        type = WIRE_PATH_CHALLENGE;
        size = make_path_challenge((struct wire_path_challenge *)memory);
    }
    if (fuzz_one_in(WRONG_ONE_IN)) {
        size = fuzz_below(2 * size);
    }
    *(struct wire_header *)memory =
        (struct wire_header){.magic = WIRE_MAGIC + fuzz_one_in(WRONG_ONE_IN),
                             .version = WIRE_VERSION + fuzz_one_in(WRONG_ONE_IN),
                             .type = type,
                             .size = fuzz_one_in(WRONG_ONE_IN) ? fuzz_wild_value() : size};
    used_run_key = size >= sizeof(struct wire_order) && !fuzz_one_in(4);
    if (used_run_key) {
        sign(memory, size);
    }
    return size;
}

const char *fuzz_examine_attestation(const uint8_t *answer)
{
    const struct wire_header *header = (const struct wire_header *)answer;

    if (header->type == WIRE_TICKET) {
        memcpy(ticket, ((const struct wire_ticket *)answer)->ticket, sizeof ticket);
    }
    if (header->type == WIRE_PATH_REPORT && !used_run_key) {
        return "it ran a program for one who lacks the key";
    }
    return header->type == WIRE_REPORT ? "it measured for one who lacks the key" : NULL;
}

uint32_t fuzz_attestation_kind(const uint8_t *answer)
{
    const struct wire_refusal *refusal = (const struct wire_refusal *)answer;

    return refusal->header.type == WIRE_REFUSAL ? FIRST_REFUSAL_KIND + (uint32_t)refusal->reason
                                                : FIRST_ANSWER_KIND + refusal->header.type;
}
