/* Reading archives and manifests, for the boot stub and rm. Freestanding; no input is trusted. */
#ifndef RIFFLE_LOADER_H
#define RIFFLE_LOADER_H

#include <riffle/abi.h>
#include <riffle/archive.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * Checks the header and the entries, of which `readable` bytes are at hand, against the archive's
 * whole `size`. Returns NULL, or what is wrong, to follow the archive's name. The functions below
 * take only an archive that has passed.
 */
const char *archive_check(const struct archive_header *archive, uint64_t readable, uint64_t size);

static inline const struct archive_entry *archive_entries(const struct archive_header *archive)
{
    return (const struct archive_entry *)(archive + 1);
}

/* For an archive that is in memory whole. */
static inline const void *archive_contents(const struct archive_header *archive,
                                           const struct archive_entry *entry)
{
    return (const char *)archive + entry->offset;
}

/* NULL if there is none. */
const struct archive_entry *archive_find(const struct archive_header *archive, const char *name,
                                         enum archive_kind kind);

bool archive_is_intact(const struct archive_entry *entry, const void *contents);

#define MANIFEST_ERROR_SIZE 100

struct manifest {
    struct rights rights;
    bool may_restart;
    char error[MANIFEST_ERROR_SIZE]; /* "line N: ..." */
};

bool manifest_parse(struct manifest *manifest, const char *text, size_t size);

/* The first key by which two manifests give other rights, or NULL. */
const char *manifest_difference(const struct rights *one, const struct rights *other);

/* The fixed slot of one of the system's own components, or zero. */
unsigned manifest_fixed_slot(const char *name);

#endif
