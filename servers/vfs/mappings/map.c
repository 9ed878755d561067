/* The requests behind mmap, munmap and msync. None of them reads the file. */
#include "effort.h"
#include "interfaces/protocols/vm.h"
#include "mapping.h"
#include "outdated.h"
#include "servers/vfs/files/cleanup.h"
#include "servers/vfs/files/file.h"
#include "servers/vfs/files/regular.h"
#include "servers/vfs/names/times.h"
#include "writeback.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

static bool is_valid(const struct vfs_map *range)
{
    return (range->address | range->size | range->offset) % PAGE_BYTES == 0 &&
           range->address <= USER_END && range->size <= USER_END - range->address;
}

static bool may_store(const struct file *file, const struct vfs_map *wanted)
{
    return !(wanted->flags & VFS_MAP_PRIVATE) && file_is_writable(file);
}

static int check_file(const struct file *file, const struct vfs_map *wanted)
{
    if (!file) {
        return -EBADF;
    }
    bool wants_to_store = (wanted->flags & (PROT_WRITE | VFS_MAP_PRIVATE)) == PROT_WRITE;
    if (!file_is_readable(file) || (wants_to_store && !file_is_writable(file)) ||
        (may_store(file, wanted) && file_is_append_only(file))) {
        return -EACCES;
    }
    if (!S_ISREG(file->type) || file->relay) {
        return -ENODEV;
    }
    return wanted->offset > INT64_MAX - wanted->size ? -EOVERFLOW : 0;
}

static int record(struct caller *caller, const struct file *file, const struct vfs_map *wanted)
{
    if (!caller->process->mappings) {
        caller->process->mappings = calloc(1, sizeof *caller->process->mappings);
    }
    struct mapping model = {
        .table = caller->process->mappings,
        .file = mapped_file_of(file->vnode),
        .in_process = {.start = wanted->address, .end = wanted->address + wanted->size},
        .in_file = {.start = wanted->offset, .end = wanted->offset + wanted->size},
        .may_store = may_store(file, wanted),
        .is_ordinary = !access_is_root(&caller->process->credentials),
        .is_executable = wanted->flags & PROT_EXEC,
    };
    if (!model.table || !model.file) {
        return -ENOMEM;
    }
    model.table->process = caller->process->endpoint;
    return mapping_add(&model);
}

static int64_t ask_vm(const struct caller *caller, const struct file *file,
                      const struct vfs_map *wanted)
{
    bool is_private = wanted->flags & VFS_MAP_PRIVATE;
    struct vm_file_range range = {
        .address = wanted->address,
        .size = wanted->size,
        .process = caller->endpoint,
        .access = wanted->flags & ~(uint32_t)VFS_MAP_PRIVATE,
        .is_shared = !is_private,
        .may_write = is_private || file_is_writable(file),
    };
    return ask_vm_map_file(ENDPOINT_VM, range);
}

int64_t serve_vfs_map(struct caller *caller, const struct vfs_map *wanted)
{
    const struct file *file = descriptor_file(caller->process, wanted->descriptor);
    int64_t result = is_valid(wanted) ? check_file(file, wanted) : -EINVAL;
    if (wanted->size == 0) {
        return result;
    }
    if (!result && may_store(file, wanted)) {
        result = regular_allow_changes(caller->process, file->vnode->node);
    }
    if (result) {
        return result;
    }
    times_note_access(file->vnode->node);
    result = mapping_remove(caller, wanted->address, wanted->address + wanted->size);
    /* A record of what vm has refused would put this file's pages into another's mapping. */
    result = result ? result : ask_vm(caller, file, wanted);
    result = result ? result : record(caller, file, wanted);
    outdated_ask(file->vnode->node);
    mapping_tidy();
    return result;
}

int64_t serve_vfs_unmap(struct caller *caller, const struct vfs_map *range)
{
    if (!is_valid(range) || range->size == 0) {
        return -EINVAL;
    }
    int64_t result = mapping_remove(caller, range->address, range->address + range->size);
    mapping_tidy();
    if (!mapping_is_tidy()) {
        cleanup_note();
    }
    return result;
}

int64_t serve_vfs_lock_mapped(struct caller *caller, const struct vfs_map *range)
{
    return is_valid(range) ? mapping_set_locked(caller, range->address,
                                                range->address + range->size, range->flags != 0)
                           : -EINVAL;
}

int64_t serve_vfs_sync_mapped(struct caller *caller, const struct vfs_map *range)
{
    struct wait *wait = &caller->wait;
    if (!is_valid(range)) {
        return -ENOMEM;
    }
    /* An earlier slice may have met a file on the disk. */
    bool is_on_disk = wait->is_held;
    uint64_t end = range->address + range->size;
    wait->progress = wait->is_held ? wait->progress : range->address;
    for (const struct mapping *mapping;
         (mapping = mapping_first(caller->process, wait->progress, end));) {
        uint64_t next = mapping_offset(mapping, wait->progress);
        effort_spend(EFFORT_RECORD);
        if (effort_is_spent() ||
            !writeback_range(caller, mapping->file, &next, mapping_offset(mapping, end))) {
            wait->progress = mapping_address(mapping, next);
            return effort_pause(caller);
        }
        wait->progress = mapping->in_process.end;
        struct node node = mapping->file->vnode->node;
        is_on_disk |= node.mount == MOUNT_ROOT;
        outdated_ask(node);
        if (mount_is_live(node.mount) && (range->flags & MS_SYNC) && !wait->save_error) {
            wait->save_error = node_sync(node);
        }
    }
    if (!is_on_disk || !(range->flags & MS_SYNC)) {
        return wait->save_error;
    }
    int64_t unsynced = mount_call(MOUNT_ROOT, MESSAGE_OF(fs_sync_call()));
    return wait->save_error ? wait->save_error : unsynced;
}
