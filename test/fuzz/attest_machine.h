/* What attest finds around it on the host: a kernel, a path engine, pm and rm. */
#ifndef TEST_FUZZ_ATTEST_MACHINE_H
#define TEST_FUZZ_ATTEST_MACHINE_H

#include "servers/attest/attest.h"

#define MACHINE_KEY    "thirty-two bytes of a memory key"
#define MACHINE_SEED   "the seed of a component's placer"
#define MACHINE_RUNNER 100 /* root's process, which offers programs */

enum trouble {
    TROUBLE_WRITE = 1, /* to the locked memory */
    TROUBLE_GONE = 2,  /* the target has ended */
    TROUBLE_MOVED = 4, /* since rm answered */
    TROUBLE_NO_MEMORY = 8,
    TROUBLE_NO_RUNNER = 16,
    TROUBLE_NO_REPORT = 32, /* the engine refuses the request */
};

extern struct machine {
    uint8_t troubles;
    bool is_measuring;
    unsigned measurements;
    unsigned runs;
    unsigned waiting_relays;
    uint8_t ticket[WIRE_HASH_BYTES]; /* from the latest answer that had one */
} machine;

/* A new relay passes this message on. */
void machine_relay(const void *bytes, size_t size);
void machine_call_as_runner(enum attest_request_type type, const char program[COMPONENT_NAME_SIZE]);

/* Lets time pass until the timer expires. Returns false if it isn't set. */
bool machine_wait(void);

#endif
