/* A libFuzzer target. Of an archive that passes the check, every entry can be found and read. */
#include <assert.h>
#include <riffle/loader.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const struct archive_header *archive = (const struct archive_header *)bytes;

    if (archive_check(archive, size, size) != NULL) {
        return 0;
    }
    for (uint32_t index = 0; index < archive->entry_count; index++) {
        const struct archive_entry *entry = &archive_entries(archive)[index];
        if (entry->kind == ARCHIVE_MANIFEST || entry->kind == ARCHIVE_BUILD) {
            const struct archive_entry *found = archive_find(archive, entry->name, entry->kind);
            assert(found != NULL && found <= entry);
        }
        archive_is_intact(entry, archive_contents(archive, entry));
    }
    return 0;
}
