/*
 * Sends the host a tree. A link at the top is followed, and those beneath it are sent as links.
 * What is neither file, folder nor link has no contents to copy, and is an error.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userland/init/init.h"

static struct frame frame;

/* The entry being sent, or the one that failed. The source is its first `top_length` bytes. */
static char path[PATH_MAX];
static size_t top_length;

/* Each function returns zero or an errno value. */
static int send_tree(const struct stat *status);

static int send_entry(const struct stat *status)
{
    struct entry_header entry = {.modified = status->st_mtime, .mode = status->st_mode};
    memcpy(frame.payload, &entry, sizeof entry);
    char *target = stpcpy(frame.payload + sizeof entry, path + top_length) + 1;
    ssize_t length = S_ISLNK(status->st_mode) ? readlink(path, target, PATH_MAX) : 0;
    if (length < 0) {
        return errno;
    }
    target[length] = '\0';
    channel_send_frame(&frame, FRAME_ENTRY, (size_t)(target + length + 1 - frame.payload));
    return 0;
}

static int send_contents(void)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return errno;
    }
    ssize_t count;
    do {
        count = read(file, frame.payload, sizeof frame.payload);
        if (count >= 0) {
            channel_send_frame(&frame, FRAME_DATA, (size_t)count);
        }
    } while (count > 0);
    int error = count < 0 ? errno : 0;
    close(file);
    return error;
}

static int send_child(const char *name)
{
    size_t length = strlen(path);
    if (length + 1 + strlen(name) >= sizeof path) {
        return ENAMETOOLONG;
    }
    stpcpy(stpcpy(path + length, "/"), name);
    struct stat status;
    int error = lstat(path, &status) == 0 ? send_tree(&status) : errno;
    if (error == 0) {
        path[length] = '\0';
    }
    return error;
}

static int send_children(void)
{
    DIR *folder = opendir(path);
    if (!folder) {
        return errno;
    }
    int error = 0;
    while (error == 0) {
        errno = 0;
        const struct dirent *child = readdir(folder);
        if (!child) {
            error = errno;
            break;
        }
        if (strcmp(child->d_name, ".") != 0 && strcmp(child->d_name, "..") != 0) {
            error = send_child(child->d_name);
        }
    }
    closedir(folder);
    return error;
}

static int send_tree(const struct stat *status)
{
    mode_t mode = status->st_mode;
    if (!S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode)) {
        return ENOTSUP;
    }
    int error = send_entry(status);
    if (error != 0 || S_ISLNK(mode)) {
        return error;
    }
    return S_ISDIR(mode) ? send_children() : send_contents();
}

void serve_get(const struct frame *request)
{
    size_t offset = 0;
    const char *source = frame_string(request, &offset);
    top_length = strlen(source);
    if (top_length >= sizeof path) {
        channel_send_failure(source, ENAMETOOLONG);
        return;
    }
    memcpy(path, source, top_length + 1);
    struct stat status;
    int error = stat(path, &status) == 0 ? send_tree(&status) : errno;
    if (error == 0) {
        channel_send(FRAME_DONE, NULL, 0);
    } else {
        channel_send_failure(path, error);
    }
}
