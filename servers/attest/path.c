/*
 * Drives the path engine, which signs the request along with what it saw. This file is trusted only
 * to pass on the right input, and not to cut a run short unnoticed. A verifier has shown the
 * run key by now, and can run only the programs that root offers.
 */
#include "servers/attest/attest.h"
#include <string.h>

#define PORT_COMMAND   PATH_ENGINE_PORTS /* reads as ENGINE_IDENTITY */
#define PORT_DATA      (PATH_ENGINE_PORTS + 4)
#define PORT_SIZE      (PATH_ENGINE_PORTS + 8)
#define WORD_BYTES     sizeof(uint32_t)
#define COMMAND_RESET  1
#define COMMAND_FINISH 2

#define ENGINE_IDENTITY 0x48544150 /* "PATH" */
#define REPORT_FLAGS    3
#define FLAG_UNFINISHED 1 /* the run ended inside the region */
#define MAX_OFFERS      16
#define PIECE_WORDS     256
#define RECENT_RUNS     256

struct offer {
    endpoint_t runner; /* ENDPOINT_NONE if the place is free */
    grant_t input;
    char program[COMPONENT_NAME_SIZE];
};

static struct offer offers[MAX_OFFERS];

/* The run that is under way, if `runner` is not ENDPOINT_NONE. */
static endpoint_t runner;
static struct asker verifier;
static uint64_t deadline_ns;
static bool is_following;
static uint8_t report_key[CRYPTO_BYTES];
static struct path_request request;
static uint8_t sealed_seed[RANDOM_SEED_SIZE]; /* of a placed program, once it is followed */

/*
 * The verifiers' nonces of the latest runs. A verifier that is refused asks again, with a new
 * ticket and the same nonce, so a forged refusal can't make it start a second run.
 */
static uint8_t recent_nonces[RECENT_RUNS][WIRE_HASH_BYTES];
static uint64_t run_count;

