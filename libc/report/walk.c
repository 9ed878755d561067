/*
 * Compiled code keeps frame pointers, which lead from each function to its caller. Some functions
 * have no frame, though: one that has yet to make it, one in assembly, and a call to a server, in
 * which rbp is part of the message. For those, the return address is looked for on the stack.
 */
#include "libc/report/walk.h"

#include "libc/posix/signal_delivery.h"

#include <string.h>

#define WORD           sizeof(uint64_t)
#define CALL_ALIGNMENT 16 /* of the stack pointer before a call */
#define SEARCHED_WORDS 1024
#define LONGEST_CALL   7 /* bytes, less its prefixes */
#define DIRECT_CALL    0xe8
#define DIRECT_BYTES   5
#define INDIRECT       0xff
#define OPERATION_MASK 0x38 /* of the byte after that */
#define OPERATION_CALL 0x10
#define PUSH_RBP       0x55
#define RETURN         0xc3

static const uint8_t prologue[] = {PUSH_RBP, 0x48, 0x89, 0xe5}; /* and then mov %rsp, %rbp */

enum frame_state {
    FRAME_MADE,
    FRAME_PERHAPS, /* only on some paths, or nothing is known */
    FRAME_NONE,
};

static bool read_word(struct walk *walk, uint64_t address, uint64_t *word)
{
    if (address % WORD != 0) {
        return false;
    }
    if (address < walk->safe_start || address >= walk->safe_end) {
        if (!__is_readable(address) || !__is_readable(address + WORD - 1)) {
            return false;
        }
        /* In the other windows, bounds may close a part of a page. */
        if (address >= STACK_START && address < STACK_END) {
            walk->safe_start = address & ~(PAGE_BYTES - 1);
            walk->safe_end = walk->safe_start + PAGE_BYTES;
        }
    }
    *word = *(const uint64_t *)address;
    return true;
}

/* Whether a call ends at `address`. `callee` is zero if it goes through a pointer. */
static bool follows_call(uint64_t address, uint64_t *callee)
{
    if (!is_in_code(address - LONGEST_CALL) || !is_in_code(address - 1)) {
        return false;
    }
    const uint8_t *end = (const uint8_t *)address;
    int32_t distance;
    memcpy(&distance, end - sizeof distance, sizeof distance);
    *callee = address + (uint64_t)distance;
    if (end[-DIRECT_BYTES] == DIRECT_CALL && is_in_code(*callee)) {
        return true;
    }
    *callee = 0;
    for (int length = 2; length <= LONGEST_CALL; length++) {
        if (end[-length] == INDIRECT && (end[1 - length] & OPERATION_MASK) == OPERATION_CALL) {
            return true;
        }
    }
    return false;
}

static bool is_frame(struct walk *walk, uint64_t frame)
{
    uint64_t return_address;
    return frame >= walk->rsp && read_word(walk, frame + WORD, &return_address) &&
           is_in_code(return_address);
}

static const uint8_t *find_prologue(const uint8_t *code, size_t size)
{
    for (; size >= sizeof prologue; size--, code++) {
        if (memcmp(code, prologue, sizeof prologue) == 0) {
            return code;
        }
    }
    return NULL;
}

static enum frame_state frame_state(struct walk *walk, const struct function *function)
{
    if (function == NULL) {
        bool has_lost_frame = is_in_code(walk->rip) && !is_frame(walk, walk->rbp);
        return has_lost_frame && walk->is_interrupted ? FRAME_NONE : FRAME_PERHAPS;
    }
    const uint8_t *code = (const uint8_t *)function->start;
    const uint8_t *found = find_prologue(code, function->size);
    if (found == NULL || (found == code && walk->rip < function->start + sizeof prologue)) {
        return FRAME_NONE;
    }
    bool is_leaving = walk->is_interrupted && *(const uint8_t *)walk->rip == RETURN;
    return found == code && !is_leaving ? FRAME_MADE : FRAME_PERHAPS;
}

/* Deeper in the stack may lie what earlier calls have left, so there the callee must fit. */
static bool find_return(struct walk *walk, const struct function *function, unsigned words,
                        uint64_t *slot)
{
    uint64_t address;
    uint64_t callee;
    for (*slot = walk->rsp; words-- > 0 && read_word(walk, *slot, &address); *slot += WORD) {
        if (*slot % CALL_ALIGNMENT == WORD && follows_call(address, &callee) &&
            (*slot <= walk->rsp + WORD || callee == 0 || function == NULL ||
             callee == function->start)) {
            return true;
        }
        if (function != NULL && follows_call(address, &callee) && callee == function->start) {
            return true; /* assembly need not keep the stack aligned */
        }
    }
    return false;
}

static bool step_without_frame(struct walk *walk)
{
    const struct function *function =
        walk->symbols != NULL ? __symbols_find(walk->symbols, walk_place(walk)) : NULL;
    enum frame_state state = frame_state(walk, function);
    uint64_t slot;
    if (state == FRAME_MADE || (state == FRAME_PERHAPS && !walk->is_interrupted) ||
        !find_return(walk, function, state == FRAME_NONE ? SEARCHED_WORDS : 1, &slot)) {
        return false;
    }
    bool has_pushed_rbp = function == NULL || *(const uint8_t *)function->start == PUSH_RBP;
    if (slot > walk->rsp && has_pushed_rbp) {
        read_word(walk, slot - WORD, &walk->rbp);
    }
    walk->rsp = slot + WORD;
    walk->is_interrupted = false;
    return read_word(walk, slot, &walk->rip);
}

struct walk __walk_from_frame(const void *frame, const struct symbols *symbols)
{
    struct walk walk = {.rsp = (uintptr_t)frame, .rbp = (uintptr_t)frame, .symbols = symbols};
    const struct thread *self = __self();
    if (walk.rsp >= self->stack.start && walk.rsp <= (uintptr_t)self->first_frame &&
        __signal_stack(walk.rsp).ss_flags != SS_ONSTACK) {
        walk.safe_start = walk.rsp;
        walk.safe_end = (uintptr_t)self->first_frame + (2 * WORD);
    }
    return walk;
}

bool __walk_step(struct walk *walk)
{
    uint64_t frame = walk->rbp;
    if (walk->rip == __signal_switched) {
        walk->is_interrupted = true;
        return read_word(walk, frame + offsetof(struct signal_frame, rbp), &walk->rbp) &&
               read_word(walk, frame + offsetof(struct signal_frame, rip), &walk->rip) &&
               read_word(walk, frame + offsetof(struct signal_frame, rsp), &walk->rsp);
    }
    bool may_lack_frame = walk->is_interrupted || (walk->symbols != NULL && frame != 0);
    if (may_lack_frame && step_without_frame(walk)) {
        return true;
    }
    /* Frames lie one above the other, so that a walk ends. */
    if (frame < walk->rsp) {
        return false;
    }
    walk->is_interrupted = false;
    walk->rsp = frame + (2 * WORD);
    return read_word(walk, frame, &walk->rbp) && read_word(walk, frame + WORD, &walk->rip) &&
           walk->rip != 0;
}
