/*
 * A libFuzzer target, for the reader of metadata that comes from a file. A migration itself reads
 * two running builds' metadata unchecked: it runs in the new instance, whose crash is a rollback.
 */
#include "interfaces/metadata.h"

#include <assert.h>
#include <riffle/migrate.h>
#include <stdlib.h>
#include <string.h>

#define MOST_RECORDS 4

static void visit(const struct migrate_member *member, void *size)
{
    assert(strlen(member->tag) < *(size_t *)size && strlen(member->name) < *(size_t *)size);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    migrate_list_members(bytes, size, visit, &size);

    /* Few headers add up by chance, so the same bytes are also tried behind one that does. */
    struct metadata header = {.magic = METADATA_MAGIC,
                              .version = METADATA_VERSION,
                              .type_count = 1 + (size % MOST_RECORDS),
                              .member_count = size / MOST_RECORDS % MOST_RECORDS};
    size_t records = (header.type_count * sizeof(struct metadata_type)) +
                     (header.member_count * sizeof(struct metadata_member));
    if (size > records) {
        size_t whole = sizeof header + size;
        uint8_t *metadata = malloc(whole);
        header.names_size = (uint32_t)(size - records);
        memcpy(metadata, &header, sizeof header);
        memcpy(metadata + sizeof header, bytes, size);
        migrate_list_members(metadata, whole, visit, &whole);
        free(metadata);
    }
    return 0;
}
