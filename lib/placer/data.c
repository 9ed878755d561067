/*
 * Initial data that holds late-bound structs. It is copied and relocated as the file has it, and
 * then each struct's members are moved to where they were drawn, the inner structs first.
 *
 * A section's variables form a list. The number of a variable's first row holds its offset in the
 * section, and above that the next variable's first row, counting from 1.
 */
#include "state.h"

#define WORK_A_MEMBER 16UL /* as much as so many bytes */
#define NEXT_SHIFT    32
#define IS_MARKED     (1UL << 63)

static bool continues(const struct placer_state *state, uint32_t row, uint32_t rank)
{
    return row + rank < state->struct_rows &&
           number_in_row(state, row + rank).kind == PLACER_DATA &&
           number_in_row(state, row + rank).rank == rank;
}

bool placer_mark_data(const struct placer_state *state, const struct elf_symbol *symbol,
                      uint32_t row, uint64_t *work_left)
{
    struct unit *unit = symbol_unit(state, symbol);

    if (unit == NULL || unit->region == REGION_TEXT || !continues(state, row, 0) ||
        state->numbers[row] != 0 || state->sections[symbol->section].type != SHT_PROGBITS) {
        return false;
    }
    for (uint32_t rank = 0; continues(state, row, rank); rank++) {
        struct placer_number run = number_in_row(state, row + rank);
        struct placer_number record = number_in_row(state, run.size);
        if (run.positions == 0 || run.positions > unit->size ||
            symbol->value + run.start + (run.positions - 1UL) * run.step + record.start +
                    record.size >
                unit->size) {
            return false;
        }
        uint64_t work = run.positions * (record.size + WORK_A_MEMBER * record.positions);
        if (work > *work_left) {
            return false;
        }
        *work_left -= work;
    }
    state->numbers[row] = IS_MARKED | (uint64_t)unit->first_data << NEXT_SHIFT | symbol->value;
    unit->first_data = row + 1;
    return true;
}

static void arrange_struct(const struct placer_state *state, uint32_t row, uint8_t *bytes)
{
    struct placer_number record = number_in_row(state, row);
    uint8_t *copy = state->spare;

    __builtin_memcpy(copy, bytes + record.start, record.size);
    __builtin_memset(bytes + record.start, 0, record.size);
    for (uint32_t i = row + 1; i <= row + record.positions; i++) {
        struct placer_number member = number_in_row(state, i);
        __builtin_memcpy(bytes + state->numbers[i], copy + (member.start - record.start),
                         member.size);
    }
}

void placer_arrange_data(const struct placer_state *state, const struct unit *unit, uint8_t *bytes)
{
    for (uint32_t next = unit->first_data; next != 0;) {
        uint32_t row = next - 1;
        uint8_t *variable = bytes + (uint32_t)state->numbers[row];
        for (uint32_t rank = 0; continues(state, row, rank); rank++) {
            struct placer_number run = number_in_row(state, row + rank);
            for (uint64_t i = 0; i < run.positions; i++) {
                arrange_struct(state, run.size, variable + run.start + i * run.step);
            }
        }
        next = (uint32_t)((state->numbers[row] & ~IS_MARKED) >> NEXT_SHIFT);
    }
}
