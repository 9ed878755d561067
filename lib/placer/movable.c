/*
 * Decides which sections of a program's code may move while it runs. One may if nothing but calls
 * and code tables lead into it, and if each pointer to it can be given an entry. Any other stays,
 * since its addresses may have been stored anywhere.
 */
#include "state.h"

#include <riffle/placer_code.h>

static const char *name_of(const struct placer_state *state, uint32_t section)
{
    return state->section_names + state->sections[section].name;
}

/* Of several, one that gives a reason. Zero if there is none. */
static uint32_t find_movable_section(const struct placer *placer)
{
    const struct placer_state *state = placer->state;
    uint32_t found = 0;

    for (uint32_t i = 0; i < state->section_count; i++) {
        const struct elf_section *section = &state->sections[i];
        const uint8_t *text = placer->file + (section->type == SHT_PROGBITS ? section->offset : 0);
        if (section->type == SHT_PROGBITS && section->flags == 0 && section->size != 0 &&
            placer_skip_prefix(name_of(state, i), PLACER_MOVABLE_SECTION) != NULL &&
            text[section->size - 1] == '\0' && (found == 0 || text[0] != '\0')) {
            found = i;
        }
    }
    return found;
}

static void sort_sections(const struct placer_state *state)
{
    for (uint32_t i = 0; i < state->section_count; i++) {
        struct unit *unit = &state->units[i];
        if (unit->region == REGION_TEXT) {
            unit->moves = (state->sections[i].flags & PLACER_FIXED_FLAG) == 0 &&
                          placer_skip_prefix(name_of(state, i), ".text") != NULL;
        } else if (unit->region == REGION_CONSTANTS && unit->table == TABLE_NONE) {
            unit->is_code_table =
                i == state->unwind_section ||
                placer_skip_prefix(name_of(state, i), PLACER_CODE_TABLE_PREFIX) != NULL;
        }
    }
    table_unit(state, TABLE_UNWIND_INDEX)->is_code_table = true;
}

/* A function takes the address of a static one in its own section with no relocation. */
static void keep_shared_sections(const struct placer_state *state)
{
    for (uint32_t i = 0; i < state->symbol_count; i++) {
        const struct elf_symbol *symbol = &state->symbols[i];
        struct unit *unit = symbol_unit(state, symbol);
        if (symbol->type == STT_FUNC && symbol->binding == STB_LOCAL && unit != NULL &&
            symbol->size != unit->size) {
            unit->moves = false;
        }
    }
}

static bool points_to_start(const struct unit *from, const struct elf_relocation *relocation,
                            const struct elf_symbol *symbol)
{
    if (symbol->value != 0 || (symbol->type != STT_FUNC && symbol->type != STT_SECTION)) {
        return false;
    }
    if (relocation->type == R_X86_64_64) {
        return relocation->addend == 0;
    }
    /* In an instruction, the addend allows for rip being past the field. */
    return from->region == REGION_TEXT && relocation->addend == -(int64_t)sizeof(uint32_t);
}

static void note_pointers(const struct placer *placer, const struct unit *from, uint16_t section)
{
    const struct placer_state *state = placer->state;
    const struct elf_relocation *end;

    for (const struct elf_relocation *next = placer_relocations_in(placer, section, &end);
         next < end; next++) {
        if (next->type == R_X86_64_NONE ||
            (next->type == R_X86_64_PLT32 && from->region == REGION_TEXT)) {
            continue;
        }
        const struct elf_symbol *symbol = &state->symbols[next->symbol];
        struct unit *target = symbol_unit(state, symbol);
        if (target == NULL || !target->moves) {
            continue;
        }
        bool has_own_entry = target->has_entry && symbol->type == STT_FUNC && symbol->value == 0;
        target->is_pointed_to = true;
        target->moves = has_own_entry || points_to_start(from, next, symbol);
    }
}

void placer_choose_moving(const struct placer *placer)
{
    struct placer_state *state = placer->state;

    state->movable_section = placer->is_program ? find_movable_section(placer) : 0;
    if (state->movable_section == 0) {
        return;
    }
    sort_sections(state);
    keep_shared_sections(state);
    for (uint32_t i = 0; i < state->section_count; i++) {
        const struct unit *unit = &state->units[i];
        if (unit->region == REGION_NONE || unit->is_code_table) {
            continue;
        }
        for (uint16_t next = unit->relocations; next != 0; next = state->units[next].relocations) {
            note_pointers(placer, unit, next);
        }
    }
    for (uint32_t i = 0; i < state->section_count; i++) {
        struct unit *unit = &state->units[i];
        if (unit->moves && unit->is_pointed_to && !unit->has_entry) {
            unit->has_entry = true;
            unit->has_aligned_entry = true;
        }
    }
}
