/*
 * A component that holds the cases, checks them after each move, and logs the result. Its list
 * then changes length on a timer, so the heap is seldom the same at a census and at the freeze.
 */
#include "test/migrate/cases.h"

#include <riffle/component.h>
#include <stdbool.h>

#define TICK_NS      2000000
#define LONGEST_LIST 500
#define LIST_STRIDE  37

static bool has_arrived RIFFLE_INSTANCE;
static unsigned moves;
static size_t length;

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
    cases_make(bulk);
    has_arrived = true;
}

static void check_after_move(void)
{
    if (!has_arrived) {
        const char *failure = cases_check();

        has_arrived = true;
        component_log("move %u: %s", ++moves, failure == NULL ? "passed" : failure);
        tick();
    }
}

/* For the tests of supervision. */
static int64_t misbehave(const struct message *request, struct payload *reply)
{
    (void)reply;
    if (request->type == CASES_CRASH) {
        __builtin_trap();
    }
    while (request->type == CASES_HANG) {
        __asm__ volatile("");
    }
    return moves;
}

const struct component component = {
    .start = start,
    .call = misbehave,
    .timer = tick,
    .between_messages = check_after_move,
};
