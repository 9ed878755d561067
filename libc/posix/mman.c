/*
 * Memory mappings. vm knows nothing of files: it sets addresses aside, vfs puts the file there, and
 * vfs is told when they are given up.
 */
#include "interfaces/protocols/vfs.h"
#include "interfaces/protocols/vm.h"

#include <errno.h>
#include <fcntl.h>
#include <riffle/ipc.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define ZERO_DEVICE   0x105 /* major 1, minor 5 */
#define SHARING_FLAGS (MAP_SHARED | MAP_PRIVATE)
#define KNOWN_FLAGS   (SHARING_FLAGS | MAP_FIXED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_POPULATE)

_Static_assert(PROT_READ == PAGE_READ && PROT_WRITE == PAGE_WRITE && PROT_EXEC == PAGE_EXECUTE,
               "protections are passed on as they are");

static bool has_mapped_a_file;

static size_t whole_pages(size_t size)
{
    return (size + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
}

static int64_t call_vfs(enum vfs_request type, const void *address, size_t size,
                        struct vfs_map details)
{
    if (!has_mapped_a_file) {
        return 0;
    }
    struct message message = {.type = type};
    details.address = (uintptr_t)address;
    details.size = whole_pages(size);
    *PAYLOAD_AS(struct vfs_map, &message.payload) = details;
    return ipc_call(ENDPOINT_VFS, &message);
}

static int64_t call_vm(enum vm_request type, void *address, size_t size, int access, uint32_t flags)
{
    if (size > USER_END) {
        return type == VM_UNMAP ? -EINVAL : -ENOMEM;
    }
    struct message message = {.type = type};
    *PAYLOAD_AS(struct vm_range, &message.payload) = (struct vm_range){
        .address = (uintptr_t)address,
        .size = whole_pages(size),
        .access = (uint32_t)access,
        .flags = flags,
    };
    int64_t result = ipc_call(ENDPOINT_VM, &message);
    if (result >= 0 && (type == VM_UNMAP || (flags & VM_MAP_FIXED))) {
        call_vfs(VFS_UNMAP, address, size, (struct vfs_map){0});
    }
    return result;
}

static int status_of(int64_t result)
{
    if (result < 0) {
        errno = (int)-result;
        return -1;
    }
    return 0;
}

static int64_t map_anonymous(void *address, size_t size, int access, int flags)
{
    uint32_t sharing = (flags & MAP_SHARED) ? VM_MAP_SHARED : 0;
    if (flags & MAP_FIXED) {
        return call_vm(VM_MAP, address, size, access, sharing | VM_MAP_FIXED);
    }
    if (address != NULL) {
        int64_t hinted = call_vm(VM_MAP, address, size, access, sharing | VM_MAP_EXCLUSIVE);
        if (hinted >= 0) {
            return hinted;
        }
    }
    return call_vm(VM_MAP, NULL, size, access, sharing);
}

/* Comes first, so that a refusal under MAP_FIXED leaves what was there. */
static int check_file(int descriptor, int access, int flags, bool *is_zero)
{
    struct stat status;
    if (fstat(descriptor, &status) < 0) {
        return -errno;
    }
    int mode = fcntl(descriptor, F_GETFL) & O_ACCMODE;
    if (mode == O_WRONLY || (mode == O_RDONLY && (flags & MAP_SHARED) && (access & PROT_WRITE))) {
        return -EACCES;
    }
    *is_zero = S_ISCHR(status.st_mode) && status.st_rdev == ZERO_DEVICE;
    return S_ISREG(status.st_mode) || *is_zero ? 0 : -ENODEV;
}

static int64_t map_file(void *address, size_t size, int access, int flags, int descriptor,
                        off_t offset)
{
    bool is_zero = false;
    int64_t result = check_file(descriptor, access, flags, &is_zero);
    if (result < 0 || offset < 0 || (access & ~(PROT_READ | PROT_WRITE | PROT_EXEC)) != 0) {
        return result < 0 ? result : -EINVAL;
    }
    if (is_zero) {
        return map_anonymous(address, size, access, flags);
    }
    struct vfs_map details = {
        .offset = (uint64_t)offset,
        .descriptor = descriptor,
        .flags = (uint32_t)access | ((flags & MAP_SHARED) ? 0 : VFS_MAP_PRIVATE),
    };
    has_mapped_a_file = true;
    result = flags & MAP_FIXED ? call_vfs(VFS_MAP, NULL, 0, details) : 0;
    result = result < 0 ? result : map_anonymous(address, size, PROT_NONE, flags & ~MAP_SHARED);
    if (result < 0) {
        return result;
    }
    int64_t error = call_vfs(VFS_MAP, (void *)result, size, details);
    if (error < 0) {
        call_vm(VM_UNMAP, (void *)result, size, 0, 0);
        return error;
    }
    return result;
}

void *mmap(void *address, size_t size, int access, int flags, int descriptor, off_t offset)
{
    int sharing = flags & SHARING_FLAGS;
    int64_t result;
    if ((flags & ~KNOWN_FLAGS) != 0 || sharing == 0 || sharing == SHARING_FLAGS ||
        offset % PAGE_BYTES != 0) {
        result = -EINVAL;
    } else if ((access & PROT_WRITE) && (access & PROT_EXEC)) {
        result = -EACCES;
    } else if (flags & MAP_ANONYMOUS) {
        result = map_anonymous(address, size, access, flags);
    } else {
        result = map_file(address, size, access, flags, descriptor, offset);
    }
    return status_of(result) < 0 ? MAP_FAILED : (void *)result;
}

int munmap(void *address, size_t size)
{
    return status_of(call_vm(VM_UNMAP, address, size, 0, 0));
}

int mprotect(void *address, size_t size, int access)
{
    return status_of(call_vm(VM_PROTECT, address, size, access, 0));
}

/* A mapping is never older than its file, so MS_INVALIDATE has nothing to do. */
int msync(void *address, size_t size, int flags)
{
    bool is_known = (flags & ~(MS_ASYNC | MS_SYNC | MS_INVALIDATE)) == 0;
    bool is_both = (flags & MS_ASYNC) && (flags & MS_SYNC);
    int64_t unmapped = is_known && !is_both ? call_vm(VM_CHECK, address, size, 0, 0) : -EINVAL;
    if (unmapped == -EINVAL || size == 0) {
        return status_of(unmapped);
    }
    /* Gaps don't keep the rest from being saved. */
    struct vfs_map details = {.flags = (uint32_t)flags};
    int64_t unsaved = call_vfs(VFS_SYNC_MAPPED, address, size, details);
    return status_of(unsaved < 0 ? unsaved : unmapped);
}

int posix_madvise(void *address, size_t size, int advice)
{
    bool is_known = advice >= POSIX_MADV_NORMAL && advice <= POSIX_MADV_DONTNEED;
    return is_known ? (int)-call_vm(VM_CHECK, address, size, 0, 0) : EINVAL;
}

/* MADV_DONTNEED is more than advice: callers count on it to zero the pages. */
int madvise(void *address, size_t size, int advice)
{
    return status_of(advice == MADV_DONTNEED ? -ENOSYS : -posix_madvise(address, size, advice));
}
