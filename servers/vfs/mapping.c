/*
 * Which extents each process has mapped, and where. libc reports its munmap here as well as to vm.
 * A process that leaves that out only keeps its extents longer. One that reports it falsely keeps
 * pages that it had a right to, and that are no longer the file's once the extent is gone.
 */
#include "mapping.h"

#include "extent.h"
#include "file.h"
#include "quota.h"
#include "regular.h"
#include "servers/vm/protocol.h"
#include "times.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Lies within one extent, so one mmap may make several. */
struct mapping {
    uint64_t start; /* in the process */
    uint64_t end;
    uint64_t offset; /* in the file */
    uint32_t payer;
    struct extent *extent;
    struct mapping *next;
};

static int add(struct process *process, struct mapping model)
{
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping || !quota_take(QUOTA_MAPPINGS, 1, &model.payer)) {
        free(mapping);
        return -ENOMEM;
    }
    *mapping = model;
    mapping->extent->references++;
    mapping->next = process->mappings;
    process->mappings = mapping;
    return 0;
}

static void end_one(struct mapping **link)
{
    struct mapping *mapping = *link;
    *link = mapping->next;
    extent_release(mapping->extent);
    quota_return(QUOTA_MAPPINGS, 1, mapping->payer);
    free(mapping);
}

void mapping_end_all(struct process *process)
{
    while (process->mappings) {
        end_one(&process->mappings);
    }
}

int mapping_copy_all(struct process *child, const struct process *parent)
{
    child->mappings = NULL;
    for (const struct mapping *mapping = parent->mappings; mapping; mapping = mapping->next) {
        if (add(child, *mapping)) {
            mapping_end_all(child);
            return -ENOMEM;
        }
    }
    return 0;
}

static bool is_valid(const struct vfs_map *range)
{
    return (range->address | range->size | range->offset) % PAGE_BYTES == 0 &&
           range->address <= USER_END && range->size <= USER_END - range->address;
}

/* The part of the mapping that lies in the range, which may be empty or reversed. */
static struct mapping part_within(struct mapping mapping, uint64_t start, uint64_t end)
{
    if (start > mapping.start) {
        mapping.offset += start - mapping.start;
        mapping.start = start;
    }
    mapping.end = end < mapping.end ? end : mapping.end;
    return mapping;
}

static bool is_empty(struct mapping mapping)
{
    return mapping.start >= mapping.end;
}

int64_t request_unmap(const struct request *request)
{
    const struct vfs_map *range = ARGUMENTS(struct vfs_map, request);
    if (!is_valid(range) || range->size == 0) {
        return -EINVAL;
    }
    for (struct mapping **link = &request->caller->mappings; *link;) {
        struct mapping *mapping = *link;
        struct mapping below = part_within(*mapping, 0, range->address);
        struct mapping above = part_within(*mapping, range->address + range->size, USER_END);
        if (is_empty(below) && is_empty(above)) {
            end_one(link);
            continue;
        }
        if (!is_empty(below) && !is_empty(above) && add(request->caller, above)) {
            return -ENOMEM;
        }
        *mapping = is_empty(below) ? above : below;
        link = &mapping->next;
    }
    return 0;
}

/* Maps as much of `wanted` as one extent holds, and takes that off its front. */
static int map_next(struct process *process, const struct file *file, struct vfs_map *wanted)
{
    struct extent *extent = NULL;
    int error = extent_acquire(file->vnode, wanted->offset, wanted->offset + wanted->size,
                               process->endpoint, &extent);
    if (error) {
        return error;
    }
    uint64_t left = extent->end - wanted->offset;
    uint64_t size = left < wanted->size ? left : wanted->size;
    error = add(process, (struct mapping){.start = wanted->address,
                                          .end = wanted->address + size,
                                          .offset = wanted->offset,
                                          .extent = extent});
    if (!error) {
        if (file_is_writable(file)) {
            extent->may_change = true;
            extent->has_ordinary_writer |= !access_is_root(&process->credentials);
            extent->privilege |= access_privilege(&process->credentials);
        }
        struct message message = {.type = VM_STORE_MAP};
        *PAYLOAD_AS(struct vm_stored, &message.payload) = (struct vm_stored){
            .place = extent->place + (wanted->offset - extent->start),
            .size = size,
            .address = wanted->address,
            .process = process->endpoint,
            .access = wanted->flags,
            .may_write = file_is_writable(file),
        };
        error = (int)ipc_call(ENDPOINT_VM, &message);
    }
    extent_release(extent);
    wanted->address += size;
    wanted->offset += size;
    wanted->size -= size;
    return error;
}

static int check_file(const struct file *file, const struct vfs_map *wanted)
{
    if (!file) {
        return -EBADF;
    }
    if (!file_is_readable(file) || ((wanted->flags & PROT_WRITE) && !file_is_writable(file))) {
        return -EACCES;
    }
    if (file_is_writable(file) && file_is_append_only(file)) {
        return -EACCES;
    }
    if (!S_ISREG(file->type)) {
        return -ENODEV;
    }
    return wanted->offset > INT64_MAX - wanted->size ? -EOVERFLOW : 0;
}

int64_t request_map(const struct request *request)
{
    struct vfs_map wanted = *ARGUMENTS(struct vfs_map, request);
    const struct file *file = descriptor_file(request->caller, wanted.descriptor);
    int error = is_valid(&wanted) ? check_file(file, &wanted) : -EINVAL;
    if (!error && file_is_writable(file)) {
        error = regular_allow_changes(request->caller, file->vnode->node);
    }
    if (!error) {
        times_note_access(file->vnode->node);
    }
    while (!error && wanted.size > 0) {
        error = map_next(request->caller, file, &wanted);
    }
    return error;
}

int64_t request_sync_mapped(const struct request *request)
{
    const struct vfs_map *range = ARGUMENTS(struct vfs_map, request);
    if (!is_valid(range)) {
        return -ENOMEM;
    }
    int error = 0;
    bool is_on_disk = false;
    uint64_t compared = 0;
    const struct mapping *mapping = request->caller->mappings;
    for (; mapping; mapping = mapping->next) {
        struct mapping part = part_within(*mapping, range->address, range->address + range->size);
        if (is_empty(part)) {
            continue;
        }
        compared += part.end - part.start;
        if (compared > EXTENT_MOST_BYTES) {
            /* It has the same pages many times over, so going through everything once is less. */
            error = extent_save_every_file();
            is_on_disk = true;
            break;
        }
        struct vnode *vnode = part.extent->vnode;
        int failure = extent_save(vnode, part.offset, part.offset + (part.end - part.start));
        error = error ? error : failure;
        is_on_disk |= vnode->node.mount == MOUNT_ROOT;
    }
    if (!is_on_disk || !(range->flags & MS_SYNC)) {
        return error;
    }
    int64_t unsynced = mount_call(MOUNT_ROOT, &(struct message){.type = FS_SYNC});
    return error ? error : unsynced;
}
