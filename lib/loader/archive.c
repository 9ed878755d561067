#include "interfaces/version.h"
#include <riffle/loader.h>
#include <string.h>

#define ADLER_MODULUS 65521
#define ADLER_RUN     0x100000 /* bytes that 64-bit sums can take before they must be reduced */

const char *archive_check(const struct archive_header *archive, uint64_t readable, uint64_t size)
{
    if (readable < sizeof *archive ||
        memcmp(archive->magic, ARCHIVE_MAGIC, sizeof archive->magic) != 0) {
        return "is not a Riffle archive";
    }
    if (archive->interface_version != INTERFACE_VERSION) {
        return "is not built for this release: rebuild it";
    }
    if (archive->entry_count > (readable - sizeof *archive) / sizeof(struct archive_entry)) {
        return "is cut short, or has too many entries";
    }
    for (uint32_t i = 0; i < archive->entry_count; i++) {
        const struct archive_entry *entry = &archive_entries(archive)[i];
        if (entry->name[sizeof entry->name - 1] != '\0' || entry->offset % ARCHIVE_ALIGNMENT != 0 ||
            entry->offset > size || entry->size > size - entry->offset) {
            return "is cut short, or damaged";
        }
    }
    return NULL;
}

const struct archive_entry *archive_find(const struct archive_header *archive, const char *name,
                                         enum archive_kind kind)
{
    for (uint32_t i = 0; i < archive->entry_count; i++) {
        const struct archive_entry *entry = &archive_entries(archive)[i];
        if (entry->kind == kind && strcmp(entry->name, name) == 0) {
            return entry;
        }
    }
    return NULL;
}

bool archive_is_intact(const struct archive_entry *entry, const void *contents)
{
    const uint8_t *bytes = contents;
    uint64_t sum = 1;
    uint64_t sum_of_sums = 0;

    for (size_t done = 0; done < entry->size;) {
        size_t end = entry->size - done > ADLER_RUN ? done + ADLER_RUN : entry->size;
        for (; done < end; done++) {
            sum += bytes[done];
            sum_of_sums += sum;
        }
        sum %= ADLER_MODULUS;
        sum_of_sums %= ADLER_MODULUS;
    }
    return (sum_of_sums << 16 | sum) == entry->checksum;
}
