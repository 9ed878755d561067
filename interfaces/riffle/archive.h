/*
 * The format of the core archive and of the system image: a header, its entries, then their
 * contents, each at a multiple of ARCHIVE_ALIGNMENT. Numbers are little-endian. rm starts the
 * components in the order of their manifests, the core archive's first.
 */
#ifndef RIFFLE_ARCHIVE_H
#define RIFFLE_ARCHIVE_H

#include <stdint.h>

#define ARCHIVE_MAGIC     "RIFFLEAR"
#define ARCHIVE_ALIGNMENT 512

struct archive_header {
    char magic[8];
    uint32_t interface_version;
    uint32_t entry_count;
};

enum archive_kind {
    ARCHIVE_MANIFEST = 1, /* text */
    ARCHIVE_BUILD = 2,    /* a relocatable ELF file, without debugging sections */
};

struct archive_entry {
    char name[24]; /* a component's, or "kernel"; padded with at least one NUL */
    uint32_t kind;
    uint32_t reserved;
    uint64_t offset;
    uint32_t size;
    uint32_t checksum; /* Adler-32 of the contents */
};
_Static_assert(sizeof(struct archive_entry) == 48, "the host writes this");

#endif
