/*
 * Under emulation, code costs hundreds of times more the first time that it runs, and a page costs
 * a fault. So before the freeze we go through the motions, on memory that can't vanish: the old
 * instance's variables, and a made-up old heap. The results mean nothing, and are overwritten.
 */
#include "lib/migrate/migration.h"
#include "lib/migrate/registry.h"

#include <stdlib.h>

#define SAMPLE_WORDS   256
#define SAMPLE_OBJECTS 2

struct sample {
    struct registry registry;
    uint64_t old[SAMPLE_WORDS];
    uint64_t new[SAMPLE_WORDS];
};

static void rehearse_reallocation(struct sample *sample)
{
    struct allocation_table *table = (void *)sample->old;
    const struct registry *real = migration.old_registry;

    sample->registry.table = table;
    table->capacity = SAMPLE_OBJECTS;
    for (size_t i = 0; i < SAMPLE_OBJECTS; i++) {
        table->slots[i] = (struct allocation){.address = (uintptr_t)&sample->new[i], .size = 1};
    }
    migration.old_registry = &sample->registry;
    if (reallocate_all()) {
        for (size_t i = 0; i < SAMPLE_OBJECTS; i++) {
            migrate_free(layout_read(&migration.to, migration.heap.items[i].to));
        }
    }
    migration.twin_count = 0;
    migration.old_registry = real;
}

/* The old object is full of pointers to its own start and middle. */
static void rehearse_type(unsigned type, struct sample *sample)
{
    struct pair *pair = migration.heap.items;

    *pair = (struct pair){
        .from = (uintptr_t)sample->old,
        .to = (uintptr_t)sample->new,
        .from_size = migration.from.types[type].size,
        .to_size = migration.to.types[type].size,
        .type = (uint16_t)type,
        .is_copied = true,
    };
    if (pair->from_size > sizeof sample->old || pair->to_size > sizeof sample->new) {
        return;
    }
    for (size_t i = 0; i * sizeof sample->old[0] < pair->from_size; i++) {
        sample->old[i] = (uintptr_t)&sample->old[i % 2 * i];
    }
    migration.heap.count = 1;
    convert_objects(&migration.heap);
}

void rehearse(void)
{
    struct sample *sample = malloc(sizeof *sample);
    uint64_t view_offset = migration.from.view_offset;

    if (sample != NULL) {
        migration.from.view_offset = 0;
        rehearse_reallocation(sample);
        for (unsigned i = 0; i < migration.to.header->type_count; i++) {
            if (migration.to.types[i].kind == TYPE_STRUCT) {
                rehearse_type(i, sample);
            }
        }
        migration.from.view_offset = view_offset;
        migration_discard(sample, sizeof *sample);
    }
    migration.heap.count = 0;
    convert_objects(&migration.image);
    migration.reason[0] = '\0';
}
