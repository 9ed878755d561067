/* Reading directories, and the working directory. */
#include "interfaces/protocols/filesystem.h"
#include "libc/thread/hold_lock.h"
#include "vfs_client.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LISTING_SIZE 8192

_Static_assert(offsetof(struct dirent, d_name) == offsetof(struct fs_entry, name),
               "a file system writes its entries straight into the listing");

struct __directory {
    struct __lock lock;
    int descriptor;
    size_t size;
    size_t next;
    off_t position; /* of the entry at `next` */
    /* With room to spare, since callers copy a whole struct dirent from the last entry too. */
    _Alignas(struct dirent) char listing[LISTING_SIZE + sizeof(struct dirent)];
};

ssize_t getdents(int descriptor, void *entries, size_t size)
{
    struct buffer room = buffer_out(entries, vfs_limit_size(size));
    return __vfs_result(
        ask_vfs_read_directory(ENDPOINT_VFS, (struct vfs_descriptor){descriptor}, room));
}

static DIR *create_stream(int descriptor, off_t position)
{
    DIR *stream = malloc(sizeof *stream);
    if (stream) {
        __lock_init(stream->lock);
        stream->descriptor = descriptor;
        stream->size = 0;
        stream->next = 0;
        stream->position = position;
    }
    return stream;
}

DIR *opendir(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = descriptor < 0 ? NULL : create_stream(descriptor, 0);
    if (descriptor >= 0 && !stream) {
        close(descriptor);
    }
    return stream;
}

DIR *fdopendir(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status)) {
        return NULL;
    }
    if (!S_ISDIR(status.st_mode)) {
        errno = ENOTDIR;
        return NULL;
    }
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return create_stream(descriptor, lseek(descriptor, 0, SEEK_CUR));
}

int closedir(DIR *stream)
{
    int descriptor = stream->descriptor;
    free(stream);
    return close(descriptor);
}

int dirfd(DIR *stream)
{
    return stream->descriptor;
}

struct dirent *readdir(DIR *stream)
{
    HOLD_LOCK(&stream->lock);
    if (stream->next == stream->size) {
        ssize_t size = getdents(stream->descriptor, stream->listing, LISTING_SIZE);
        if (size <= 0) {
            return NULL;
        }
        stream->size = (size_t)size;
        stream->next = 0;
    }
    struct dirent *entry = (struct dirent *)&stream->listing[stream->next];
    stream->next += entry->d_reclen;
    stream->position = entry->d_off;
    return entry;
}

int readdir_r(DIR *restrict stream, struct dirent *restrict entry, struct dirent **restrict result)
{
    HOLD_LOCK(&stream->lock);
    int saved = errno;
    errno = 0;
    const struct dirent *found = readdir(stream);
    int error = errno;
    errno = saved;
    *result = found ? entry : NULL;
    if (found) {
        memcpy(entry, found, offsetof(struct dirent, d_name) + strlen(found->d_name) + 1);
    }
    return error;
}

long telldir(DIR *stream)
{
    return stream->position;
}

void seekdir(DIR *stream, long position)
{
    HOLD_LOCK(&stream->lock);
    lseek(stream->descriptor, position, SEEK_SET);
    stream->size = 0;
    stream->next = 0;
    stream->position = position;
}

void rewinddir(DIR *stream)
{
    seekdir(stream, 0);
}

int chdir(const char *path)
{
    return (int)__vfs_result(ask_vfs_change_directory(
        ENDPOINT_VFS, (struct vfs_path){.directory = AT_FDCWD}, __vfs_path(path)));
}

int fchdir(int descriptor)
{
    return (int)__vfs_result(
        ask_vfs_change_directory(ENDPOINT_VFS, vfs_at_descriptor(descriptor), NO_BUFFER));
}

static char *copy_working_directory(char *path, size_t size)
{
    return __vfs_result(ask_vfs_get_directory(ENDPOINT_VFS, buffer_out(path, vfs_limit_size(size))))
               ? NULL
               : path;
}

/* Without `path`, allocates: `size` bytes, or as many as it takes if that is zero. */
char *getcwd(char *path, size_t size)
{
    if (path) {
        return size > 0 ? copy_working_directory(path, size) : (errno = EINVAL, NULL);
    }
    char found[VFS_PATH_SIZE];
    if (!copy_working_directory(found, size > 0 && size < sizeof found ? size : sizeof found)) {
        return NULL;
    }
    size_t needed = strlen(found) + 1;
    char *copy = malloc(size > 0 ? size : needed);
    return copy ? memcpy(copy, found, needed) : NULL;
}
