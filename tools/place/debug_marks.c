/*
 * A local's location or a member's holds a mark in place of its offset; see <riffle/placer.h>. The
 * mark is long enough to be found without parsing DWARF, and what replaces it is just as long.
 */
#include "debug_marks.h"

#include <limits.h>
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

/* DWARF has a bit-field's offset in bits, and any other member's in bytes: `unit` bits each. */
static bool bind_member(const struct placer_state *state, uint8_t *bytes, uint64_t unit)
{
    const unsigned mark_shift = PLACER_MEMBER_ROW_BITS + PLACER_MEMBER_WITHIN_BITS;
    uint64_t value;

    memcpy(&value, bytes, sizeof value);
    if (value / ((1UL << mark_shift) / unit) != PLACER_MEMBER_MARK) {
        return false;
    }
    uint32_t row = (uint32_t)(value * unit) >> PLACER_MEMBER_WITHIN_BITS;
    if (row >= state->struct_rows || number_in_row(state, row).kind != PLACER_MEMBER) {
        return false;
    }
    value =
        (state->numbers[row] * CHAR_BIT + value * unit % (1UL << PLACER_MEMBER_WITHIN_BITS)) / unit;
    memcpy(bytes, &value, sizeof value);
    return true;
}

void bind_debug_marks(const struct placer_state *state, uint8_t *section, size_t size)
{
    for (size_t at = 0; at + sizeof(struct mark) <= size; at++) {
        uint64_t row = row_of((const struct mark *)(section + at));
        if (row < state->number_count) {
            struct addition addition = {
                DW_OP_CONST8U, state->numbers[row], DW_OP_PLUS, {DW_OP_NOP, DW_OP_NOP}};
            memcpy(section + at, &addition, sizeof addition);
        } else if (!bind_member(state, section + at, CHAR_BIT)) {
            bind_member(state, section + at, 1);
        }
    }
}
