/* Draws a new place and order for the bodies of a planned program, and writes out what changes. */
#include "room.h"

#include <riffle/layout.h>

/* Code reaches data by 32-bit distances. What is kept back is for addends past an object's end. */
#define REACH_BYTES (0x80000000UL - 0x1000000UL)

const char *placer_code_obstacle(const struct placer *placer)
{
    const struct placer_state *state = placer->state;

    if (state->movable_section == 0 || body_count(state) == 0) {
        return "it was not linked by `riffle cc --asr`";
    }
    const char *text = (const char *)placer->file + state->sections[state->movable_section].offset;
    return text[0] != '\0' ? text : NULL;
}

void placer_code_resume(struct placer *placer, const void *file, void *scratch)
{
    placer->file = file;
    placer->state = scratch;
    /* Finding the tables takes a search, and they have seldom moved. */
    const struct elf_header *header = file;
    if ((const uint8_t *)placer->state->sections != placer->file + header->section_headers ||
        (void *)placer->state->numbers != placer->state + 1) {
        placer_find_tables(placer, scratch);
    }
}

struct placer_span placer_code_span(const struct placer *placer, enum placer_code_part part)
{
    const struct placer_state *state = placer->state;
    enum region region = part == PLACER_CODE_TABLES ? REGION_CONSTANTS : REGION_TEXT;

    if (part == PLACER_BODIES) {
        return (struct placer_span){offset_address(state, region, state->bodies_offset),
                                    state->bodies_size};
    }
    return (struct placer_span){state->bases[region], state->head_sizes[region]};
}

static struct stretch stretch_of(const struct placer_state *state, enum placer_code_part part)
{
    enum region region = part == PLACER_CODE_TABLES ? REGION_CONSTANTS : REGION_TEXT;

    if (part == PLACER_BODIES) {
        return (struct stretch){region, first_body(state), body_count(state), state->bodies_offset,
                                state->bodies_size};
    }
    return (struct stretch){region, state->first_items[region], state->head_counts[region], 0,
                            state->head_sizes[region]};
}

size_t placer_code_emit(const struct placer *placer, enum placer_code_part part, size_t start,
                        void *memory, size_t size)
{
    struct stretch stretch = stretch_of(placer->state, part);

    return placer_emit_stretch(placer, &stretch, start, memory, size);
}

size_t placer_code_largest_section(const struct placer *placer)
{
    size_t largest = 0;

    for (enum placer_code_part part = 0; part < PLACER_CODE_PARTS; part++) {
        struct stretch stretch = stretch_of(placer->state, part);
        size_t size = placer_largest_item(placer->state, &stretch);
        largest = size > largest ? size : largest;
    }
    return largest;
}

uint64_t placer_code_fixed_bytes(const struct placer *placer)
{
    const struct placer_state *state = placer->state;
    uint64_t bytes = 0;

    for (uint32_t i = state->first_items[REGION_TEXT]; i < first_body(state); i++) {
        bytes += (state->order[i] & ENTRY_ITEM) != 0 ? 0 : state->units[state->order[i]].size;
    }
    return bytes;
}

static void remember_layout(const struct placer *placer, struct room *room)
{
    const struct placer_state *state = placer->state;
    const uint32_t *items = state->order + first_body(state);
    struct body_row *rows = last_bodies(room);

    room->last = placer_code_span(placer, PLACER_BODIES);
    for (uint32_t i = 0, count = body_count(state); i < count; i++) {
        rows[i] = (struct body_row){state->units[items[i]].offset - state->bodies_offset, items[i]};
    }
}

/* How many multiples of `step` lie in [first, last]. `first` becomes the lowest. */
static uint64_t count_places(uint64_t *first, uint64_t last, uint64_t step)
{
    *first = align_up(*first, step);
    return *first > last ? 0 : (last - *first) / step + 1;
}

/* Below the image or above it, an unmapped page away, and in reach of all of it. Zero for none. */
static uint64_t draw_address(const struct placer *placer, struct random *random, uint64_t size,
                             uint64_t step)
{
    const struct placer_segment *last = &placer->segments[placer->segment_count - 1];
    uint64_t start = placer->segments[0].address;
    uint64_t end = last->address + last->size;
    uint64_t below = end - REACH_BYTES > IMAGE_START ? end - REACH_BYTES : IMAGE_START;
    uint64_t above = end + PAGE_BYTES;
    uint64_t limit = start + REACH_BYTES < IMAGE_END ? start + REACH_BYTES : IMAGE_END;

    if (start < IMAGE_START || size > MAX_IMAGE_BYTES) {
        return 0;
    }
    uint64_t places_below = count_places(&below, start - PAGE_BYTES - size, step);
    uint64_t places = places_below + count_places(&above, limit - size, step);
    if (places == 0) {
        return 0;
    }
    uint64_t place = random_below(random, places);
    return place < places_below ? below + place * step : above + (place - places_below) * step;
}

bool placer_code_move(const struct placer *placer, void *room, const uint8_t seed[RANDOM_SEED_SIZE])
{
    struct placer_state *state = placer->state;
    uint32_t *items = state->order + first_body(state);
    uint64_t step = PAGE_BYTES;
    uint32_t count = 0;
    struct random random;

    remember_layout(placer, room);
    for (uint32_t i = 0; i < state->section_count; i++) {
        if (state->units[i].moves) {
            items[count++] = i;
        }
    }
    random_seed(&random, seed);
    uint64_t size = placer_arrange_items(state, &random, items, count, 0, &step);
    uint64_t address = draw_address(placer, &random, size, step);
    if (address == 0) {
        return false;
    }
    state->bodies_offset = (uint32_t)(address - state->bases[REGION_TEXT]);
    state->bodies_size = (uint32_t)size;
    for (uint32_t i = 0; i < count; i++) {
        state->units[items[i]].offset += state->bodies_offset;
    }
    return true;
}

static bool locate_body(const struct placer_state *state, const struct room *room, uint64_t offset,
                        struct code_place *place)
{
    const struct body_row *rows = last_bodies(room);
    uint32_t low = 0;

    for (uint32_t high = body_count(state); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (rows[middle].offset <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == 0) {
        return false;
    }
    *place = (struct code_place){rows[low - 1].section, (uint32_t)offset - rows[low - 1].offset};
    return place->offset < state->units[place->section].size;
}

bool placer_code_locate(const struct placer *placer, const struct room *room, uint64_t address,
                        struct code_place *place)
{
    const struct placer_state *state = placer->state;
    struct stretch head = stretch_of(state, PLACER_ENTRIES);
    uint64_t offset = address - state->bases[REGION_TEXT];

    if (address - room->last.address < room->last.size) {
        return locate_body(state, room, address - room->last.address, place);
    }
    uint32_t next = offset < head.size ? placer_first_item_from(state, &head, offset + 1) : 0;
    if (next <= head.first) {
        return false;
    }
    struct extent extent = extent_of(state, state->order[next - 1]);
    *place = (struct code_place){state->order[next - 1], (uint32_t)offset - extent.offset};
    return place->offset < extent.size;
}

uint64_t placer_code_follow(const struct placer *placer, const void *room, uint64_t address)
{
    const struct placer_state *state = placer->state;
    struct code_place place;

    if (!placer_code_locate(placer, room, address, &place) || (place.section & ENTRY_ITEM) != 0 ||
        !state->units[place.section].moves) {
        return 0;
    }
    return unit_address(state, &state->units[place.section]) + place.offset;
}
