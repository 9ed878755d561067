/*
 * A component that holds the cases, and aborts if they are wrong after a move. From the first move
 * on, its list changes length on a timer, so the heap is seldom the same at a census and a freeze.
 */
#include "test/migrate/cases.h"

#include <errno.h>
#include <riffle/component.h>
#include <riffle/layout.h>
#include <stdbool.h>
#include <stdlib.h>

#define TICK_NS      2000000
#define LONGEST_LIST 500
#define LIST_STRIDE  37
#define WORD_BYTES   13

static bool has_arrived RIFFLE_INSTANCE;
static unsigned moves;
static size_t length;
static char *volatile word;

static void tick(void)
{
    length = (length + LIST_STRIDE) % LONGEST_LIST;
    list_resize(length);
    kernel_timer_set(kernel_clock() + TICK_NS);
}

static void start(void)
{
    char *bulk = component_bulk(CASES_BULK_BYTES);

    if (bulk == NULL) {
        component_abort("no bulk memory");
    }
    if (kernel_bulk_create(BULK_PLAIN, (uintptr_t)bulk - DIRECTORY_BYTES, DIRECTORY_BYTES, 0) !=
        -EINVAL) {
        component_abort("one bulk region may end where another starts");
    }
    word = calloc(WORD_BYTES, sizeof(char));
    strays_make(bulk);
    cases_make(bulk);
    has_arrived = true;
}

static void check_after_move(void)
{
    if (!has_arrived) {
        const char *failure = cases_check();

        if (failure != NULL) {
            component_abort("%s", failure);
        }
        has_arrived = true;
        moves++;
        tick();
    }
}

/* For the tests of supervision. */
static int64_t misbehave(const struct message *request)
{
    if (request->type == CASES_CRASH) {
        __builtin_trap();
    }
    if (request->type == CASES_OVERFLOW) {
        word[WORD_BYTES] = 1;
    }
    if (request->type == CASES_DOUBLE_FREE) {
        free(word);
        free(word); /* NOLINT(clang-analyzer-unix.Malloc) */
    }
    while (request->type == CASES_HANG) {
        __asm__ volatile("");
    }
    return request->type == CASES_NEVER_ANSWER ? REPLY_LATER : moves;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    const uint64_t *words = request->payload.words;

    switch (request->type) {
    case CASES_PLANT:
        strays_plant((enum stray)words[0], words[1]);
        return 0;
    case CASES_REVEAL:
        reply->words[0] = (uintptr_t)strays_object();
        return 0;
    case CASES_SUPPLY:
        strays_supply(words[0]);
        strays_free_text();
        return 0;
    case CASES_SUPPLIED:
        return (int64_t)strays_supplied();
    default:
        return misbehave(request);
    }
}

const struct component component = {
    .start = start,
    .call = call,
    .timer = tick,
    .between_messages = check_after_move,
};
