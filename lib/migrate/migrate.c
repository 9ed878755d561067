/* The steps of a component's migration, in the order that a new instance takes them. */
#include "lib/migrate/claim.h"
#include "lib/migrate/migration.h"
#include "lib/migrate/registry.h"

#include <riffle/heap.h>
#include <stdlib.h>
#include <string.h>

/* The pass sets this, as long as nothing takes its address. */
__attribute__((weak)) const uint64_t riffle_metadata_size = sizeof(struct metadata);

/* This instance's metadata, and then the old one's. The originals are hidden. */
static uint8_t *copies;
static size_t copies_size;

const void *migrate_root(void)
{
    static struct root root;

    root = (struct root){.metadata = &riffle_metadata,
                         .registry = &migrate_registry,
                         .metadata_size = riffle_metadata_size};
    return &root;
}

static void wipe(void *memory, size_t size)
{
    memset(memory, 0, size);
    __asm__ volatile("" : : "r"(memory) : "memory"); /* or it would be a dead store */
}

void *migration_allocate(size_t size)
{
    return malloc(size);
}

void migration_discard(void *memory, size_t size)
{
    if (memory != NULL) {
        wipe(memory, size);
        free(memory);
    }
}

static void show_metadata(const struct migrate_request *request, bool is_shown)
{
    if (request->show_metadata != NULL) {
        request->show_metadata(is_shown);
    }
}

static bool copy_metadata(const struct migrate_request *request, const struct root *root)
{
    const struct layout *old = &migration.from;
    uint64_t old_size = root->metadata_size;

    copies_size = riffle_metadata_size + old_size;
    copies = malloc(copies_size);
    if (copies != NULL) {
        show_metadata(request, true);
        memcpy(copies, &riffle_metadata, riffle_metadata_size);
        memcpy(copies + riffle_metadata_size, layout_read(old, (uintptr_t)root->metadata),
               old_size);
        show_metadata(request, false);
    }
    return copies != NULL;
}

void migration_open(const struct migrate_request *request)
{
    struct layout *old = &migration.from;

    heap_seal(false);
    random_seed(&migration.random, request->seed);
    migration.progress = request->progress;
    migration.lowest_address = USER_START;
    migration.address_end = USER_END + VIEW_OFFSET;
    old->view_offset = request->view_offset;
    const struct root *root = layout_read(old, request->source.root);
    if (copies == NULL && !copy_metadata(request, root)) {
        migration_fail("no memory for the metadata");
        return;
    }
    if (!layout_open(&migration.to, (const void *)copies) ||
        !layout_open(old, (const void *)(copies + riffle_metadata_size))) {
        migration_fail("the metadata is missing, or in another format: " MIGRATE_OTHER_VERSION);
        return;
    }
    migration.to.origin = (uintptr_t)&riffle_metadata;
    old->origin = (uintptr_t)root->metadata;
    migration.old_registry = layout_read(old, (uintptr_t)root->registry);
    for (size_t i = 0; i < request->source.bulk_count && i < BULK_REGIONS; i++) {
        migration.bulk[i] = (struct bulk_pair){.from = request->source.bulk[i].address,
                                               .to = request->bulk_addresses[i],
                                               .size = request->source.bulk[i].size};
        migration.bulk_count = i + 1;
    }
}

enum migrate_result migrate_prepare(const struct migrate_request *request)
{
    static void (*const steps[])(void) = {image_pair, convert_prepare, reallocate_prepare, rehearse,
                                          reallocate_ahead};

    migration_open(request);
    for (size_t i = 0; i < sizeof steps / sizeof steps[0] && migration.reason[0] == '\0'; i++) {
        steps[i]();
    }
    return migration_result();
}

enum migrate_result migrate_run(struct move_statistics *statistics)
{
    heap_seal(true);
    migration.has_run = true;
    migration.statistics = (struct move_statistics){0};
    if (!reallocate_all()) {
        return migration_result() == MIGRATE_DONE ? MIGRATE_RESERVE_MORE : MIGRATE_FAILED;
    }
    convert_objects(&migration.image);
    convert_objects(&migration.heap);
    if (migration.update != NULL) {
        migration.update->conclude();
    }
    *statistics = migration.statistics;
    return migration_result();
}

void migrate_finish(void)
{
    heap_seal(false);
    pairs_release(&migration.image);
    pairs_release(&migration.heap);
    convert_finish();
    migration_discard(copies, copies_size);
    copies = NULL;
    wipe(&migration, sizeof migration);
    claim_renew();
}
