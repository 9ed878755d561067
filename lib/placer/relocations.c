/*
 * Checks relocations when a placement is planned, so that applying them can't fail. A target is
 * always found through its symbol, never through a computed address: an addend often points just
 * outside the object that it means.
 */
#include "state.h"

#include <riffle/layout.h>

#define MAX_ADDEND ((int64_t)(MAX_IMAGE_BYTES - PAGE_BYTES))

static bool uses_got(uint32_t type)
{
    return type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX ||
           type == R_X86_64_REX_GOTPCRELX;
}

/* The bytes that a relocation writes, or 0 if its type is not supported. */
static uint32_t width_of(uint32_t type)
{
    if (type == R_X86_64_PC32 || type == R_X86_64_PLT32 || uses_got(type)) {
        return sizeof(uint32_t);
    }
    return type == R_X86_64_64 || type == R_X86_64_PC64 ? sizeof(uint64_t) : 0;
}

/* Nearly every relocation is one of these, so they are checked and applied by shorter ways. */
static bool is_displacement(uint32_t type)
{
    return type == R_X86_64_PC32 || type == R_X86_64_PLT32;
}

static const char *check_target(const struct placer_state *state, uint32_t type,
                                const struct elf_symbol *symbol)
{
    uint64_t bound;

    if (symbol_unit(state, symbol) != NULL) {
        return NULL;
    }
    if (symbol->section == SHN_UNDEF) {
        if (placer_array_bound(state, symbol, &bound)) {
            return NULL;
        }
        if (symbol->binding != STB_WEAK) {
            return "a symbol is undefined";
        }
        if (type == R_X86_64_PLT32) {
            return NULL;
        }
    } else if (symbol->section != SHN_ABS) {
        return "a relocation refers to a section that is not loaded";
    }
    return type == R_X86_64_64 || uses_got(type) ? NULL
                                                 : "a relative relocation has an absolute target";
}

static const char *check_relocation(const struct placer_state *state, const struct unit *unit,
                                    const struct elf_relocation *relocation)
{
    uint32_t width = width_of(relocation->type);

    if (relocation->type == R_X86_64_32 || relocation->type == R_X86_64_32S) {
        return "the code is not position-independent";
    }
    if (width == 0) {
        return "a relocation has an unsupported type";
    }
    if (unit->size < width || relocation->offset > unit->size - width) {
        return "a relocation lies outside its section";
    }
    if (relocation->symbol >= state->symbol_count) {
        return "a relocation's symbol does not exist";
    }
    if (width == sizeof(uint32_t) &&
        (relocation->addend < -MAX_ADDEND || relocation->addend > MAX_ADDEND)) {
        return "a relocation's addend is out of range";
    }
    return check_target(state, relocation->type, &state->symbols[relocation->symbol]);
}

/* Skips the displacements to loaded sections that check_relocation would accept. */
static const struct elf_relocation *skip_sound(const struct placer_state *state,
                                               const struct unit *unit,
                                               const struct elf_relocation *next,
                                               const struct elf_relocation *end)
{
    if (unit->size < sizeof(uint32_t)) {
        return next;
    }
    uint64_t last_offset = unit->size - sizeof(uint32_t);
    while (next < end && is_displacement(next->type) && next->offset <= last_offset &&
           next->symbol < state->symbol_count && next->addend >= -MAX_ADDEND &&
           next->addend <= MAX_ADDEND &&
           symbol_unit(state, &state->symbols[next->symbol]) != NULL) {
        next++;
    }
    return next;
}

static void reserve_got_slot(const struct placer_state *state, uint32_t symbol)
{
    struct unit *got = table_unit(state, TABLE_GOT);

    if (state->got_slots[symbol] == 0) {
        got->size += sizeof(uint64_t);
        state->got_slots[symbol] = got->size / sizeof(uint64_t);
    }
}

static const struct elf_relocation *relocations_of(const struct placer *placer,
                                                   const struct unit *unit, size_t *count)
{
    const struct elf_section *section = &placer->state->sections[unit->relocations];

    *count = section->size / sizeof(struct elf_relocation);
    return (const struct elf_relocation *)(placer->file + section->offset);
}

