/*
 * The format of the release's image, which holds the system's programs, headers and libraries: a
 * header, an entry for each file, link and directory, and then the contents. Entry 0 is the root.
 * A directory's entries are adjacent, come after its own, and are sorted by their names' bytes.
 * tools/python/riffle/images/release.py writes it. Numbers are little-endian.
 */
#ifndef INTERFACES_RELEASE_H
#define INTERFACES_RELEASE_H

#include <stdint.h>

#define RELEASE_MAGIC   "RIFFLERL"
#define RELEASE_VERSION 1

/*
 * The time of every file of a release, in seconds since 1970. It never changes: it is also how a
 * disk's copy of such a file is known to be unedited.
 */
#define RELEASE_TIME 1700000000

struct release_header {
    char magic[8];
    uint32_t version;
    uint32_t entry_count;
};

struct release_entry {
    uint64_t start; /* where its contents are; of a directory, the number of its first entry */
    uint32_t size;  /* in bytes; of a directory, in entries */
    uint32_t parent;
    uint16_t mode;
    uint16_t name_length;
    char name[108];
};
_Static_assert(sizeof(struct release_entry) == 128, "the host writes this");

#endif
