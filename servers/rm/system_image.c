#include "servers/rm/system_image.h"
#include "interfaces/protocols/block.h"
#include <string.h>

#define DIRECTORY_ROOM 0x10000UL
#define FIRST_READ     0x1000UL /* enough for the entries of most images */

static bool read_image(uint64_t offset, void *to, uint64_t size)
{
    struct block_request place = {.offset = offset, .disk = BLOCK_DISK_SYSTEM};

    size = (size + BLOCK_SECTOR_BYTES - 1) / BLOCK_SECTOR_BYTES * BLOCK_SECTOR_BYTES;
    return size == 0 || ask_block_read(ENDPOINT_VIRTIO_BLK, place, buffer_out(to, size)) >= 0;
}

const struct archive_header *system_image_open(const char **error)
{
    union block_info_call call = block_info_call((struct block_request){.disk = BLOCK_DISK_SYSTEM});
    struct archive_header *directory = component_bulk(DIRECTORY_ROOM);
    uint64_t readable = FIRST_READ;

    *error = "can't be read";
    if (directory == NULL || ipc_call(ENDPOINT_VIRTIO_BLK, &call.message) < 0 ||
        !read_image(0, directory, readable)) {
        return NULL;
    }
    uint64_t needed = sizeof *directory + directory->entry_count * sizeof(struct archive_entry);
    if (needed > readable && needed <= DIRECTORY_ROOM && read_image(0, directory, needed)) {
        readable = needed;
    }
    *error = archive_check(directory, readable, call.reply.bytes);
    return *error == NULL ? directory : NULL;
}

bool system_image_fetch(const struct archive_header *archive, const struct archive_entry *entry,
                        void *to)
{
    if (archive != NULL) {
        memcpy(to, archive_contents(archive, entry), entry->size);
    } else if (!read_image(entry->offset, to, entry->size)) {
        return false;
    }
    return archive_is_intact(entry, to);
}
