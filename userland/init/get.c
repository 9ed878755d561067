/*
 * Sends the host a tree. A link at the top is followed, and those beneath it are sent as links.
 * Whatever can't be copied is named to the host, and the rest goes on.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "userland/init/init.h"

#define NO_END INT64_MAX

static struct frame frame;

/* The entry being sent. The source is its first `top_length` bytes. */
static char path[PATH_MAX];
static size_t top_length;

static void send_tree(const struct stat *status);

static void send_frame(enum frame_type type, size_t size)
{
    channel_send_frame(&frame, type, size);
    channel_await_probes(&frame);
}

static void leave_out(int error)
{
    channel_send_problem(FRAME_LEFT_OUT, path, strerror(error));
}

/* Returns false, with errno set, if a link can't be read. */
static bool send_entry(const struct stat *status)
{
    struct entry_header entry = {.modified = status->st_mtime, .mode = status->st_mode};
    memcpy(frame.payload, &entry, sizeof entry);
    char *target = stpcpy(frame.payload + sizeof entry, path + top_length) + 1;
    ssize_t length = S_ISLNK(status->st_mode) ? readlink(path, target, PATH_MAX) : 0;
    if (length < 0) {
        return false;
    }
    target[length] = '\0';
    send_frame(FRAME_ENTRY, (size_t)(target + length + 1 - frame.payload));
    return true;
}

/* Sends the hole at *position, if there is one, and returns where the data after it ends. */
static off_t pass_hole(int file, off_t *position, off_t size)
{
    off_t start = lseek(file, *position, SEEK_DATA);
    off_t end = start < 0 ? NO_END : lseek(file, start, SEEK_HOLE);
    if (start < 0 && errno == ENXIO) {
        start = size;
    }
    if (start > *position) {
        uint64_t bytes = (uint64_t)(start - *position);
        memcpy(frame.payload, &bytes, sizeof bytes);
        send_frame(FRAME_HOLE, sizeof bytes);
        *position = start;
    }
    return end > *position ? end : NO_END;
}

/* Returns false, with errno set, if it could not read to the end. */
static bool send_contents(int file, off_t size)
{
    for (off_t position = 0, end = 0;;) {
        if (position == end) {
            end = pass_hole(file, &position, size);
        }
        off_t wanted = end - position < FRAME_PAYLOAD_LIMIT ? end - position : FRAME_PAYLOAD_LIMIT;
        ssize_t count = pread(file, frame.payload, (size_t)wanted, position);
        if (count < 0) {
            return false;
        }
        send_frame(FRAME_DATA, (size_t)count);
        if (count == 0) {
            return true;
        }
        position += count;
    }
}

static bool send_file(const struct stat *status)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    bool is_sent = send_entry(status) && send_contents(file, status->st_size);
    int error = errno;
    close(file);
    errno = error;
    return is_sent;
}

static void send_file_or_link(const struct stat *status)
{
    const char *name = path + top_length;
    const char *earlier = hard_links_find(status);
    if (earlier) {
        const char *end = stpcpy(stpcpy(frame.payload, name) + 1, earlier) + 1;
        send_frame(FRAME_HARD_LINK, (size_t)(end - frame.payload));
    } else if (S_ISLNK(status->st_mode) ? send_entry(status) : send_file(status)) {
        hard_links_add(status, name);
    } else {
        leave_out(errno);
    }
}

static void send_child(const char *name)
{
    size_t length = strlen(path);
    if (length + 1 + strlen(name) >= sizeof path) {
        channel_send_problem(FRAME_LEFT_OUT, name, "its path is too long");
        return;
    }
    stpcpy(stpcpy(path + length, "/"), name);
    struct stat status;
    if (lstat(path, &status) == 0) {
        send_tree(&status);
    } else {
        leave_out(errno);
    }
    path[length] = '\0';
}

static void send_folder(const struct stat *status)
{
    DIR *folder = opendir(path);
    if (!folder) {
        leave_out(errno);
        return;
    }
    send_entry(status);
    for (;;) {
        errno = 0;
        const struct dirent *child = readdir(folder);
        if (!child) {
            break;
        }
        if (strcmp(child->d_name, ".") != 0 && strcmp(child->d_name, "..") != 0) {
            send_child(child->d_name);
        }
    }
    if (errno != 0) {
        channel_send_problem(FRAME_LEFT_OUT, path, "the rest of this folder can't be read");
    }
    closedir(folder);
}

static void send_tree(const struct stat *status)
{
    switch (status->st_mode & S_IFMT) {
    case S_IFDIR:
        send_folder(status);
        break;
    case S_IFREG:
    case S_IFLNK:
        send_file_or_link(status);
        break;
    case S_IFIFO:
        channel_send_problem(FRAME_LEFT_OUT, path, "it is a FIFO");
        break;
    case S_IFSOCK:
        channel_send_problem(FRAME_LEFT_OUT, path, "it is a socket");
        break;
    default:
        channel_send_problem(FRAME_LEFT_OUT, path, "it is a device");
    }
}

void serve_get(const struct frame *request)
{
    size_t offset = 0;
    const char *source = frame_string(request, &offset);
    struct stat status;
    top_length = strlen(source);
    if (top_length >= sizeof path || stat(source, &status) != 0) {
        channel_send_failure(source, top_length >= sizeof path ? ENAMETOOLONG : errno);
        return;
    }
    memcpy(path, source, top_length + 1);
    send_tree(&status);
    hard_links_forget();
    channel_send(FRAME_DONE, NULL, 0);
}
