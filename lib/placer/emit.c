/* Writes out a planned segment. Every byte of the text that is not code is a trap. */
#include "state.h"

#define OPCODE_TRAP 0xcc /* int3 */
#define OPCODE_JUMP 0xe9 /* jmp rel32 */

static void emit_entry(const struct unit *unit, uint8_t *bytes)
{
    uint32_t displacement = unit->offset - (unit->entry_offset + ENTRY_BYTES);

    bytes[0] = OPCODE_JUMP;
    __builtin_memcpy(&bytes[1], &displacement, sizeof displacement);
}

static void emit_got(const struct placer_state *state, uint8_t *bytes)
{
    uint32_t left = table_unit(state, TABLE_GOT)->size / sizeof(uint64_t);

    for (uint32_t i = 0; left > 0; i++) {
        if (state->got_slots[i] != 0) {
            uint64_t address = placer_symbol_address(state, &state->symbols[i]);
            __builtin_memcpy(bytes + (state->got_slots[i] - 1) * sizeof address, &address,
                             sizeof address);
            left--;
        }
    }
}

void placer_emit_section(const struct placer *placer, uint32_t index, uint8_t *bytes)
{
    const struct unit *unit = &placer->state->units[index];

    __builtin_memcpy(bytes, placer->file + placer->state->sections[index].offset, unit->size);
    if (unit->relocations != 0) {
        placer_relocate(placer, unit, bytes);
    }
    if (unit->first_data != 0) {
        placer_arrange_data(placer->state, unit, bytes);
    }
    if (unit->relocations != 0 && unit->region == REGION_CONSTANTS) {
        placer_hash_targets(placer->state, index, bytes);
    }
}

static void emit_parts(const struct placer *placer, enum table table, uint8_t *bytes)
{
    const struct placer_state *state = placer->state;

    __builtin_memset(bytes, 0, table_unit(state, table)->size);
    for (uint32_t i = 0, left = state->part_counts[table]; left > 0; i++) {
        if (state->units[i].table != table) {
            continue;
        }
        if (state->sections[i].type != SHT_NOBITS) {
            uint32_t offset = state->units[i].offset - table_unit(state, table)->offset;
            placer_emit_section(placer, i, bytes + offset);
        }
        left--;
    }
}

/* Returns false, and writes nothing, for a section that has no bytes in the file. */
static bool emit_item(const struct placer *placer, uint32_t item, uint8_t *bytes)
{
    const struct placer_state *state = placer->state;

    if ((item & ENTRY_ITEM) != 0) {
        emit_entry(&state->units[item & ~ENTRY_ITEM], bytes);
    } else if (item == state->section_count + TABLE_GOT) {
        emit_got(state, bytes);
    } else if (item == state->section_count + TABLE_UNWIND_INDEX) {
        placer_emit_unwind_index(placer, bytes);
    } else if (item >= state->section_count) {
        emit_parts(placer, item - state->section_count, bytes);
    } else if (state->sections[item].type != SHT_NOBITS) {
        placer_emit_section(placer, item, bytes);
    } else {
        return false;
    }
    return true;
}

/* The place in `order` of the stretch's first item that lies at `offset` or after it. */
uint32_t placer_first_item_from(const struct placer_state *state, const struct stretch *stretch,
                                size_t offset)
{
    uint32_t low = stretch->first;
    uint32_t high = stretch->first + stretch->count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (extent_of(state, state->order[middle]).offset - stretch->offset < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

size_t placer_largest_item(const struct placer_state *state, const struct stretch *stretch)
{
    size_t largest = ENTRY_BYTES;

    for (uint32_t i = 0; i < stretch->count; i++) {
        size_t size = extent_of(state, state->order[stretch->first + i]).size;
        largest = size > largest ? size : largest;
    }
    return largest;
}

/* A part ends before the first item that would not fit whole. */
size_t placer_emit_stretch(const struct placer *placer, const struct stretch *stretch, size_t start,
                           void *memory, size_t room)
{
    const struct placer_state *state = placer->state;
    int filler = stretch->region == REGION_TEXT ? OPCODE_TRAP : 0;
    size_t left = stretch->size - start;
    size_t size = room < left ? room : left;
    uint32_t end = stretch->first + stretch->count;
    uint8_t *bytes = memory;
    size_t written = 0;

    for (uint32_t i = placer_first_item_from(state, stretch, start); i < end; i++) {
        struct extent extent = extent_of(state, state->order[i]);
        size_t offset = extent.offset - stretch->offset - start;
        if (offset + extent.size > size) {
            size = offset < size ? offset : size;
            break;
        }
        if (emit_item(placer, state->order[i], bytes + offset)) {
            __builtin_memset(bytes + written, filler, offset - written);
            written = offset + extent.size;
        }
    }
    __builtin_memset(bytes + written, filler, size - written);
    return size;
}

static struct stretch whole_segment(const struct placer *placer, unsigned index)
{
    const struct placer_state *state = placer->state;
    enum region region = state->segment_regions[index];

    return (struct stretch){
        .region = region,
        .first = state->first_items[region],
        .count = state->first_items[region + 1] - state->first_items[region],
        .size = (uint32_t)placer->segments[index].size,
    };
}

size_t placer_largest_section(const struct placer *placer, unsigned index)
{
    struct stretch segment = whole_segment(placer, index);

    return placer_largest_item(placer->state, &segment);
}

size_t placer_emit_part(const struct placer *placer, unsigned index, size_t start, void *memory,
                        size_t room)
{
    struct stretch segment = whole_segment(placer, index);

    return placer_emit_stretch(placer, &segment, start, memory, room);
}

void placer_emit(const struct placer *placer, unsigned index, void *memory)
{
    placer_emit_part(placer, index, 0, memory, placer->segments[index].size);
}
