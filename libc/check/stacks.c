/*
 * The stacks of allocations and releases, each kept once. They lie in one array of words, as a
 * count and then the return addresses. A stack's number is the place of its first address.
 */
#include "libc/check/ledger.h"
#include "libc/report/report.h"
#include "libc/report/walk.h"

#include <string.h>

static size_t used_words;
static size_t stack_count;

static const uint64_t *stack_at(stack_number number)
{
    return (const uint64_t *)__ledger.stacks.start + number - 1;
}

/* The place in the index that has this stack's number, or the empty one where it would go. */
static stack_number *place_of(const uint64_t *stack, struct pages index)
{
    stack_number *numbers = index.start;
    size_t mask = (index.size / sizeof *numbers) - 1;
    uint64_t hash = 0;
    for (size_t word = 0; word <= stack[0]; word++) {
        hash = scramble(hash + stack[word]);
    }
    size_t place = (hash >> 32) & mask;
    while (numbers[place] != 0 &&
           (stack_at(numbers[place])[0] != stack[0] ||
            memcmp(stack_at(numbers[place]) + 1, stack + 1, stack[0] * sizeof *stack) != 0)) {
        place = (place + 1) & mask;
    }
    return &numbers[place];
}

static bool make_room(void)
{
    struct pages old = __ledger.stack_index;
    struct pages index = {.start = NULL};
    size_t words = used_words + 1 + NOTED_FRAMES;
    if (words > UINT32_MAX || !__pages_grow(&__ledger.stacks, words * sizeof(uint64_t))) {
        return false;
    }
    if (stack_count < old.size / sizeof(stack_number) / 2) {
        return true;
    }
    if (!__pages_grow(&index, old.size != 0 ? 2 * old.size : PAGE_BYTES)) {
        return false;
    }
    for (stack_number number = 1; number <= used_words; number += 1 + stack_at(number)[0]) {
        *place_of(stack_at(number), index) = number;
    }
    __ledger.stack_index = index;
    __pages_free(&old);
    return true;
}

stack_number __stack_note(const void *frame)
{
    if (!make_room()) {
        return 0;
    }
    /* It is written after the last, and stays there only if it is new. */
    uint64_t *stack = (uint64_t *)__ledger.stacks.start + used_words;
    struct walk walk = __walk_from_frame(frame, NULL);
    uint64_t count = 0;
    while (count < NOTED_FRAMES && __walk_step(&walk)) {
        stack[++count] = walk_place(&walk) + 1;
    }
    stack[0] = count;
    stack_number *place = place_of(stack, __ledger.stack_index);
    if (*place == 0) {
        *place = (stack_number)used_words + 1;
        used_words += 1 + count;
        stack_count++;
    }
    return *place;
}

void __stack_report(stack_number number)
{
    if (number == 0) {
        __report("    (there was no memory to note it)");
    } else {
        __report_stack(stack_at(number) + 1, stack_at(number)[0]);
    }
}
