/*
 * Stores a tree that the host sends. Each file or link is made under a draft's name, and replaces
 * another only once it is whole. After an error the rest is read and dropped, so that the channel
 * stays in step.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userland/init/init.h"

#define DRAFT_NAME      ".riffle-put"
#define PERMISSION_BITS 07777
#define PARENT_MODE     0755
#define FROM_HOST       (-1)

static struct frame frame;
static char path[PATH_MAX];
static char draft[PATH_MAX]; /* empty while there is none */

static bool append(char text[PATH_MAX], const char *suffix)
{
    size_t length = strlen(text);
    size_t size = strlen(suffix) + 1;
    if (size > PATH_MAX - length) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(text + length, suffix, size);
    return true;
}

static bool is_folder(const char *name)
{
    struct stat status;
    return stat(name, &status) == 0 && S_ISDIR(status.st_mode);
}

/* A failure here shows when the entry itself is made. */
static void make_parents(void)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, PARENT_MODE);
        *slash = '/';
    }
}

static void receive_frame(void)
{
    do {
        channel_receive(&frame);
    } while (frame.header.type == FRAME_PROBE);
}

void put_discard_draft(void)
{
    if (draft[0] != '\0') {
        unlink(draft);
        draft[0] = '\0';
    }
}

/* Names the draft for `path`, and removes one that a power cut left. */
static bool begin_draft(void)
{
    const char *slash = strrchr(path, '/');
    size_t folder_length = slash ? (size_t)(slash + 1 - path) : 0;
    memcpy(draft, path, folder_length);
    draft[folder_length] = '\0';
    if (!append(draft, DRAFT_NAME)) {
        draft[0] = '\0';
        return false;
    }
    unlink(draft);
    return true;
}

static bool adopt_draft(void)
{
    if (rename(draft, path) != 0) {
        return false;
    }
    draft[0] = '\0';
    return true;
}

static bool add_hole(int file)
{
    off_t bytes = 0;
    memcpy(&bytes, frame.payload, sizeof bytes);
    off_t end = lseek(file, bytes, SEEK_CUR);
    return end >= 0 && ftruncate(file, end) == 0;
}

static bool receive_contents(int file)
{
    for (receive_frame(); frame.header.size != 0; receive_frame()) {
        bool is_hole = frame.header.type == FRAME_HOLE;
        if (!(is_hole ? add_hole(file) : write_all(file, frame.payload, frame.header.size))) {
            return false;
        }
    }
    return true;
}

static bool copy_contents(int source, int file)
{
    ssize_t count;
    do {
        count = read(source, frame.payload, FRAME_PAYLOAD_LIMIT);
    } while (count > 0 && write_all(file, frame.payload, (size_t)count));
    return count == 0;
}

static bool close_keeping_errno(int file, bool result)
{
    int error = errno;
    close(file);
    errno = error;
    return result;
}

/* `source` is a descriptor, or FROM_HOST. */
static bool store_file(struct entry_header entry, int source)
{
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int file = begin_draft() ? open(draft, flags, S_IRUSR | S_IWUSR) : -1;
    if (file < 0) {
        return false;
    }
    struct timespec times[2] = {{.tv_sec = entry.modified}, {.tv_sec = entry.modified}};
    bool is_whole = source == FROM_HOST ? receive_contents(file) : copy_contents(source, file);
    return close_keeping_errno(file, is_whole && fchmod(file, entry.mode & PERMISSION_BITS) == 0 &&
                                         futimens(file, times) == 0 && adopt_draft());
}

/* A folder that is already there keeps its mode. */
static bool store_folder(mode_t mode)
{
    return is_folder(path) || (mkdir(path, mode) == 0 && chmod(path, mode) == 0);
}

static bool store_link(const char *target)
{
    return begin_draft() && symlink(target, draft) == 0 && adopt_draft();
}

/* For a further name that can't be a hard link, such as one on another file system. */
static bool store_copy(const char *original)
{
    struct stat status;
    if (lstat(original, &status) != 0) {
        return false;
    }
    if (S_ISLNK(status.st_mode)) {
        memset(frame.payload, 0, PATH_MAX + 1);
        return readlink(original, frame.payload, PATH_MAX) > 0 && store_link(frame.payload);
    }
    int source = open(original, O_RDONLY | O_CLOEXEC);
    struct entry_header entry = {.modified = status.st_mtime, .mode = status.st_mode};
    return source >= 0 && close_keeping_errno(source, store_file(entry, source));
}

static bool store_hard_link(const char *destination)
{
    static char earlier[PATH_MAX];
    size_t offset = 0;
    path[0] = '\0';
    earlier[0] = '\0';
    if (!append(path, destination) || !append(path, frame_string(&frame, &offset)) ||
        !append(earlier, destination) || !append(earlier, frame_string(&frame, &offset)) ||
        !begin_draft()) {
        return false;
    }
    if (linkat(AT_FDCWD, earlier, AT_FDCWD, draft, 0) == 0) {
        return adopt_draft();
    }
    return (errno == EXDEV || errno == EMLINK) && store_copy(earlier);
}

/* Stores the entry in `frame`. Returns false, with errno set, if it can't. */
static bool store_entry(const char *destination, const char *file_name)
{
    struct entry_header entry;
    size_t offset = sizeof entry;
    const char *name = frame_string(&frame, &offset);
    const char *target = frame_string(&frame, &offset);
    memcpy(&entry, frame.payload, sizeof entry);

    path[0] = '\0';
    if (!append(path, destination) || !append(path, name)) {
        return false;
    }
    if (name[0] == '\0') {
        make_parents();
        bool goes_inside = !S_ISDIR(entry.mode) && is_folder(path);
        if (goes_inside && !(append(path, "/") && append(path, file_name))) {
            return false;
        }
    }
    if (S_ISDIR(entry.mode)) {
        return store_folder(entry.mode & PERMISSION_BITS);
    }
    return S_ISLNK(entry.mode) ? store_link(target) : store_file(entry, FROM_HOST);
}

void serve_put(const struct frame *request)
{
    size_t offset = 0;
    const char *destination = frame_string(request, &offset);
    const char *file_name = frame_string(request, &offset);
    int error = 0;
    for (receive_frame(); frame.header.type != FRAME_DONE; receive_frame()) {
        bool is_hard_link = frame.header.type == FRAME_HARD_LINK;
        if (error == 0 &&
            !(is_hard_link ? store_hard_link(destination) : store_entry(destination, file_name))) {
            error = errno;
        }
    }
    put_discard_draft();
    if (error == 0) {
        channel_send(FRAME_DONE, NULL, 0);
    } else {
        channel_send_failure(path, error);
    }
}
