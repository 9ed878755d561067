/*
 * Chooses every address. The units of each region are permuted and padded; then the regions are
 * permuted too, parted by unmapped pages, and put at a random page of the window. The result
 * depends on nothing but the file and the request.
 */
#include "state.h"

#include <riffle/error.h>
#include <riffle/layout.h>

/*
 * Extra padding, shared out over each region whatever the policy. Without it the distance between
 * two of a small component's few variables could take only a few dozen values.
 */
#define SCATTER_BYTES 8192U

/* Bounded globals start lines, so a region of them must be this long to have as many distances. */
#define LEAST_BOUNDED_BYTES (768 * LINE_BYTES)

/* Relative padding stops growing here: more would cost memory and add little entropy. */
#define MAX_PADDED_SIZE 16384U

#define MAX_GAP_PAGES 256U
#define PERCENT       100U

void placer_shuffle(struct random *random, uint32_t *items, uint32_t count)
{
    for (; count > 1; count--) {
        uint32_t chosen = draw(random, count);
        uint32_t item = items[chosen];
        items[chosen] = items[count - 1];
        items[count - 1] = item;
    }
}

uint32_t placer_draw_padding(const struct placer_policy *policy, struct random *random,
                             uint32_t size, uint32_t scatter)
{
    uint32_t least = policy->minimum;
    uint32_t most = policy->maximum;

    if (policy->padding == PLACER_PADDING_RELATIVE) {
        size = size < MAX_PADDED_SIZE ? size : MAX_PADDED_SIZE;
        least = size * least / PERCENT;
        most = size * most / PERCENT;
    }
    return least + draw(random, most - least + scatter + 1);
}

static bool is_item(const struct unit *unit)
{
    return unit->region != REGION_NONE && unit->table == TABLE_NONE;
}

static bool is_in_head(const struct placer_state *state, const struct unit *unit)
{
    return state->movable_section != 0 &&
           (unit->region == REGION_TEXT ? !unit->moves : unit->is_code_table);
}

/* Sorts the items by region, each with its head first. Otherwise they keep the file's order. */
static void list_items(struct placer_state *state)
{
    const struct unit *units = state->units;
    uint32_t unit_count = state->section_count + TABLE_COUNT;
    bool entries_lead = state->movable_section != 0;
    uint32_t counts[REGION_COUNT] = {0};
    uint32_t *next_in_head[REGION_COUNT];
    uint32_t *next[REGION_COUNT];

    for (uint32_t i = 0; i < unit_count; i++) {
        if (is_item(&units[i])) {
            counts[units[i].region] += 1 + units[i].has_entry;
            state->head_counts[units[i].region] +=
                is_in_head(state, &units[i]) + (entries_lead && units[i].has_entry);
        }
    }
    for (enum region region = 0; region < REGION_COUNT; region++) {
        next_in_head[region] = state->order + state->first_items[region];
        next[region] = next_in_head[region] + state->head_counts[region];
        state->first_items[region + 1] = state->first_items[region] + counts[region];
    }
    for (uint32_t i = 0; i < unit_count; i++) {
        if (!is_item(&units[i])) {
            continue;
        }
        if (units[i].has_entry) {
            *(entries_lead ? next_in_head : next)[units[i].region]++ = i | ENTRY_ITEM;
        }
        *(is_in_head(state, &units[i]) ? next_in_head : next)[units[i].region]++ = i;
    }
}

static uint32_t scatter_of(const struct placer_state *state, const uint32_t *items, uint32_t count)
{
    uint64_t filled = SCATTER_BYTES;
    bool has_lines = false;

    for (uint32_t i = 0; i < count; i++) {
        const struct unit *unit = &state->units[items[i] & ~ENTRY_ITEM];
        filled += unit->size;
        has_lines |= unit->alignment >= LINE_BYTES && unit->region != REGION_TEXT;
    }
    return SCATTER_BYTES +
           (has_lines && filled < LEAST_BOUNDED_BYTES ? LEAST_BOUNDED_BYTES - filled : 0);
}

uint64_t placer_arrange_items(const struct placer_state *state, struct random *random,
                              uint32_t *items, uint32_t count, uint64_t start, uint64_t *alignment)
{
    uint64_t end = start;

    if (count == 0) {
        return start;
    }
    bool is_text = state->units[items[0] & ~ENTRY_ITEM].region == REGION_TEXT;
    bool moves =
        (state->policy.transformations & (is_text ? PLACER_MOVE_CODE : PLACER_MOVE_DATA)) != 0;
    if (moves) {
        placer_shuffle(random, items, count);
    }
    uint32_t scatter = 2 * scatter_of(state, items, count) / count;
    for (uint32_t i = 0; i < count; i++) {
        struct unit *unit = &state->units[items[i] & ~ENTRY_ITEM];
        bool is_entry = (items[i] & ENTRY_ITEM) != 0;
        uint32_t size = is_entry ? ENTRY_BYTES : unit->size;
        if (moves) {
            end += placer_draw_padding(&state->policy, random, size, scatter);
        }
        if (!is_entry || unit->has_aligned_entry) {
            end = align_up(end, unit->alignment);
        }
        *(is_entry ? &unit->entry_offset : &unit->offset) = (uint32_t)end;
        *alignment = unit->alignment > *alignment ? unit->alignment : *alignment;
        end = unit->has_own_pages ? align_up(end + size, PAGE_BYTES) : end + size;
    }
    /* One byte more, so that code which runs off the last function meets a trap too. */
    return align_up(end + 1, PAGE_BYTES);
}

