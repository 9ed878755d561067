/*
 * A local's location holds a mark in place of its late-bound offset; see <riffle/placer.h>. The
 * mark is long enough to be found without parsing DWARF, and what replaces it is just as long.
 */
#include "locals.h"

#include <string.h>

#define DW_OP_CONST8U 0x0e
#define DW_OP_CONSTU  0x10
#define DW_OP_NOT     0x20
#define DW_OP_PLUS    0x22
#define DW_OP_NOP     0x96

/* ULEB128 has seven bits in each byte, and sets the eighth in all but the last. */
#define DIGIT_BITS  7
#define MORE_DIGITS 0x80
#define MARK_DIGITS 9

struct mark {
    uint8_t push;
    uint8_t digits[MARK_DIGITS];
    uint8_t invert;
    uint8_t add;
};

struct __attribute__((packed)) addition {
    uint8_t push;
    uint64_t offset;
    uint8_t add;
    uint8_t filler[2];
};
_Static_assert(sizeof(struct addition) == sizeof(struct mark), "one replaces the other");

/* The row that these bytes name, or UINT64_MAX if they are no mark. */
static uint64_t row_of(const struct mark *mark)
{
    uint64_t value = 0;

    if (mark->push != DW_OP_CONSTU || mark->invert != DW_OP_NOT || mark->add != DW_OP_PLUS) {
        return UINT64_MAX;
    }
    for (unsigned i = 0; i < MARK_DIGITS; i++) {
        if (((mark->digits[i] & MORE_DIGITS) == 0) != (i == MARK_DIGITS - 1)) {
            return UINT64_MAX;
        }
        value |= (uint64_t)(mark->digits[i] & ~MORE_DIGITS) << (i * DIGIT_BITS);
    }
    return value >> PLACER_DEBUG_ROW_BITS == PLACER_DEBUG_MARK
               ? value & ((1UL << PLACER_DEBUG_ROW_BITS) - 1)
               : UINT64_MAX;
}

void bind_locals(const struct placer_state *state, uint8_t *section, size_t size)
{
    for (size_t at = 0; at + sizeof(struct mark) <= size; at++) {
        uint64_t row = row_of((const struct mark *)(section + at));
        if (row < state->number_count) {
            struct addition addition = {
                DW_OP_CONST8U, state->numbers[row], DW_OP_PLUS, {DW_OP_NOP, DW_OP_NOP}};
            memcpy(section + at, &addition, sizeof addition);
        }
    }
}
