#include "servers/rm/pool.h"
#include "interfaces/protocols/block.h"
#include <riffle/placer.h>
#include <string.h>

#define DIRECTORY_ROOM 0x10000UL
#define FIRST_READ     0x1000UL /* enough for the entries of most images */

static struct archive_header *directory;
static uint64_t image_size;

void pool_init(void)
{
    directory = component_bulk(DIRECTORY_ROOM);
    if (directory == NULL) {
        component_abort("no bulk memory for the pool");
    }
}

static bool read_image(uint64_t offset, void *to, uint64_t size)
{
    struct block_request place = {.offset = offset, .disk = BLOCK_DISK_SYSTEM};

    size = (size + BLOCK_SECTOR_BYTES - 1) / BLOCK_SECTOR_BYTES * BLOCK_SECTOR_BYTES;
    return size == 0 || ask_block_read(ENDPOINT_VIRTIO_BLK, place, buffer_out(to, size)) >= 0;
}

const struct archive_header *pool_read_system_image(const char **error)
{
    union block_info_call call = block_info_call((struct block_request){.disk = BLOCK_DISK_SYSTEM});
    uint64_t readable = FIRST_READ;

    *error = "can't be read";
    if (image_size == 0 && ipc_call(ENDPOINT_VIRTIO_BLK, &call.message) >= 0) {
        image_size = call.reply.bytes;
    }
    if (image_size == 0 || !read_image(0, directory, readable)) {
        return NULL;
    }
    uint64_t needed = sizeof *directory + directory->entry_count * sizeof(struct archive_entry);
    if (needed > readable && needed <= DIRECTORY_ROOM && read_image(0, directory, needed)) {
        readable = needed;
    }
    *error = archive_check(directory, readable, image_size);
    return *error == NULL ? directory : NULL;
}

bool pool_fetch(const struct archive_header *archive, const struct archive_entry *entry, void *to)
{
    if (archive != NULL) {
        memcpy(to, archive_contents(archive, entry), entry->size);
    } else if (!read_image(entry->offset, to, entry->size)) {
        return false;
    }
    return archive_is_intact(entry, to);
}

/* Where in its store a service's next build goes. */
static uint8_t *spare_room(const struct service *service)
{
    return service->store + (service->instance.file == service->store ? RM_BUILD_BYTES : 0);
}

unsigned pool_random(unsigned limit)
{
    uint64_t number = 0;

    kernel_random(&number, sizeof number);
    return (unsigned)(number % limit);
}

void pool_refuse(struct service *service, uint32_t build, const char *problem)
{
    component_log("refused build %u of %s: %s", build, service->status.name, problem);
    service->refused_builds[service->refused_count++ % REFUSED_BUILDS] = build;
}

static bool was_refused(const struct service *service, uint32_t build)
{
    for (unsigned i = 0; i < service->refused_count && i < REFUSED_BUILDS; i++) {
        if (service->refused_builds[i] == build) {
            return true;
        }
    }
    return false;
}

static bool take(struct service *service, const struct archive_header *archive,
                 const struct archive_entry *entry, struct instance *next)
{
    const char *problem = NULL;
    struct placer placer;

    *next = (struct instance){.file_size = entry->size, .build = entry->build};
    next->file = service->is_installed ? archive_contents(archive, entry) : spare_room(service);
    if (entry->size > RM_BUILD_BYTES) {
        problem = "it is too large";
    } else if (service->is_installed ? !archive_is_intact(entry, next->file)
                                     : !pool_fetch(NULL, entry, spare_room(service))) {
        problem = "it is damaged, or can't be read";
    } else if (placer_open(&placer, next->file, next->file_size) != 0) {
        problem = placer.error;
    }
    if (problem != NULL) {
        component_log("refused build %u of %s: %s", entry->build, entry->name, problem);
    }
    return problem == NULL;
}

/* Where the search starts: at the newest build if no move has seen it yet, else at any other. */
static unsigned first_choice(struct service *service, const struct archive_header *archive,
                             unsigned count)
{
    unsigned running = 0;
    unsigned newest = count;

    for (unsigned i = 0; i < count; i++) {
        uint32_t build = archive_find(archive, service->status.name, ARCHIVE_BUILD, i)->build;
        if (build == service->instance.build) {
            running = i;
        }
        if (build > service->newest_build) {
            service->newest_build = build;
            newest = i;
        }
    }
    if (newest < count) {
        return newest;
    }
    return count > 1 ? (running + 1 + pool_random(count - 1)) % count : 0;
}

const char *pool_choose(struct service *service, struct instance *next)
{
    const struct archive_header *archive = (const struct archive_header *)service->store;
    const struct archive_entry *running = NULL;
    const char *error;

    if (!service->is_installed) {
        archive = pool_read_system_image(&error);
        if (archive == NULL) {
            component_log("the system image %s", error);
            return "the system image can't be used";
        }
    }
    unsigned count = archive_count(archive, service->status.name, ARCHIVE_BUILD);
    unsigned first = first_choice(service, archive, count);
    for (unsigned i = 0; i < count; i++) {
        const struct archive_entry *entry =
            archive_find(archive, service->status.name, ARCHIVE_BUILD, (first + i) % count);
        if (entry->build == service->instance.build) {
            running = entry;
        } else if (!was_refused(service, entry->build) && take(service, archive, entry, next)) {
            return NULL;
        }
    }
    return running != NULL && take(service, archive, running, next)
               ? NULL
               : "the pool has no usable build";
}
