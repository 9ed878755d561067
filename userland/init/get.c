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

#define SECTOR_BYTES 512
#define BLOCK_BYTES  4096
#define LONGEST_HOLE (16 << 20) /* of one frame, so that a host that has gone is soon noticed */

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

static bool is_zero_block(const char *bytes, size_t left)
{
    static const char zeros[BLOCK_BYTES];
    return memcmp(bytes, zeros, left < BLOCK_BYTES ? left : BLOCK_BYTES) == 0;
}

/* Returns how many of the bytes in `frame` lie in its first blocks that are all zeros, or none. */
static size_t measure_run(size_t size, bool of_zeros)
{
    size_t done = 0;
    while (done < size && is_zero_block(frame.payload + done, size - done) == of_zeros) {
        done += BLOCK_BYTES;
    }
    return done < size ? done : size;
}

static void send_hole(uint64_t bytes)
{
    static struct frame hole;
    if (bytes > 0) {
        memcpy(hole.payload, &bytes, sizeof bytes);
        channel_send_frame(&hole, FRAME_HOLE, sizeof bytes);
    }
}

/*
 * As in cp, a file with fewer blocks than its size needs is sparse, and its blocks of zeros are
 * then holes. Returns false, with errno set, if it could not read to the end.
 */
static bool send_contents(int file, const struct stat *status)
{
    bool is_sparse = status->st_blocks * SECTOR_BYTES < status->st_size;
    uint64_t hole = 0;
    for (off_t position = 0;;) {
        ssize_t count = pread(file, frame.payload, FRAME_PAYLOAD_LIMIT, position);
        if (count < 0) {
            return false;
        }
        size_t zeros = is_sparse ? measure_run((size_t)count, true) : 0;
        hole += zeros;
        position += (off_t)zeros;
        if (zeros == 0 || hole >= LONGEST_HOLE) {
            send_hole(hole);
            hole = 0;
        }
        if (zeros == 0) {
            size_t size = is_sparse ? measure_run((size_t)count, false) : (size_t)count;
            send_frame(FRAME_DATA, size);
            position += (off_t)size;
        }
        if (count == 0) {
            return true;
        }
    }
}

static bool send_file(const struct stat *status)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    bool is_sent = send_entry(status) && send_contents(file, status);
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
