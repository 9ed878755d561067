/* Opens a table of mounts, for musl's routines to read. That of the running system is vfs's. */
#include "vfs_client.h"

#include <errno.h>
#include <mntent.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#define LINUX_TABLE "/proc/mounts"

/* Blanks would end the field, so they are written in octal, and so is the backslash. */
static void write_path(FILE *table, const char *path)
{
    for (; *path != '\0'; path++) {
        (void)fprintf(table, strchr(" \t\n\\", *path) != NULL ? "\\%03o" : "%c", *path);
    }
}

static int describe_mounts(FILE *table)
{
    char path[VFS_PATH_SIZE];
    for (struct vfs_mount found = {.number = 0};; found.number++) {
        union vfs_describe_mount_call call =
            vfs_describe_mount_call(found, buffer_out(path, sizeof path));
        int64_t result = ipc_call(ENDPOINT_VFS, &call.message);
        if (result != 0) {
            return result == -ENOENT ? 0 : (int)__vfs_result(result);
        }
        found = call.reply;
        struct statvfs status;
        bool is_read_only = statvfs(path, &status) == 0 && (status.f_flag & ST_RDONLY) != 0;
        (void)fprintf(table, "%s ", found.type);
        write_path(table, path);
        (void)fprintf(table, " %s %s 0 0\n", found.type, is_read_only ? MNTOPT_RO : MNTOPT_RW);
    }
}

static FILE *open_live_table(void)
{
    char *text = NULL;
    size_t size = 0;
    FILE *draft = open_memstream(&text, &size);
    if (draft == NULL) {
        return NULL;
    }
    bool is_whole = describe_mounts(draft) == 0;
    is_whole &= fclose(draft) == 0;
    FILE *table = is_whole ? fmemopen(NULL, size + 1, "w+") : NULL;
    if (table != NULL) {
        (void)fwrite(text, 1, size, table);
        (void)fseek(table, 0, SEEK_SET);
    }
    free(text);
    return table;
}

FILE *setmntent(const char *path, const char *mode)
{
    if (strcmp(path, MOUNTED) != 0 && strcmp(path, LINUX_TABLE) != 0) {
        return fopen(path, mode);
    }
    if (strpbrk(mode, "wa+") != NULL) {
        errno = EROFS;
        return NULL;
    }
    return open_live_table();
}
