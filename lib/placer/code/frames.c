/*
 * Finds the record of .eh_frame that describes an instruction, and so the frame that it runs in.
 * Only a C++ program loads that section, so nothing about it has been checked before.
 */
#include "room.h"

/* Where a description has the address of its code, and how short one can be. */
#define START_FIELD       8
#define LEAST_DESCRIPTION 16

#define MOST_IN_SECTION 1024 /* descriptions that a look-up goes through */

#define DIRECT_CALL       0xe8
#define DIRECT_CALL_BYTES 5
#define INDIRECT          0xff
#define OPERATION_MASK    0x38 /* of the byte after that */
#define OPERATION_CALL    0x10
#define LONGEST_CALL      7 /* bytes, less its prefixes */

/* libunwind's entry points are on the stack for as long as any of it runs. */
#define UNWINDER_PREFIX ".text._Unwind_"

static uint32_t find_unwind_section(const struct placer_state *state)
{
    for (uint32_t i = 0; i < state->section_count; i++) {
        const struct elf_section *section = &state->sections[i];
        if ((section->type == SHT_PROGBITS || section->type == SHT_X86_64_UNWIND) &&
            __builtin_strcmp(state->section_names + section->name, ".eh_frame") == 0) {
            return i;
        }
    }
    return 0;
}

static uint64_t most_descriptions(const struct placer_state *state, uint32_t unwind_section)
{
    return unwind_section == 0 ? 0 : state->sections[unwind_section].size / LEAST_DESCRIPTION;
}

size_t placer_code_room(const struct placer *placer)
{
    const struct placer_state *state = placer->state;

    return sizeof(struct room) + body_count(state) * sizeof(struct body_row) +
           state->section_count * sizeof(uint32_t) +
           most_descriptions(state, find_unwind_section(state)) * sizeof(struct description_row);
}

static void list_description(const struct placer_state *state, struct room *room,
                             const struct elf_relocation *relocation)
{
    if (relocation->type != R_X86_64_PC32 || relocation->symbol >= state->symbol_count ||
        relocation->offset < START_FIELD ||
        relocation->offset >= state->sections[room->unwind_section].size ||
        room->description_count == most_descriptions(state, room->unwind_section)) {
        return;
    }
    const struct elf_symbol *symbol = &state->symbols[relocation->symbol];
    const struct unit *unit = symbol_unit(state, symbol);
    uint64_t start = symbol->value + (uint64_t)relocation->addend;
    if (unit == NULL || unit->region != REGION_TEXT || start >= unit->size) {
        return;
    }
    uint32_t *first = &first_descriptions(state, room)[symbol->section];
    description_rows(state, room)[room->description_count] = (struct description_row){
        .record = (uint32_t)relocation->offset - START_FIELD,
        .start = (uint32_t)start,
        .next = *first,
    };
    *first = ++room->description_count;
}

void placer_code_prepare(const struct placer *placer, void *memory)
{
    const struct placer_state *state = placer->state;
    struct room *room = memory;

    *room = (struct room){.unwind_section = find_unwind_section(state)};
    __builtin_memset(first_descriptions(state, room), 0, state->section_count * sizeof(uint32_t));
    for (uint32_t i = 0; room->unwind_section != 0 && i < state->section_count; i++) {
        const struct elf_section *section = &state->sections[i];
        if (section->type != SHT_RELA || section->info != room->unwind_section) {
            continue;
        }
        const struct elf_relocation *relocations = (const void *)(placer->file + section->offset);
        for (uint64_t row = 0; row < section->size / sizeof *relocations; row++) {
            list_description(state, room, &relocations[row]);
        }
    }
}

/* Whether a call may end with the byte at `last`. */
static bool ends_call(const struct placer *placer, struct code_place last)
{
    const struct elf_section *section = &placer->state->sections[last.section];

    if (section->type != SHT_PROGBITS) {
        return false;
    }
    const uint8_t *end = placer->file + section->offset + last.offset + 1;
    for (uint32_t length = 2; length <= LONGEST_CALL && length <= last.offset + 1; length++) {
        const uint8_t *start = end - length;
        if ((length == DIRECT_CALL_BYTES && start[0] == DIRECT_CALL) ||
            (start[0] == INDIRECT && (start[1] & OPERATION_MASK) == OPERATION_CALL)) {
            return true;
        }
    }
    return false;
}

/* Only the nearest record can cover the place, so a file can't have many of them run. */
static bool describe_frame(const struct placer *placer, const struct room *room,
                           struct code_place place, struct placer_frame *frame)
{
    const struct placer_state *state = placer->state;
    const struct elf_section *tables = &state->sections[room->unwind_section];
    const struct description_row *rows = description_rows(state, room);
    const struct description_row *nearest = NULL;

    uint32_t next = first_descriptions(state, room)[place.section];
    for (int count = 0; next != 0 && count < MOST_IN_SECTION; count++, next = rows[next - 1].next) {
        const struct description_row *row = &rows[next - 1];
        if (row->start <= place.offset && (nearest == NULL || row->start > nearest->start)) {
            nearest = row;
        }
    }
    return nearest != NULL &&
           placer_code_read_rules(placer->file + tables->offset, tables->size, nearest->record,
                                  place.offset - nearest->start, frame);
}

enum placer_verdict placer_code_find_frame(const struct placer *placer, const void *room,
                                           uint64_t address, bool is_return,
                                           struct placer_frame *frame)
{
    const struct placer_state *state = placer->state;
    struct code_place place;

    /* One byte back is still in the call, which may be the last of its function. */
    if (!placer_code_locate(placer, room, address - is_return, &place)) {
        return PLACER_NOT_CODE;
    }
    if ((place.section & ENTRY_ITEM) != 0) {
        *frame = (struct placer_frame){
            .moved = address, .top = sizeof address, .saved_return = -(int32_t)sizeof address};
        return is_return || place.offset != 0 ? PLACER_NOT_CODE : PLACER_FRAME_FOUND;
    }
    if (is_return && !ends_call(placer, place)) {
        return PLACER_NOT_CODE;
    }
    const char *name = state->section_names + state->sections[place.section].name;
    if (placer_skip_prefix(name, UNWINDER_PREFIX) != NULL) {
        return PLACER_UNWINDING;
    }
    if (!describe_frame(placer, room, place, frame)) {
        return PLACER_UNDESCRIBED;
    }
    frame->moved = unit_address(state, &state->units[place.section]) + place.offset + is_return;
    return PLACER_FRAME_FOUND;
}
