/*
 * Constructors and destructors. The sections of each array are joined into one table, in order of
 * the priority that ends their names, and otherwise in the file's order.
 */
#include "state.h"

#define MAX_PARTS        1024 /* keeps the insertion sort short */
#define DEFAULT_PRIORITY 0xffffU
#define PRIORITY_SHIFT   16 /* a sort key is a priority above a section's index */
#define PRIORITY_DIGITS  5

/* Of the tables whose bounds a file may ask for. */
static const char array_names[TABLE_COUNT][sizeof "preinit_array"] = {
    [TABLE_PREINIT_ARRAY] = "preinit_array",
    [TABLE_INIT_ARRAY] = "init_array",
    [TABLE_FINI_ARRAY] = "fini_array",
    [TABLE_UNWIND_INDEX] = "eh_frame_hdr",
};

/* What follows `prefix` and the table's name in `text`, or null. */
static const char *skip_array_name(const char *text, const char *prefix, enum table table)
{
    text = placer_skip_prefix(text, prefix);
    return text == NULL ? NULL : placer_skip_prefix(text, array_names[table]);
}

static uint32_t priority_of(const char *section_name, enum table table)
{
    const char *suffix = skip_array_name(section_name, ".", table);
    uint32_t priority = 0;

    if (suffix == NULL || *suffix != '.') {
        return DEFAULT_PRIORITY;
    }
    for (int i = 1; i <= PRIORITY_DIGITS && suffix[i] >= '0' && suffix[i] <= '9'; i++) {
        priority = priority * 10 + (uint32_t)(suffix[i] - '0');
    }
    return priority < DEFAULT_PRIORITY ? priority : DEFAULT_PRIORITY;
}

static void insert_sorted(uint32_t *keys, uint32_t count, uint32_t key)
{
    for (; count > 0 && keys[count - 1] > key; count--) {
        keys[count] = keys[count - 1];
    }
    keys[count] = key;
}

static int join_array(struct placer *placer, enum table table)
{
    const struct placer_state *state = placer->state;
    uint32_t count = 0;

    for (uint32_t i = 0; count < state->part_counts[table]; i++) {
        if (state->units[i].table != table) {
            continue;
        }
        if (count == MAX_PARTS || state->units[i].size % sizeof(uint64_t) != 0) {
            return placer_refuse(placer, "an array of constructors or destructors is malformed");
        }
        uint32_t priority = priority_of(state->section_names + state->sections[i].name, table);
        insert_sorted(state->order, count++, priority << PRIORITY_SHIFT | i);
    }

    struct unit *array = table_unit(state, table);
    for (uint32_t i = 0; i < count; i++) {
        struct unit *part = &state->units[(uint16_t)state->order[i]];
        part->offset = array->size;
        array->size += part->size;
    }
    return 0;
}

int placer_join_arrays(struct placer *placer)
{
    int error = 0;

    for (enum table table = 0; table < ARRAY_COUNT && error == 0; table++) {
        error = join_array(placer, table);
    }
    return error;
}

bool placer_array_bound(const struct placer_state *state, const struct elf_symbol *symbol,
                        uint64_t *address)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const char *suffix = skip_array_name(state->symbol_names + symbol->name, "__", table);
        const struct unit *array = table_unit(state, table);
        if (suffix == NULL || array_names[table][0] == '\0' || array->region == REGION_NONE) {
            continue;
        }
        bool is_end = __builtin_strcmp(suffix, "_end") == 0;
        *address = unit_address(state, array) + (is_end ? array->size : 0);
        return is_end || __builtin_strcmp(suffix, "_start") == 0;
    }
    return false;
}
