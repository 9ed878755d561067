/* Lists the file systems, or mounts one. Under the name umount, it unmounts. */
#include "interfaces/protocols/vfs.h"

#include <errno.h>
#include <libgen.h>
#include <riffle/ipc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

#define STATUS_USAGE 2
#define KIBIBYTE     1024

static const char usage[] = "usage: mount                          lists the file systems\n"
                            "       mount -t tmpfs SOURCE FOLDER   covers it with files in memory\n"
                            "       umount FOLDER                  frees those files again\n"
                            "SOURCE is ignored. Every tmpfs draws on the same half of the RAM.";

static const char *program;

static void print_mount(const char *path, const char *type)
{
    struct statvfs status;
    printf("%s on %s type %s", type, path, type);
    if (statvfs(path, &status) == 0 && status.f_blocks > 0) {
        unsigned long block_size = status.f_frsize / KIBIBYTE;
        printf(" (%ssize=%luk,free=%luk)", status.f_flag & ST_RDONLY ? "ro," : "",
               status.f_blocks * block_size, status.f_bavail * block_size);
    }
    putchar('\n');
}

static int list(void)
{
    static char path[VFS_PATH_SIZE];
    struct vfs_mount found = {.number = 0};
    int64_t result = 0;
    for (; result == 0; found.number++) {
        union vfs_describe_mount_call call =
            vfs_describe_mount_call(found, buffer_out(path, sizeof path));
        result = ipc_call(ENDPOINT_VFS, &call.message);
        found = call.reply;
        if (result == 0) {
            print_mount(path, found.type);
        }
    }
    if (result != -ENOENT) {
        fprintf(stderr, "mount: can't list the rest: %s\n", strerror((int)-result));
    }
    return result == -ENOENT ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int report(int result, const char *folder, const char *busy)
{
    if (result == 0) {
        return EXIT_SUCCESS;
    }
    const char *reason = errno == EBUSY    ? busy
                         : errno == EPERM  ? "only root may"
                         : errno == EINVAL ? "nothing is mounted there"
                         : errno == EMFILE ? "there are too many mounts"
                                           : strerror(errno);
    fprintf(stderr, "%s: %s: %s\n", program, folder, reason);
    return EXIT_FAILURE;
}

static int refuse(const char *argument, const char *reason)
{
    fprintf(stderr, "%s: %s: %s; see `%s --help`\n", program, argument, reason, program);
    return STATUS_USAGE;
}

static int run_mount(int count, char **words)
{
    if (count == 0) {
        return list();
    }
    if (count != 4 || strcmp(words[0], "-t") != 0) {
        return refuse(words[0], "expected -t tmpfs SOURCE FOLDER");
    }
    if (strcmp(words[1], "tmpfs") != 0) {
        return refuse(words[1], "only tmpfs can be mounted");
    }
    return report(mount(words[2], words[3], words[1], 0, NULL), words[3], "is a mount point");
}

static int run_umount(int count, char **words)
{
    if (count != 1 || words[0][0] == '-') {
        return refuse(count > 0 ? words[0] : "no argument", "expected one folder");
    }
    return report(umount(words[0]), words[0], "is in use");
}

int main(int count, char **arguments)
{
    bool unmounts = count > 0 && strcmp(basename(arguments[0]), "umount") == 0;
    program = unmounts ? "umount" : "mount";
    if (count == 2 && strcmp(arguments[1], "--help") == 0) {
        puts(usage);
        return EXIT_SUCCESS;
    }
    return (unmounts ? run_umount : run_mount)(count - 1, arguments + 1);
}
