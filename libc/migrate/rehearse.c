/*
 * Under emulation, code costs hundreds of times more the first time that it runs, and a page costs
 * a fault. So before the freeze we go through the motions, on memory that can't vanish: the old
 * instance's variables, and made-up heap objects. The results mean nothing, and are overwritten.
 */
#include "libc/migrate/migration.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLE_BYTES 1024

/* Stands for an old heap object, of each type in turn, that is full of pointers into itself. */
static void rehearse_type(unsigned type, uint64_t *sample)
{
    size_t words = SAMPLE_BYTES / sizeof *sample;
    struct pair *pair = migration.heap.items;

    *pair = (struct pair){
        .from = (uintptr_t)sample - migration.from.view_offset,
        .to = (uintptr_t)(sample + words),
        .from_size = migration.from.types[type].size,
        .to_size = migration.to.types[type].size,
        .type = (uint16_t)type,
        .is_copied = true,
    };
    for (size_t i = 0; i * sizeof *sample < pair->from_size; i++) {
        sample[i] = pair->from + i % 2 * i * sizeof *sample;
    }
    migration.heap.count = 1;
    convert_objects(&migration.heap);
}

static void rehearse_types(void)
{
    uint64_t *sample = malloc((size_t)2 * SAMPLE_BYTES);

    for (unsigned i = 0; sample != NULL && i < migration.to.header->type_count; i++) {
        const struct metadata_type *type = &migration.to.types[i];

        if (type->kind <= TYPE_STRUCT && type->size <= SAMPLE_BYTES &&
            migration.from.types[i].size <= SAMPLE_BYTES) {
            rehearse_type(i, sample);
        }
    }
    migration.heap.count = 0;
    migration_discard(sample, (size_t)2 * SAMPLE_BYTES);
}

void rehearse(void)
{
    rehearse_types();
    convert_objects(&migration.image);
    migrate_free(migrate_malloc(1, TYPE_INDEX_BYTE));
    migration.reason[0] = '\0';
}
