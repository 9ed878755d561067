/* Messages for attest, such as one who lacks the key can make. */
#include "fuzz.h"

#include "servers/attest/protocol.h"

#include <string.h>

#define FIRST_ANSWER_KIND  8
#define FIRST_REFUSAL_KIND 24
#define OFFERED            "true" /* by test_fuzzing.py */
#define OFFERED_ONE_IN     8      /* a run is slow */
#define WRONG_ONE_IN       12
#define ENGINE_VERSION     1

static size_t make_path_challenge(struct wire_path_challenge *challenge)
{
    if (fuzz_one_in(OFFERED_ONE_IN)) {
        memcpy(challenge->program, OFFERED, sizeof OFFERED);
    }
    challenge->limit_ms = fuzz_field('n');
    challenge->request[0] = fuzz_one_in(WRONG_ONE_IN) ? fuzz_field('s') : ENGINE_VERSION;
    return sizeof *challenge + fuzz_below(2 * ATTEST_INPUT_BYTES >> fuzz_below(8));
}

size_t fuzz_make_attestation(uint8_t *memory)
{
    static const size_t sizes[] = {[WIRE_CHALLENGE] = sizeof(struct wire_challenge),
                                   [WIRE_RESUME] = sizeof(struct wire_order),
                                   [WIRE_RELEASE] = sizeof(struct wire_order),
                                   [WIRE_PATH_REPORT + 1] = 0};
    uint32_t *words = (uint32_t *)memory;
    uint16_t type = (uint16_t)fuzz_below(COUNT(sizes));
    size_t size = sizes[type] != 0 ? sizes[type] : sizeof(struct wire_header);

    for (size_t index = 0; index < sizeof(struct wire_path_challenge) / sizeof *words; index++) {
        words[index] = (uint32_t)fuzz_field(fuzz_one_in(2) ? 'n' : 'O');
    }
    if (fuzz_one_in(4)) {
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
    return size;
}

const char *fuzz_examine_attestation(const uint8_t *answer)
{
    const struct wire_header *header = (const struct wire_header *)answer;

    return header->type == WIRE_REPORT ? "it measured for one who lacks the key" : NULL;
}

uint32_t fuzz_attestation_kind(const uint8_t *answer)
{
    const struct wire_refusal *refusal = (const struct wire_refusal *)answer;

    return refusal->header.type == WIRE_REFUSAL ? FIRST_REFUSAL_KIND + (uint32_t)refusal->reason
                                                : FIRST_ANSWER_KIND + refusal->header.type;
}
