/*
 * What attest answers, and the messages that pass between it and a remote verifier. Those are
 * little-endian; tools/python/riffle/attest/wire.py has their other end.
 */
#ifndef INTERFACES_PROTOCOLS_ATTEST_H
#define INTERFACES_PROTOCOLS_ATTEST_H

#include <riffle/protocol.h>
#include <riffle/seed.h>

#define ATTEST_PORT          7001
#define ATTEST_INPUT_BYTES   4096
#define ATTEST_REQUEST_BYTES 0x2000
#define ATTEST_ANSWER_BYTES  0x100000
#define ATTEST_LONGEST_MS    600000 /* of any time-out that a verifier sets */

/* An offer also ends the caller's previous run, whose report then goes out. */
struct attest_offer {
    char program[COMPONENT_NAME_SIZE];
};
DECLARE_PAYLOAD(struct attest_offer, 24);

struct attest_run {
    uint32_t input_size;
    uint32_t limit_ms;
    endpoint_t runner; /* so that the child of a run that was cut off can't take the next one */
};
DECLARE_PAYLOAD(struct attest_run, 12);

/* clang-format off */
#define ATTEST_REQUESTS(ROW)                                                                       \
    ROW(ATTEST_HAS_KEY, attest_has_key, FROM_ANYONE, NONE, NONE, NONE, NONE,                       \
        "Returns 1 or 0.")                                                                         \
    ROW(ATTEST_EXCHANGE, attest_exchange, FROM_ANYONE, NONE, NONE, READS(challenge),               \
        FILLS(answer),                                                                             \
        "Takes a verifier's message, and returns the size of the answer.")                         \
    ROW(ATTEST_OFFER, attest_offer, FROM_ROOT, TAKES(attest_offer), GIVES(attest_run),             \
        FILLS(input), NONE,                                                                        \
        "Waits until a verifier wants the program run. -ENODEV if the machine has no path "        \
        "engine.")                                                                                 \
    ROW(ATTEST_FOLLOW, attest_follow, FROM_ROOT, TAKES(attest_run), NONE, READS(path), NONE,       \
        "The program that the caller execs next, which is at this path, is followed.")
/* clang-format on */
DECLARE_PROTOCOL(ATTEST, attest);

#define WIRE_MAGIC      0x54414652 /* "RFAT" */
#define WIRE_VERSION    1
#define WIRE_HASH_BYTES 32

enum wire_type {
    WIRE_HELLO = 1, /* only a header; the answer is a ticket */
    WIRE_TICKET,
    WIRE_REFUSAL,
    WIRE_CHALLENGE,
    WIRE_REPORT,
    WIRE_RESUME,                 /* struct wire_order */
    WIRE_RELEASE,                /* struct wire_order */
    WIRE_KEYLESS_PATH_CHALLENGE, /* from a verifier of an earlier release: always refused */
    WIRE_PATH_REPORT,            /* a header, what the engine signed, and any seed; encrypted */
    WIRE_PATH_CHALLENGE,
    WIRE_TYPE_END,
};

struct wire_header {
    uint32_t magic;
    uint16_t version;
    uint16_t type;
    uint64_t size; /* of the whole message */
};

/* A ticket is good for one challenge, and for one boot. */
struct wire_ticket {
    struct wire_header header;
    uint8_t ticket[WIRE_HASH_BYTES];
};

enum refusal {
    REFUSAL_MALFORMED = 1,
    REFUSAL_VERSION,
    REFUSAL_NO_KEY,
    REFUSAL_FORGED,
    REFUSAL_STALE,
    REFUSAL_BUSY,
    REFUSAL_NO_ENGINE,
    REFUSAL_NOT_OFFERED,
    REFUSAL_CUT_OFF,
    REFUSAL_REPEATED,
    REFUSAL_OTHER_PROGRAM,
};

struct wire_refusal {
    struct wire_header header;
    uint64_t reason;
};

enum lock_mode {
    MODE_NO_LOCK,
    MODE_ALL_LOCK,
    MODE_DEC_LOCK,
    MODE_INC_LOCK,
    MODE_ALL_LOCK_EXT,
    MODE_INC_LOCK_EXT,
    MODE_CPY_LOCK,
    MODE_CPY_LOCK_WRITEBACK,
    MODE_CPY_LAZY,
    MODE_DETECT,
    MODE_COUNT,
};