static bool has_run(const uint8_t *nonce)
{
    for (uint64_t i = 0; i < run_count && i < RECENT_RUNS; i++) {
        if (memcmp(recent_nonces[i], nonce, WIRE_HASH_BYTES) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_engine(void)
{
    return kernel_port_read(PORT_COMMAND, WORD_BYTES) == ENGINE_IDENTITY;
}

static bool is_alive(endpoint_t process)
{
    struct process_info info;

    return process != ENDPOINT_NONE && kernel_process_info(process, &info) == 0;
}

static bool is_placed(void)
{
    return (request.options & PATH_PLACED) != 0;
}

/* A run that is cut off outside the region would look whole, so its report stays here. */
static void send_report(size_t size, bool is_cut_off)
{
    size_t seed_size = is_placed() ? sizeof sealed_seed : 0;
    struct wire_header header = wire_header(WIRE_PATH_REPORT, sizeof header + size + seed_size);
    int error = wire_write(&verifier, 0, &header, sizeof header);

    for (size_t done = 0; done < size && error == 0;) {
        uint32_t piece[PIECE_WORDS];
        size_t words = 0;
        for (; words < PIECE_WORDS && done + words * WORD_BYTES < size; words++) {
            piece[words] = (uint32_t)kernel_port_read(PORT_DATA, WORD_BYTES);
        }
        if (is_cut_off && done == 0 && words > REPORT_FLAGS &&
            !(piece[REPORT_FLAGS] & FLAG_UNFINISHED)) {
            wire_refuse(&verifier, REFUSAL_CUT_OFF);
            return;
        }
        crypto_encrypt(report_key, done, piece, words * WORD_BYTES);
        error = wire_write(&verifier, sizeof header + done, piece, words * WORD_BYTES);
        done += words * WORD_BYTES;
    }
    if (error == 0 && is_placed()) {
        error = wire_write(&verifier, sizeof header + size, sealed_seed, seed_size);
    }
    ipc_reply(verifier.endpoint, error != 0 ? error : (int64_t)header.size, NULL);
}

static void end_run(bool is_cut_off)
{
    kernel_measure_follow(ENDPOINT_NONE);
    kernel_port_write(PORT_COMMAND, WORD_BYTES, COMMAND_FINISH);
    int64_t size = kernel_port_read(PORT_SIZE, WORD_BYTES);
    if (size > 0) {
        send_report((size_t)size, is_cut_off);
    } else {
        wire_refuse(&verifier, is_placed() && !is_following ? REFUSAL_CUT_OFF : REFUSAL_VERSION);
    }
    runner = ENDPOINT_NONE;
}

void path_cut_off(void)
{
    end_run(true);
}

uint64_t path_deadline(void)
{
    return runner != ENDPOINT_NONE ? deadline_ns : NEVER;
}

static struct offer *find_offer(const char *program)
{
    for (struct offer *offer = offers; offer < offers + MAX_OFFERS; offer++) {
        if (strncmp(offer->program, program, sizeof offer->program) == 0 &&
            is_alive(offer->runner)) {
            return offer;
        }
    }
    return NULL;
}

static void arm_engine(void)
{
    uint32_t words[sizeof request / WORD_BYTES];

    memcpy(words, &request, sizeof words);
    for (size_t i = 0; i < sizeof words / WORD_BYTES; i++) {
        kernel_port_write(PORT_DATA, WORD_BYTES, words[i]);
    }
}

/* The seed is drawn after the input is fixed, and goes into the nonce, which the engine signs. */
static int arm_for_placed(endpoint_t process, struct buffer path)
{
    uint8_t bound[WIRE_HASH_BYTES + RANDOM_SEED_SIZE];
    uint8_t seed_key[CRYPTO_BYTES];
    int error = target_plan(process, path, &request, sealed_seed);

    if (error != 0) {
        return error;
    }
    memcpy(bound, request.nonce, WIRE_HASH_BYTES);
    memcpy(bound + WIRE_HASH_BYTES, sealed_seed, RANDOM_SEED_SIZE);
    challenge_derive_for_run(SEED_KEY_PURPOSE, request.nonce, seed_key);
    crypto_encrypt(seed_key, 0, sealed_seed, sizeof sealed_seed);
    crypto_hash(NULL, bound, sizeof bound, request.nonce);
    arm_engine();
    return 0;
}

static void start_run(struct offer *offer, const struct wire_path_challenge *challenge,
                      const void *input, size_t size)
{
    union attest_offer_call held = {.payload = {{0}}};

    kernel_measure_follow(ENDPOINT_NONE);
    kernel_port_write(PORT_COMMAND, WORD_BYTES, COMMAND_RESET);
    request = challenge->request;
    if (!is_placed()) {
        arm_engine();
    }
    runner = offer->runner;
    offer->runner = ENDPOINT_NONE;
    is_following = false;
    deadline_ns = kernel_clock() + challenge->limit_ms * NS_PER_MS;
    held.reply =
        (struct attest_run){.input_size = size, .limit_ms = challenge->limit_ms, .runner = runner};
    ipc_reply(runner, buffer_write((struct buffer){.grant = offer->input}, 0, input, size),
              &held.payload);
}

void path_serve(struct asker *asker, struct path_message *message, size_t input_size)
{
    struct wire_path_challenge *challenge = &message->challenge;
    uint8_t *nonce = challenge->request.nonce;

    if (runner != ENDPOINT_NONE && !is_alive(runner)) {
        path_cut_off();
    }
    struct offer *offer = find_offer(challenge->program);
    if (challenge->limit_ms == 0 || challenge->limit_ms > ATTEST_LONGEST_MS) {
        wire_refuse(asker, REFUSAL_MALFORMED);
    } else if (!has_engine()) {
        wire_refuse(asker, REFUSAL_NO_ENGINE);
    } else if (has_run(nonce)) {
        wire_refuse(asker, REFUSAL_REPEATED);
    } else if (runner != ENDPOINT_NONE || offer == NULL) {
        wire_refuse(asker, runner != ENDPOINT_NONE ? REFUSAL_BUSY : REFUSAL_NOT_OFFERED);
    } else {
        verifier = *asker;
        memcpy(recent_nonces[run_count++ % RECENT_RUNS], nonce, WIRE_HASH_BYTES);
        /* The engine's nonce is a hash of all that was asked, so its report vouches for all. */
        uint8_t hash[CRYPTO_BYTES];
        crypto_hash(NULL, message, sizeof *challenge + input_size + WIRE_HASH_BYTES, hash);
        uint8_t input_key[CRYPTO_BYTES];
        challenge_derive_for_run(INPUT_KEY_PURPOSE, nonce, input_key);
        crypto_encrypt(input_key, 0, message->input_and_mac, input_size);
        challenge_derive_for_run(REPORT_KEY_PURPOSE, hash, report_key);
        memcpy(nonce, hash, sizeof hash);
        start_run(offer, challenge, message->input_and_mac, input_size);
    }
}

int64_t serve_attest_offer(endpoint_t sender, const struct attest_offer *offered,
                           struct attest_run *, struct buffer input)
{
    const char *program = offered->program;

    if (!has_engine()) {
        return -ENODEV;
    }
    if (sender == runner) {
        end_run(false);
    }
    if (find_offer(program) != NULL) {
        return -EEXIST;
    }
    for (struct offer *offer = offers; offer < offers + MAX_OFFERS; offer++) {
        if (!is_alive(offer->runner)) {
            *offer = (struct offer){.runner = sender, .input = input.grant};
            memcpy(offer->program, program, sizeof offer->program);
            return REPLY_LATER;
        }
    }
    return -ENOSPC;
}

int64_t serve_attest_follow(endpoint_t sender, const struct attest_run *run, struct buffer path)
{
    if (runner == ENDPOINT_NONE || is_following || run->runner != runner) {
        return -EINVAL;
    }
    int error = is_placed() ? arm_for_placed(sender, path) : 0;
    if (error != 0) {
        wire_refuse(&verifier, REFUSAL_OTHER_PROGRAM);
        runner = ENDPOINT_NONE;
        return error;
    }
    is_following = true;
    return kernel_measure_follow(sender);
}

void path_cancel(endpoint_t process)
{
    for (struct offer *offer = offers; offer < offers + MAX_OFFERS; offer++) {
        if (offer->runner == process) {
            offer->runner = ENDPOINT_NONE;
            ipc_reply(process, -EINTR, NULL);
        }
    }
}
