/*
 * The in-guest fuzzer's engine. It needs no C library, so a program and a component share it. All
 * of its choices come from the seed; what the system answers depends on timing too.
 */
#ifndef TEST_FUZZ_GUEST_FUZZ_H
#define TEST_FUZZ_GUEST_FUZZ_H

#include <riffle/annotations.h>
#include <riffle/ipc.h>
#include <stdbool.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(array)  ((array)[fuzz_below(COUNT(array))])

#define FUZZ_PORT          4000 /* and the next, on the guest's own loopback */
#define FUZZ_REQUEST_TYPES 128
#define FUZZ_ARENA_BYTES   0x30000U

/* Root keeps runs of this byte in files, pipes, memory and keys. No answer may hold one. */
/* It is no constant, or the fuzzer's own file would hold a run of it, which vfs lets it read. */
#define FUZZ_SECRET_BYTE ((volatile uint8_t){0xd7})
#define FUZZ_SECRET_RUN  12

/* The component's one request. It makes FUZZ_BATCH calls, and returns FUZZ_PASSED. */
#define FUZZ_RUN    1
#define FUZZ_BATCH  100
#define FUZZ_PASSED 0x70617373
#define FUZZ_FAILED 0x6661696c /* and the log says why */

struct RIFFLE_PINNED fuzz_run {
    uint64_t seed;
};
DECLARE_PAYLOAD(struct fuzz_run, 8);

/* values.c */
extern uint8_t fuzz_arena[FUZZ_ARENA_BYTES]; /* all that the fuzzer lends on purpose */

void fuzz_seed(uint64_t seed);
uint64_t fuzz_random(void);
uint64_t fuzz_below(uint64_t limit);
bool fuzz_one_in(uint64_t count);
uint64_t fuzz_wild_value(void);
uint64_t fuzz_address(void);
void fuzz_remember(uint64_t result); /* an address, a process ID or a grant, to use again */

enum field_kind {
    FIELD_NONE, /* ends a list */
    FIELD_ZERO,
    FIELD_BOOLEAN,
    FIELD_UP_TO_3,
    FIELD_UP_TO_16,
    FIELD_ANYTHING,
    FIELD_DESCRIPTOR,
    FIELD_DIRECTORY,
    FIELD_OPEN_FLAGS,
    FIELD_PIPE_FLAGS,
    FIELD_AT_FLAG,
    FIELD_MODE,
    FIELD_LOCK_COMMAND,
    FIELD_FILE_CONTROL,
    FIELD_DEVICE_CONTROL,
    FIELD_PROCESS,
    FIELD_SIGNAL,
    FIELD_USER,
    FIELD_SLOT_SIZE,
    FIELD_FAMILY,
    FIELD_MESSAGE_FLAGS,
    FIELD_LEVEL,
    FIELD_SOCKET_VALUE,
    FIELD_OFFSET,
    FIELD_PAGE_OFFSET,
    FIELD_DEADLINE,
    FIELD_ADDRESS,
    FIELD_PAGES,
    FIELD_POINTER,   /* into the arena */
    FIELD_COMPONENT, /* a name, which calls.c supplies */
};

uint64_t fuzz_field(enum field_kind kind);

/* buffers.c */
enum buffer_kind {
    LEND_NOTHING,
    LEND_BYTES,
    LEND_ROOM, /* with bytes in it, which may be read too */
    LEND_MUCH_ROOM,
    LEND_PATH,
    LEND_STRINGS,
    LEND_POLLS,
    LEND_ADDRESS, /* of a socket; or room for one */
    LEND_ATTESTATION,
};

struct buffer fuzz_buffer(enum buffer_kind kind, unsigned index);
bool fuzz_holds_secret(const void *memory, size_t size);

/* attestation.c */
size_t fuzz_make_attestation(uint8_t *memory); /* returns the message's size */
const char *fuzz_examine_attestation(const uint8_t *answer);

/* A number for each type of answer and each reason to refuse, above those of attest's requests. */
uint32_t fuzz_attestation_kind(const uint8_t *answer);

/* local_sockets.c. Changes some of vfs's requests, and leaves the rest alone. */
void fuzz_aim_at_local_sockets(struct message *message);

/* Its type; but a receive that gave ancillary data has a number above those of vfs's requests. */
uint32_t fuzz_local_socket_kind(const struct message *answered);

/* local_setup.c, which only the program has */
void fuzz_open_local_sockets(void);

/* shapes.c */
#define MOST_FIELDS 14

struct field {
    uint8_t kind; /* enum field_kind */
    uint8_t offset;
    uint8_t size; /* of an array: all of it */
};

struct shape {
    uint16_t type;
    uint8_t rarity;      /* only one in this many is made. Zero: nothing is known of the request */
    uint8_t reply_bytes; /* the rest of a reply must be zeros */
    uint8_t buffers[MESSAGE_BUFFERS]; /* enum buffer_kind */
    struct field fields[MOST_FIELDS];
};

/* These pick one, which for an unknown server is any small number. */
struct shape shape_of_request(endpoint_t server);
struct shape shape_of_kernel_call(void);

/* calls.c */
struct outcome {
    endpoint_t server; /* ENDPOINT_NONE: the kernel */
    uint32_t type;
    int64_t result;
    const char *finding; /* what was wrong with the answer, or NULL */
};

/* Other threads write to it too, so an answer there may be anything but a secret. */
extern bool fuzz_arena_is_shared;

/* Asks rm which components run, so that a new one is fuzzed without a line here. */
void fuzz_find_components(void);
struct outcome fuzz_make_call(void);

#endif
