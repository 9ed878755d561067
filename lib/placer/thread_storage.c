/*
 * Thread-local storage. Its sections are the parts of one block, of which each thread has a copy
 * that ends at its thread pointer. The parts with initial data come first, and are loaded among the
 * constants as the image that the copies are made from. The zeros take no room there.
 */
#include "state.h"

/* Far less than a segment gets, since every thread pays for it. */
#define THREAD_SCATTER_BYTES 256U

/* Places the parts of one type from `end` on, and returns where they end. */
static uint64_t arrange_parts(const struct placer_state *state, struct random *random,
                              uint32_t type, uint64_t end)
{
    bool moves = (state->policy.transformations & PLACER_MOVE_DATA) != 0;
    uint32_t *parts = state->order; /* which has no other use yet */
    uint32_t count = 0;

    for (uint32_t i = 0; i < state->section_count; i++) {
        if (state->units[i].table == TABLE_THREAD_STORAGE && state->sections[i].type == type) {
            parts[count++] = i;
        }
    }
    if (moves) {
        placer_shuffle(random, parts, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        struct unit *part = &state->units[parts[i]];
        if (moves) {
            end += placer_draw_padding(&state->policy, random, part->size,
                                       2 * THREAD_SCATTER_BYTES / count);
        }
        end = align_up(end, part->alignment);
        part->offset = (uint32_t)end;
        end += part->size;
    }
    return end;
}

static uint64_t largest_alignment(const struct placer_state *state)
{
    uint64_t largest = 1;

    for (uint32_t i = 0; i < state->section_count; i++) {
        const struct unit *unit = &state->units[i];
        if (unit->table == TABLE_THREAD_STORAGE && unit->alignment > largest) {
            largest = unit->alignment;
        }
    }
    return largest;
}

bool placer_arrange_thread_storage(struct placer *placer, struct random *random)
{
    struct placer_state *state = placer->state;

    placer->thread_storage = (struct placer_thread_storage){0};
    if (state->part_counts[TABLE_THREAD_STORAGE] == 0) {
        return true;
    }
    uint64_t alignment = largest_alignment(state);
    uint64_t image_size = arrange_parts(state, random, SHT_PROGBITS, 0);
    uint64_t size = align_up(arrange_parts(state, random, SHT_NOBITS, image_size), alignment);
    if (size > MAX_IMAGE_BYTES) {
        return false;
    }
    struct unit *image = table_unit(state, TABLE_THREAD_STORAGE);
    image->region = REGION_CONSTANTS;
    image->size = (uint32_t)image_size;
    state->thread_storage_size = (uint32_t)size;
    placer->thread_storage = (struct placer_thread_storage){
        .image_size = image_size, .size = size, .alignment = alignment};
    return true;
}

uint64_t placer_thread_offset(const struct placer_state *state, const struct elf_symbol *symbol)
{
    return symbol_unit(state, symbol)->offset - table_unit(state, TABLE_THREAD_STORAGE)->offset +
           symbol->value - state->thread_storage_size;
}
