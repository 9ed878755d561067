/* Mounts the host's folders, and at the end removes the folders that it made for them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "userland/init/init.h"

#define FOLDER_MODE 0755

/* Something to undo. */
struct step {
    struct step *earlier;
    int (*undo)(const char *path);
    char path[];
};

static struct step *last_step;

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
        channel_send(FRAME_DONE, NULL, 0);
    } else {
        channel_send_failure(place, errno);
    }
    free(path);
}

void shares_remove(void)
{
    (void)!chdir("/");
    for (const struct step *step = last_step; step; step = step->earlier) {
        step->undo(step->path);
    }
}
