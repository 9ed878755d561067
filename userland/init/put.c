/*
 * Stores a tree that the host sends. A file replaces another only once all of it is written. After
 * an error the rest is read and dropped, so that the channel stays in step.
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

static struct frame frame;
static char path[PATH_MAX];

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

static bool receive_contents(int file)
{
    for (;;) {
        channel_receive(&frame);
        if (frame.header.size == 0) {
            return true;
        }
        if (!write_all(file, frame.payload, frame.header.size)) {
            return false;
        }
    }
}

static bool store_file(struct entry_header entry)
{
    static char draft[PATH_MAX];
    const char *slash = strrchr(path, '/');
    size_t folder_length = slash ? (size_t)(slash + 1 - path) : 0;
    memcpy(draft, path, folder_length);
    draft[folder_length] = '\0';
    if (!append(draft, DRAFT_NAME)) {
        return false;
    }
    unlink(draft);
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        return false;
    }
    struct timespec times[2] = {{.tv_sec = entry.modified}, {.tv_sec = entry.modified}};
    bool stored = receive_contents(file) && fchmod(file, entry.mode & PERMISSION_BITS) == 0 &&
                  futimens(file, times) == 0 && rename(draft, path) == 0;
    int error = errno;
    close(file);
    if (!stored) {
        unlink(draft);
    }
    errno = error;
    return stored;
}

/* A folder that is already there keeps its mode. */
static bool store_folder(mode_t mode)
{
    return is_folder(path) || (mkdir(path, mode) == 0 && chmod(path, mode) == 0);
}

static bool store_link(const char *target)
{
    unlink(path);
    return symlink(target, path) == 0;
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
    return S_ISLNK(entry.mode) ? store_link(target) : store_file(entry);
}

void serve_put(const struct frame *request)
{
    size_t offset = 0;
    const char *destination = frame_string(request, &offset);
    const char *file_name = frame_string(request, &offset);
    int error = 0;
    for (channel_receive(&frame); frame.header.type != FRAME_DONE; channel_receive(&frame)) {
        if (error == 0 && !store_entry(destination, file_name)) {
            error = errno;
        }
    }
    if (error == 0) {
        channel_send(FRAME_DONE, NULL, 0);
    } else {
        channel_send_failure(path, error);
    }
}
