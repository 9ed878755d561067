/*
 * Checks the symbols, and answers questions about them. A function whose entry is shifted has two
 * addresses: direct calls go to its body, and every pointer to it holds the address of its entry,
 * a jump that is placed like any other function. So a leaked pointer locates no other instruction.
 */
#include "state.h"

/* The compiler leaves these. Assembly has none, since it may compute addresses in its own code. */
static bool is_entry_marker(const struct placer_state *state, const struct elf_symbol *symbol)
{
    return symbol->type == STT_FUNC && symbol->binding != STB_LOCAL && symbol->value == 0 &&
           placer_skip_prefix(state->symbol_names + symbol->name, PLACER_ENTRY_PREFIX) != NULL;
}

/* It speaks to the placer, and is no function or object of the source. */
static bool is_marker(const struct placer_state *state, const struct elf_symbol *symbol)
{
    return symbol->binding != STB_LOCAL &&
           placer_skip_prefix(state->symbol_names + symbol->name, PLACER_PREFIX) != NULL;
}

int placer_check_symbols(struct placer *placer)
{
    const struct placer_state *state = placer->state;
    bool shifts = (state->policy.transformations & PLACER_SHIFT_ENTRIES) != 0;

    for (uint32_t i = 0; i < state->symbol_count; i++) {
        const struct elf_symbol *symbol = &state->symbols[i];
        if (symbol->section >= state->section_count && symbol->section != SHN_ABS) {
            return placer_refuse(placer, "a symbol is common, or its section does not exist");
        }
        struct unit *unit = symbol_unit(state, symbol);
        if (unit == NULL) {
            continue;
        }
        if (symbol->value > unit->size || symbol->size > unit->size - symbol->value) {
            return placer_refuse(placer, "a symbol lies outside its section");
        }
        if (symbol->type == STT_GNU_IFUNC) {
            return placer_refuse(placer, "indirect functions are not supported");
        }
        if (shifts && unit->region == REGION_TEXT && is_entry_marker(state, symbol)) {
            unit->has_entry = true;
            unit->has_aligned_entry = placer_skip_prefix(state->symbol_names + symbol->name,
                                                         PLACER_ALIGNED_ENTRY_PREFIX) != NULL;
        }
    }
    return 0;
}

uint64_t placer_symbol_address(const struct placer_state *state, const struct elf_symbol *symbol)
{
    const struct unit *unit = symbol_unit(state, symbol);
    uint64_t bound;

    if (unit == NULL) {
        if (symbol->section == SHN_ABS) {
            return symbol->value;
        }
        return placer_array_bound(state, symbol, &bound) ? bound : 0;
    }
    if (is_thread_local(unit)) {
        return placer_thread_offset(state, symbol);
    }
    if (unit->has_entry && (symbol->type == STT_FUNC || unit->moves) && symbol->value == 0) {
        return state->bases[REGION_TEXT] + unit->entry_offset;
    }
    return unit_address(state, unit) + symbol->value +
           part_offset(state, (size_t)(symbol - state->symbols));
}

static bool describe(const struct placer_state *state, const struct elf_symbol *symbol,
                     struct placer_symbol *description)
{
    const struct unit *unit = symbol_unit(state, symbol);

    if (unit == NULL || is_thread_local(unit) || symbol->type == STT_SECTION) {
        return false;
    }
    *description = (struct placer_symbol){
        .name = state->symbol_names + symbol->name,
        .kind = unit->region == REGION_TEXT ? PLACER_FUNCTION : PLACER_OBJECT,
        .address = placer_symbol_address(state, symbol),
        .body = unit_address(state, unit) + symbol->value,
        .size = symbol->size,
    };
    return true;
}

bool placer_find_symbol(const struct placer *placer, const char *name, struct placer_symbol *symbol)
{
    const struct placer_state *state = placer->state;

    /* Global symbols come last in the table, and win over local ones of the same name. */
    for (uint32_t i = state->symbol_count; i-- > 0;) {
        const char *candidate = state->symbol_names + state->symbols[i].name;
        if (candidate[0] == name[0] && __builtin_strcmp(candidate, name) == 0 &&
            describe(state, &state->symbols[i], symbol)) {
            return true;
        }
    }
    return false;
}

bool placer_next_symbol(const struct placer *placer, size_t *cursor, struct placer_symbol *symbol)
{
    const struct placer_state *state = placer->state;

    while (*cursor < state->symbol_count) {
        const struct elf_symbol *next = &state->symbols[(*cursor)++];
        if ((next->type == STT_FUNC || next->type == STT_OBJECT) && !is_marker(state, next) &&
            describe(state, next, symbol)) {
            return true;
        }
    }
    return false;
}

static bool is_within(uint64_t address, uint64_t start, uint64_t size)
{
    return address >= start && address - start < size;
}

bool placer_function_at(const struct placer *placer, uint64_t address, struct placer_symbol *symbol)
{
    for (size_t cursor = 0; placer_next_symbol(placer, &cursor, symbol);) {
        uint64_t entry_size = symbol->address == symbol->body ? 0 : ENTRY_BYTES;
        if (symbol->kind == PLACER_FUNCTION && (is_within(address, symbol->body, symbol->size) ||
                                                is_within(address, symbol->address, entry_size))) {
            return true;
        }
    }
    return false;
}
