/*
 * Locking memory. Nothing is ever swapped out, so that means giving each page its frame now, and
 * having vfs keep the pages of files. vm counts what is locked against the limit.
 */
#include "interfaces/protocols/vfs.h"
#include "interfaces/protocols/vm.h"
#include "libc/posix/mapping_lock.h"
#include "libc/posix/probe.h"
#include "libc/posix/program.h"
#include <sys/mman.h>

static int64_t set_locked(struct vm_range range, bool is_locked)
{
    range.access = is_locked ? PAGE_READ : 0;
    int64_t result = ask_vm_lock(ENDPOINT_VM, range);

    if (result == 0 && __has_mapped_a_file) {
        struct vfs_map files = {.address = range.address, .size = range.size, .flags = is_locked};
        result = ask_vfs_lock_mapped(ENDPOINT_VFS, files) == 0 ? 0 : -EAGAIN;
    }
    /* A page that allows no access stays as it is. The heap's have their frames already. */
    for (uint64_t page = range.address;
         result == 0 && is_locked && page < range.address + range.size && page < HEAP_START;
         page += PAGE_BYTES) {
        __probe_read(page, page);
    }
    return result;
}

static int set_range_locked(const void *memory, size_t size, bool is_locked)
{
    HOLD_LOCK(&__mapping_lock);
    uint64_t start = (uintptr_t)memory & ~(PAGE_BYTES - 1);

    if (size > USER_END || (uintptr_t)memory > USER_END) {
        return __pm_result(-ENOMEM);
    }
    uint64_t end =
        size == 0 ? start : ((uintptr_t)memory + size + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
    return __pm_result(
        set_locked((struct vm_range){.address = start, .size = end - start}, is_locked));
}

int mlock(const void *memory, size_t size)
{
    return set_range_locked(memory, size, true);
}

int munlock(const void *memory, size_t size)
{
    return set_range_locked(memory, size, false);
}

static int64_t set_all_locked(bool is_locked)
{
    int64_t result = 0;

    for (uint64_t next = 0; result == 0;) {
        union vm_find_call call = vm_find_call((struct vm_range){
            .address = next, .size = HEAP_START - next, .flags = is_locked ? 0 : VM_FIND_LOCKED});
        if (ipc_call(ENDPOINT_VM, &call.message) != 0) {
            break;
        }
        next = call.reply.address + call.reply.size;
        result = set_locked(call.reply, is_locked);
    }
    return result;
}

int mlockall(int flags)
{
    HOLD_LOCK(&__mapping_lock);

    if (flags == 0 || (flags & ~(MCL_CURRENT | MCL_FUTURE))) {
        return __pm_result(-EINVAL);
    }
    /* Locking nothing tells whether the caller may lock at all. */
    int64_t result =
        flags & MCL_CURRENT ? set_all_locked(true) : set_locked((struct vm_range){.size = 0}, true);
    if (result == 0) {
        __locks_new_mappings = flags & MCL_FUTURE;
    }
    return __pm_result(result);
}

int munlockall(void)
{
    HOLD_LOCK(&__mapping_lock);

    __locks_new_mappings = false;
    return __pm_result(set_all_locked(false));
}