enum reaction {
    REACTION_ABORT,
    REACTION_CONTINUE,
    REACTION_RESTART,
};

/* Each `mac` is the keyed BLAKE2s of all that precedes it. */
struct wire_challenge {
    struct wire_header header;
    uint8_t ticket[WIRE_HASH_BYTES];
    uint8_t nonce[WIRE_HASH_BYTES];
    char component[COMPONENT_NAME_SIZE]; /* or else empty, and `pid` names a process */
    uint64_t start;
    uint64_t size;
    int32_t pid;
    uint32_t selection;     /* enum measure_selection */
    uint32_t mode;          /* enum lock_mode */
    uint32_t releases_page; /* MODE_DETECT: a write releases only its page, not all */
    uint32_t reaction;      /* MODE_DETECT */
    uint32_t hold_ms;       /* how long to wait for a WIRE_RESUME or a WIRE_RELEASE */
    uint64_t pause_after;   /* unless zero: so many pages in, report and wait for WIRE_RESUME */
    uint8_t mac[WIRE_HASH_BYTES];
};

struct wire_order {
    struct wire_header header;
    uint8_t challenge[WIRE_HASH_BYTES]; /* its mac */
    uint8_t mac[WIRE_HASH_BYTES];
};

enum report_stage {
    STAGE_PAUSED = 1,
    STAGE_MEASURED,
    STAGE_RELEASED,
};

enum report_flag {
    REPORT_ABORTED = 1,    /* MODE_DETECT gave up, so there is no digest */
    REPORT_GONE = 2,       /* by now the target has ended or moved */
    REPORT_EXPIRED = 4,    /* the time-out released it, not the verifier */
    REPORT_UNRESTORED = 8, /* some pages could not be written back, being unmapped */
};

/* It gives the layout away, so it travels encrypted. */
struct placement {
    uint8_t build_hash[WIRE_HASH_BYTES]; /* a component's */
    uint8_t seed[RANDOM_SEED_SIZE];      /* a component's, or an --asr program's */
    uint64_t generation;                 /* a component's */
    uint64_t first_address;
};

struct wire_report {
    struct wire_header header;
    uint8_t challenge[WIRE_HASH_BYTES]; /* its mac */
    uint32_t stage;
    uint32_t flags;
    int32_t error; /* zero, or why nothing was measured */
    uint32_t restarts;
    uint64_t pages;
    uint64_t writes;
    uint64_t measured_ns;
    uint64_t waited_ns;
    uint8_t digest[WIRE_HASH_BYTES]; /* these two at STAGE_MEASURED only */
    struct placement placement;
    uint8_t mac[WIRE_HASH_BYTES];
};

#define PATH_LIBRARY_FUNCTIONS 63
#define PATH_PLACED            1 /* an option: it is an --asr program */

/*
 * What the engine is to follow. Addresses count from the program's base. A placed program has none
 * yet, so its verifier names each function by its rank in the file, and attest fills them in.
 */
struct path_request {
    uint16_t version;
    uint16_t options;
    uint32_t entry;
    uint32_t region;
    uint32_t image_size;
    uint8_t nonce[WIRE_HASH_BYTES];
    uint32_t library_count;
    uint32_t library[PATH_LIBRARY_FUNCTIONS];
};

/* The run key is the BLAKE2s of this text under the memory key, which it doesn't give away. */
#define RUN_KEY_PURPOSE "runs"

/*
 * A run's input, report and seed travel under ChaCha20. Each key is the BLAKE2s, under the run key,
 * of one of these texts and then the verifier's nonce, or the hash of the whole challenge.
 */
#define INPUT_KEY_PURPOSE  "give"
#define REPORT_KEY_PURPOSE "path"
#define SEED_KEY_PURPOSE   "seed"

/* The program's input follows, and then a MAC of all under the run key. */
struct wire_path_challenge {
    struct wire_header header;
    uint8_t ticket[WIRE_HASH_BYTES];
    char program[COMPONENT_NAME_SIZE];
    uint64_t limit_ms;
    struct path_request request;
};

_Static_assert(sizeof(struct wire_challenge) == 184 && sizeof(struct wire_report) == 240 &&
                   sizeof(struct wire_path_challenge) == 384,
               "no message has padding");

#endif