static const char *check_section(const struct placer *placer, uint16_t index)
{
    const struct placer_state *state = placer->state;
    const struct elf_section *section = &state->sections[index];

    if (section->info >= state->section_count) {
        return "relocations apply to a section that does not exist";
    }
    struct unit *unit = &state->units[section->info];
    if (unit->region == REGION_NONE) {
        return NULL;
    }
    if (section->type != SHT_RELA || section->size % sizeof(struct elf_relocation) != 0 ||
        unit->relocations != 0 || state->sections[section->info].type == SHT_NOBITS) {
        return "a section of relocations is malformed";
    }
    unit->relocations = index;

    size_t count;
    const struct elf_relocation *next = relocations_of(placer, unit, &count);
    const struct elf_relocation *end = next + count;
    for (; (next = skip_sound(state, unit, next, end)) < end; next++) {
        if (next->type == R_X86_64_NONE) {
            continue;
        }
        const char *problem = check_relocation(state, unit, next);
        if (problem != NULL) {
            return problem;
        }
        if (uses_got(next->type)) {
            reserve_got_slot(state, next->symbol);
        }
    }
    return NULL;
}

int placer_check_relocations(struct placer *placer)
{
    const struct placer_state *state = placer->state;

    for (uint32_t i = 0; i < state->section_count; i++) {
        if (state->sections[i].type != SHT_RELA && state->sections[i].type != SHT_REL) {
            continue;
        }
        const char *problem = check_section(placer, (uint16_t)i);
        if (problem != NULL) {
            return placer_refuse(placer, problem);
        }
    }
    return 0;
}

static uint64_t call_target(const struct placer_state *state, const struct elf_symbol *symbol)
{
    const struct unit *unit = symbol_unit(state, symbol);

    if (unit != NULL) {
        return unit_address(state, unit) + symbol->value;
    }
    /* Null is out of reach, so a call to a missing weak function faults below the text instead. */
    return state->bases[REGION_TEXT] - 1;
}

static uint64_t target_of(const struct placer_state *state, const struct unit *unit,
                          const struct elf_relocation *relocation)
{
    const struct elf_symbol *symbol = &state->symbols[relocation->symbol];

    if (relocation->type == R_X86_64_PLT32 && unit->region == REGION_TEXT) {
        return call_target(state, symbol);
    }
    if (uses_got(relocation->type)) {
        return unit_address(state, table_unit(state, TABLE_GOT)) +
               (state->got_slots[relocation->symbol] - 1) * sizeof(uint64_t);
    }
    return placer_symbol_address(state, symbol);
}

static __attribute__((noinline)) void apply(const struct placer_state *state,
                                            const struct unit *unit,
                                            const struct elf_relocation *relocation, uint8_t *bytes)
{
    if (relocation->type == R_X86_64_NONE) {
        return;
    }
    uint64_t value = target_of(state, unit, relocation) + (uint64_t)relocation->addend;
    if (relocation->type != R_X86_64_64) {
        value -= unit_address(state, unit) + relocation->offset;
    }
    if (width_of(relocation->type) == sizeof(uint64_t)) {
        __builtin_memcpy(bytes + relocation->offset, &value, sizeof(uint64_t));
    } else {
        __builtin_memcpy(bytes + relocation->offset, &value, sizeof(uint32_t));
    }
}

void placer_relocate(const struct placer *placer, const struct unit *unit, uint8_t *restrict bytes)
{
    const struct placer_state *state = placer->state;
    const struct elf_symbol *symbols = state->symbols;
    const struct unit *units = state->units;
    uint64_t address = unit_address(state, unit);
    size_t count;
    const struct elf_relocation *next = relocations_of(placer, unit, &count);

    for (const struct elf_relocation *end = next + count; next < end; next++) {
        if (is_displacement(next->type)) {
            /* The checks have left only a loaded section, or else the null one. */
            const struct elf_symbol *symbol = &symbols[next->symbol];
            const struct unit *target = &units[symbol->section];
            if (symbol->section != SHN_UNDEF && !target->has_entry) {
                uint32_t value = (uint32_t)(unit_address(state, target) + symbol->value +
                                            (uint64_t)next->addend - address - next->offset);
                __builtin_memcpy(bytes + next->offset, &value, sizeof value);
                continue;
            }
        }
        apply(state, unit, next, bytes);
    }
}
