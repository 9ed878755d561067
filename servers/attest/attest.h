/* What attest's files share. */
#ifndef SERVERS_ATTEST_H
#define SERVERS_ATTEST_H

#include "interfaces/protocols/attest.h"
#include "servers/attest/crypto.h"
#include <errno.h>
#include <riffle/component.h>

#define NS_PER_MS 1000000UL
#define NEVER     UINT64_MAX

DECLARE_HANDLERS(ATTEST, endpoint_t);

/* wire.c: answers. */

/* A relay that waits for one. */
struct asker {
    endpoint_t endpoint;
    grant_t answer;
};

struct wire_header wire_header(enum wire_type type, size_t size);
int wire_write(const struct asker *asker, size_t offset, const void *bytes, size_t size);

/* These end the asker's call. */
void wire_answer(struct asker *asker, const void *message, size_t size);
void wire_refuse(struct asker *asker, enum refusal reason);

/* challenge.c: the keys, and the messages that they authenticate. */

void challenge_init(void);
bool challenge_has_key(void);
void challenge_serve(struct asker *asker, const struct wire_header *header, struct buffer message);
void challenge_start_digest(blake2s_state *digest, const struct wire_challenge *challenge);

/* A key for one text of one run, from the run key. */
void challenge_derive_for_run(const char *purpose, const uint8_t nonce[WIRE_HASH_BYTES],
                              uint8_t derived[CRYPTO_BYTES]);

/* Encrypts, authenticates and sends. Only one report of a challenge may be at STAGE_MEASURED. */
void challenge_report(struct asker *asker, const struct wire_report *report);

/* measurer.c: one measurement at a time. Each request answers the asker, now or later. */

bool measurer_is_busy(void);
void measurer_start(struct asker *asker, const struct wire_challenge *challenge);
void measurer_obey(struct asker *asker, const struct wire_order *order);

/* When measurer_run next has something to do. */
uint64_t measurer_deadline(void);
void measurer_run(void);

/* target.c */

/* Begins the kernel's measurement of what a challenge names. Returns 0 or an error. */
int target_begin(const struct wire_challenge *challenge, enum measure_policy policy,
                 struct placement *placement);

/* Follows the end of each measurement. */
void target_end(void);

/* Has pm draw the layout of the program that a process is about to exec, and fills in `request`. */
int target_plan(endpoint_t process, struct buffer path, struct path_request *request,
                uint8_t seed[RANDOM_SEED_SIZE]);

/* path.c: the path engine, and the programs that are offered to it. */

/* A path challenge as it came. */
struct RIFFLE_PINNED path_message {
    struct wire_path_challenge challenge;
    uint8_t input_and_mac[ATTEST_INPUT_BYTES + WIRE_HASH_BYTES];
};

/* The message is authentic and fresh. */
void path_serve(struct asker *asker, struct path_message *message, size_t input_size);
void path_cancel(endpoint_t process);
uint64_t path_deadline(void);
void path_cut_off(void);

#endif
