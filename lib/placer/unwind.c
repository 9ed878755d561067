/*
 * The index by which an exception finds how to leave each function. The file's .eh_frame describes
 * the functions in the file's order, and is relocated like any constant. The unwinder bisects a
 * list of those descriptions by address, which only a placement can sort. It has the format of a
 * linker's .eh_frame_hdr.
 */
#include "state.h"

#include <riffle/layout.h>
#include <riffle/placer_code.h>

/* Keeps the sort short. A file has at most half as many sections. */
#define MAX_DESCRIPTIONS 0x20000U

#define INDEX_VERSION       1
#define ENCODING_UNSIGNED   0x03 /* DW_EH_PE_udata4 */
#define ENCODING_FROM_FIELD 0x1b /* DW_EH_PE_pcrel | DW_EH_PE_sdata4 */
#define ENCODING_FROM_INDEX 0x3b /* DW_EH_PE_datarel | DW_EH_PE_sdata4 */

struct __attribute__((packed)) index_row {
    int32_t function;
    int32_t description;
};

struct __attribute__((packed)) index {
    uint8_t version;
    uint8_t section_encoding;
    uint8_t count_encoding;
    uint8_t row_encoding;
    int32_t section;
    uint32_t count;
    struct index_row rows[];
};

/* How each record of .eh_frame opens. In a description, the function's address comes next. */
struct __attribute__((packed)) record {
    uint32_t length; /* of what follows this field */
    uint32_t common; /* how far back the record is that descriptions share. Zero in that */
};

/* Goes through the relocations of .eh_frame. */
struct walk {
    uint16_t section;
    const struct elf_relocation *next;
    const struct elf_relocation *end;
};

static struct walk start_walk(const struct placer_state *state)
{
    return (struct walk){.section = (uint16_t)state->unwind_section};
}

/* Whether a checked relocation gives the address of the function that a description is about. */
static bool names_function(const struct placer *placer, const struct elf_relocation *relocation)
{
    const struct placer_state *state = placer->state;

    /* The linker leaves NONE for a function whose twin it kept instead. */
    if (relocation->type == R_X86_64_NONE || relocation->offset < sizeof(struct record)) {
        return false;
    }
    const struct unit *target = symbol_unit(state, &state->symbols[relocation->symbol]);
    const uint8_t *bytes = placer->file + state->sections[state->unwind_section].offset;
    const struct record *record = (const struct record *)(bytes + relocation->offset) - 1;
    /* A shared record may name a personality, but no bytes before that could lead back like so. */
    return target != NULL && target->region == REGION_TEXT && record->common != 0 &&
           record->common < relocation->offset;
}

/* Returns the next such relocation, or null after the last. */
static const struct elf_relocation *next_function(const struct placer *placer, struct walk *walk)
{
    for (;;) {
        while (walk->next != walk->end) {
            if (names_function(placer, walk->next++)) {
                return walk->next - 1;
            }
        }
        walk->section = placer->state->units[walk->section].relocations;
        if (walk->section == 0) {
            return NULL;
        }
        walk->next = placer_relocations_in(placer, walk->section, &walk->end);
    }
}

static struct unit *unwind_unit(const struct placer_state *state, unsigned part)
{
    return part == 0 ? &state->units[state->unwind_section] : table_unit(state, TABLE_UNWIND_INDEX);
}

struct placer_span placer_unwind_span(const struct placer *placer, unsigned part)
{
    const struct unit *unit = unwind_unit(placer->state, part);

    if (placer->state->unwind_section == 0 || !unit->has_own_pages) {
        return (struct placer_span){0, 0};
    }
    return (struct placer_span){unit_address(placer->state, unit),
                                align_up(unit->size, PAGE_BYTES)};
}

int placer_count_unwind_rows(struct placer *placer)
{
    const struct placer_state *state = placer->state;
    uint32_t count = 0;

    if (state->unwind_section == 0) {
        return 0;
    }
    for (struct walk walk = start_walk(state); next_function(placer, &walk) != NULL;) {
        if (++count > MAX_DESCRIPTIONS) {
            return placer_refuse(placer, "the unwind tables describe too many functions");
        }
    }
    table_unit(state, TABLE_UNWIND_INDEX)->size =
        sizeof(struct index) + count * sizeof(struct index_row);
    for (unsigned part = 0; part < PLACER_UNWIND_PARTS; part++) {
        struct unit *unit = unwind_unit(state, part);
        if (unit->region == REGION_CONSTANTS && unit->table == TABLE_NONE) {
            unit->alignment = unit->alignment > PAGE_BYTES ? unit->alignment : PAGE_BYTES;
            unit->has_own_pages = true;
        }
    }
    return 0;
}

static void sift_down(struct index_row *rows, uint32_t parent, uint32_t count)
{
    struct index_row row = rows[parent];

    for (uint32_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && rows[child + 1].function > rows[child].function;
        if (rows[child].function <= row.function) {
            break;
        }
        rows[parent] = rows[child];
    }
    rows[parent] = row;
}

/* A heapsort, which needs no memory and has no slow case that a file could choose. */
static void sort_rows(struct index_row *rows, uint32_t count)
{
    for (uint32_t parent = count / 2; parent-- > 0;) {
        sift_down(rows, parent, count);
    }
    while (count > 1) {
        struct index_row last = rows[0];
        rows[0] = rows[--count];
        rows[count] = last;
        sift_down(rows, 0, count);
    }
}

void placer_emit_unwind_index(const struct placer *placer, uint8_t *bytes)
{
    const struct placer_state *state = placer->state;
    uint64_t base = unit_address(state, table_unit(state, TABLE_UNWIND_INDEX));
    uint64_t section = unit_address(state, &state->units[state->unwind_section]);
    struct index *index = (struct index *)bytes;
    struct walk walk = start_walk(state);

    *index = (struct index){
        .version = INDEX_VERSION,
        .section_encoding = ENCODING_FROM_FIELD,
        .count_encoding = ENCODING_UNSIGNED,
        .row_encoding = ENCODING_FROM_INDEX,
        .section = (int32_t)(section - base - offsetof(struct index, section)),
    };
    for (const struct elf_relocation *found; (found = next_function(placer, &walk)) != NULL;) {
        const struct elf_symbol *symbol = &state->symbols[found->symbol];
        uint64_t body = unit_address(state, symbol_unit(state, symbol)) + symbol->value;
        index->rows[index->count++] = (struct index_row){
            .function = (int32_t)(body + (uint64_t)found->addend - base),
            .description = (int32_t)(section + found->offset - sizeof(struct record) - base),
        };
    }
    sort_rows(index->rows, index->count);
}
