/*
 * Reads a time zone's file, in the format of RFC 9636, for musl. That trusts every count and index
 * in it, so they are checked here. A file stays in memory for good, because `tm_zone` points into
 * it; one that is read again is shared.
 */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_FILE   (1 << 20)
#define OLDEST_VERSION '2' /* the first with 64-bit times, and a rule at the end */
#define TYPE_BYTES     6   /* an offset, whether it is summer time, and where its name is */

struct __attribute__((packed)) header {
    char magic[4];
    char version;
    char unused[15];
    uint32_t universal_marks, standard_marks, leap_seconds, transitions, types, name_bytes;
};

struct zone {
    struct zone *next;
    size_t size;
    unsigned char bytes[];
};

/* musl holds its lock. */
static struct zone *zones;

/* Returns the size of the header at `offset` with its data, or zero if the file lacks that much. */
static size_t block_size(const struct zone *zone, size_t offset, size_t time_size)
{
    const struct header *header = (const struct header *)&zone->bytes[offset];
    if (zone->size - offset < sizeof *header || memcmp(header->magic, "TZif", 4) != 0 ||
        header->version < OLDEST_VERSION) {
        return 0;
    }
    size_t size = sizeof *header + be32toh(header->universal_marks) +
                  be32toh(header->standard_marks) + be32toh(header->name_bytes) +
                  (be32toh(header->leap_seconds) * (time_size + sizeof(int32_t))) +
                  (be32toh(header->transitions) * (time_size + 1)) +
                  ((size_t)be32toh(header->types) * TYPE_BYTES);
    return size <= zone->size - offset ? size : 0;
}

static bool has_sound_tables(const struct header *header)
{
    size_t transition_count = be32toh(header->transitions);
    size_t type_count = be32toh(header->types);
    size_t name_bytes = be32toh(header->name_bytes);
    const unsigned char *transition_types =
        (const unsigned char *)(header + 1) + (transition_count * sizeof(int64_t));
    const unsigned char *types = transition_types + transition_count;
    const unsigned char *names = types + (type_count * TYPE_BYTES);
    bool is_sound = type_count > 0 && name_bytes > 0 && names[name_bytes - 1] == '\0';
    for (size_t index = 0; index < transition_count; index++) {
        is_sound &= transition_types[index] < type_count;
    }
    for (size_t index = 1; index <= type_count; index++) {
        is_sound &= types[(index * TYPE_BYTES) - 1] < name_bytes;
    }
    return is_sound;
}

static bool is_sound(const struct zone *zone)
{
    size_t old_size = block_size(zone, 0, sizeof(int32_t));
    size_t new_size = old_size > 0 ? block_size(zone, old_size, sizeof(int64_t)) : 0;
    size_t rule = old_size + new_size;
    return new_size > 0 && rule + 2 <= zone->size && zone->bytes[rule] == '\n' &&
           zone->bytes[zone->size - 1] == '\n' &&
           has_sound_tables((const struct header *)&zone->bytes[old_size]);
}

static struct zone *read_zone(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) < 0 || !S_ISREG(status.st_mode) ||
        status.st_size > LARGEST_FILE) {
        return NULL;
    }
    /* With a null after it, which stops the parser of a rule that is cut short. */
    struct zone *zone = calloc(1, sizeof *zone + (size_t)status.st_size + 1);
    if (zone == NULL) {
        return NULL;
    }
    zone->size = (size_t)status.st_size;
    if (read(descriptor, zone->bytes, zone->size) != status.st_size || !is_sound(zone)) {
        free(zone);
        return NULL;
    }
    return zone;
}

static const struct zone *keep(struct zone *fresh)
{
    for (const struct zone *zone = zones; zone != NULL; zone = zone->next) {
        if (zone->size == fresh->size && memcmp(zone->bytes, fresh->bytes, zone->size) == 0) {
            free(fresh);
            return zone;
        }
    }
    fresh->next = zones;
    zones = fresh;
    return fresh;
}

const unsigned char *__load_zone_file(const char *path, size_t *size)
{
    int saved = errno;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct zone *zone = NULL;
    if (descriptor >= 0) {
        zone = read_zone(descriptor);
        close(descriptor);
    }
    errno = saved;
    if (zone == NULL) {
        return NULL;
    }
    *size = zone->size;
    return keep(zone)->bytes;
}
