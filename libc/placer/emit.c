/* Writes out a planned segment. Every byte of the text that is not code is a trap. */
#include "state.h"

#define OPCODE_TRAP 0xcc /* int3 */
#define OPCODE_JUMP 0xe9 /* jmp rel32 */

static void emit_entry(const struct unit *unit, uint8_t *text)
{
    int32_t displacement = (int32_t)unit->offset - (int32_t)(unit->entry_offset + ENTRY_BYTES);

    text[unit->entry_offset] = OPCODE_JUMP;
    __builtin_memcpy(&text[unit->entry_offset + 1], &displacement, sizeof displacement);
}

static void emit_got(const struct placer_state *state, uint8_t *constants)
{
    uint8_t *got = constants + table_unit(state, TABLE_GOT)->offset;

    for (uint32_t i = 0; i < state->symbol_count; i++) {
        if (state->got_slots[i] != 0) {
            uint64_t address = placer_symbol_address(state, &state->symbols[i]);
            __builtin_memcpy(got + (state->got_slots[i] - 1) * sizeof address, &address,
                             sizeof address);
        }
    }
}

static void emit_section(const struct placer *placer, uint32_t index, uint8_t *segment)
{
    const struct elf_section *section = &placer->state->sections[index];
    const struct unit *unit = &placer->state->units[index];

    if (section->type != SHT_NOBITS) {
        __builtin_memcpy(segment + unit->offset, placer->file + section->offset, unit->size);
    }
    if (unit->relocations != 0) {
        placer_relocate(placer, unit, segment + unit->offset);
    }
    if (unit->has_entry) {
        emit_entry(unit, segment);
    }
}

void placer_emit(const struct placer *placer, unsigned index, void *memory)
{
    const struct placer_state *state = placer->state;
    enum region region = state->segment_regions[index];

    __builtin_memset(memory, region == REGION_TEXT ? OPCODE_TRAP : 0, placer->segments[index].size);
    for (uint32_t i = 0; i < state->section_count; i++) {
        if (state->units[i].region == region) {
            emit_section(placer, i, memory);
        }
    }
    if (region == REGION_CONSTANTS) {
        emit_got(state, memory);
    }
}