/* Gives each unit its offset, and returns the region's size. */
static uint64_t arrange_region(struct placer_state *state, struct random *random,
                               enum region region, uint64_t *alignment)
{
    uint32_t *items = state->order + state->first_items[region];
    uint32_t count = state->first_items[region + 1] - state->first_items[region];
    uint32_t in_head = state->head_counts[region];
    uint64_t head_size = placer_arrange_items(state, random, items, in_head, 0, alignment);
    uint64_t size =
        placer_arrange_items(state, random, items + in_head, count - in_head, head_size, alignment);

    state->head_sizes[region] = (uint32_t)head_size;
    if (region == REGION_TEXT) {
        state->bodies_offset = (uint32_t)head_size;
        state->bodies_size = (uint32_t)(size - head_size);
    }
    return size;
}

static void move_parts(const struct placer_state *state, enum table table)
{
    for (uint32_t i = 0, left = state->part_counts[table]; left > 0; i++) {
        if (state->units[i].table == table) {
            state->units[i].offset += table_unit(state, table)->offset;
            left--;
        }
    }
}

static uint32_t access_of(enum region region)
{
    if (region == REGION_TEXT) {
        return PLACER_READ | PLACER_EXECUTE;
    }
    return region == REGION_CONSTANTS ? PLACER_READ : PLACER_READ | PLACER_WRITE;
}

/*
 * Lays the segments out from address 0, each after a gap. Returns where the last one ends, and
 * raises `alignment` to what their base must have.
 */
static uint64_t arrange_segments(struct placer *placer, struct random *random, uint64_t *alignment)
{
    uint32_t regions[REGION_COUNT];
    uint64_t end = 0;

    for (uint32_t i = 0; i < REGION_COUNT; i++) {
        regions[i] = i;
    }
    placer_shuffle(random, regions, REGION_COUNT);
    list_items(placer->state);
    for (uint32_t i = 0; i < REGION_COUNT; i++) {
        uint64_t size = arrange_region(placer->state, random, regions[i], alignment);
        if (size == 0) {
            continue;
        }
        end = align_up(end + (1 + draw(random, MAX_GAP_PAGES)) * PAGE_BYTES, *alignment);
        placer->state->segment_regions[placer->segment_count] = (uint8_t)regions[i];
        placer->segments[placer->segment_count++] = (struct placer_segment){
            .address = end,
            .size = size,
            .access = access_of(regions[i]),
            .is_zero = regions[i] == REGION_LARGE_ZEROS,
        };
        end += size;
    }
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        move_parts(placer->state, table);
    }
    return end;
}

static int choose_layout(struct placer *placer, const struct placer_request *request)
{
    struct random random;

    random_seed(&random, request->seed);
    if (!placer_draw_structs(placer->state, &random, request->seed) ||
        !placer_draw_numbers(placer->state, &random)) {
        return placer_refuse(placer, "the late-bound numbers leave no room for what was drawn");
    }
    if (!placer_arrange_thread_storage(placer, &random)) {
        return placer_refuse(placer, "the thread-local storage is larger than 1 GiB");
    }
    uint64_t step = PAGE_BYTES; /* between the bases that there are to choose from */
    uint64_t size = arrange_segments(placer, &random, &step);
    uint64_t steps = align_up(size, step) / step;
    uint64_t first = request->window_start / step + (request->window_start % step != 0);
    uint64_t limit = request->window_end / step;
    if (size > MAX_IMAGE_BYTES || first + steps > limit) {
        placer->error = "the image is larger than 1 GiB, or than its window";
        return -ENOMEM;
    }

    uint64_t base = (first + random_below(&random, limit - first - steps + 1)) * step;
    for (unsigned i = 0; i < placer->segment_count; i++) {
        placer->segments[i].address += base;
        placer->state->bases[placer->state->segment_regions[i]] = placer->segments[i].address;
    }
    if (placer->thread_storage.image_size != 0) {
        placer->thread_storage.image =
            unit_address(placer->state, table_unit(placer->state, TABLE_THREAD_STORAGE));
    }
    return 0;
}

static int find_entry(struct placer *placer)
{
    struct placer_symbol start;

    if (!placer_find_symbol(placer, "_start", &start) || start.kind != PLACER_FUNCTION) {
        return placer_refuse(placer, "the file has no function named _start");
    }
    placer->entry = start.body;
    return 0;
}

/* Does nothing. `riffle debug` keeps a breakpoint here, and repeats the plan from the arguments. */
static __attribute__((noinline, used)) void
debugger_layout_planned(const void *file, size_t size, const struct placer_request *request)
{
    __asm__ volatile("" : : "D"(file), "S"(size), "d"(request) : "memory");
}

int placer_plan(struct placer *placer, const struct placer_request *request, void *scratch)
{
    placer->segment_count = 0;

    int error = placer_read_sections(placer, scratch);
    if (error == 0) {
        error = placer_read_policy(placer, request->policy);
    }
    if (error == 0) {
        error = placer_join_arrays(placer);
    }
    if (error == 0) {
        error = placer_check_symbols(placer);
    }
    if (error == 0) {
        error = placer_check_numbers(placer);
    }
    if (error == 0) {
        error = placer_check_relocations(placer);
    }
    if (error == 0) {
        error = placer_count_unwind_rows(placer);
    }
    if (error == 0) {
        placer_choose_moving(placer);
        error = choose_layout(placer, request);
    }
    if (error == 0) {
        debugger_layout_planned(placer->file, placer->file_size, request);
    }
    return error == 0 ? find_entry(placer) : error;
}
