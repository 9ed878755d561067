/* Mounts the host's folders, and at the end removes the folders that it made for them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <time.h>
#include <unistd.h>

#include "userland/init/init.h"

#define FOLDER_MODE   0755
#define NS_PER_SECOND 1000000000

/* Something to undo. */
struct step {
    struct step *earlier;
    int (*undo)(const char *path);
    char path[];
};

static struct step *last_step;
static int64_t mounted_ns;

static int64_t monotonic_ns(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((int64_t)now.tv_sec * NS_PER_SECOND) + now.tv_nsec;
}

/* Without the memory for this, an empty folder stays. */
static void remember(int (*undo)(const char *), const char *path)
{
    size_t size = strlen(path) + 1;
    struct step *step = malloc(sizeof *step + size);
    if (step) {
        step->earlier = last_step;
        step->undo = undo;
        memcpy(step->path, path, size);
        last_step = step;
    }
}

static bool make_folder(const char *path)
{
    if (mkdir(path, FOLDER_MODE) != 0) {
        return errno == EEXIST;
    }
    remember(rmdir, path);
    return true;
}

static bool make_folders(char *path)
{
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        bool exists = make_folder(path);
        *slash = '/';
        if (!exists) {
            return false;
        }
    }
    return make_folder(path);
}

/* Mounts don't stack, so the share takes the place of /tmp's tmpfs, which is still empty. */
static bool mount_share(const char *number, const char *path)
{
    if (mount(number, path, "hostfs", 0, NULL) == 0) {
        return true;
    }
    return errno == EBUSY && umount(path) == 0 && mount(number, path, "hostfs", 0, NULL) == 0;
}

void serve_share(const struct frame *request)
{
    size_t offset = 0;
    const char *number = frame_string(request, &offset);
    const char *place = frame_string(request, &offset);
    char *path = strdup(place);
    if (path && make_folders(path) && mount_share(number, path)) {
        remember(umount, path);
        (void)!chdir(HOME_FOLDER); /* the share may have covered it */
        mounted_ns = monotonic_ns();
        channel_send(FRAME_DONE, NULL, 0);
    } else {
        channel_send_failure(place, errno);
    }
    free(path);
}

/*
 * The boot's clock is up to a second behind, so the host's new files would be from the future. The
 * host read its own after our answer, and so any delay puts us ahead instead.
 */
void serve_clock(const struct frame *request)
{
    int64_t ns = 0;
    memcpy(&ns, request->payload, sizeof ns);
    ns += monotonic_ns() - mounted_ns;
    clock_settime(CLOCK_REALTIME,
                  &(struct timespec){.tv_sec = ns / NS_PER_SECOND, .tv_nsec = ns % NS_PER_SECOND});
}

void shares_remove(void)
{
    (void)!chdir("/");
    for (const struct step *step = last_step; step; step = step->earlier) {
        step->undo(step->path);
    }
}
