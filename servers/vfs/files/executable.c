/*
 * The file that pm is loading. It is opened with the rights of the process that asked to run it,
 * and then stays with that process as its program.
 */
#include "servers/vfs/mappings/writeback.h"
#include "servers/vfs/names/live.h"
#include "servers/vfs/names/path.h"
#include "servers/vfs/names/times.h"
#include "servers/vfs/release/image.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROGRAM_BYTES_AT_ONCE 0x10000

int64_t serve_vfs_executable_close(struct caller *, const struct vfs_process *arguments)
{
    struct process *process = process_find(arguments->process);
    if (process) {
        process_close_executable(process);
    }
    return 0;
}

static int find_executable(struct path *path, struct buffer text)
{
    int error = text.size == 0 ? -ENOENT : path_find(path, AT_FDCWD, text);
    if (error || !S_ISREG(path->attributes.mode)) {
        return error ? error : -EACCES;
    }
    return access_check(path->credentials, &path->attributes, X_OK);
}

static int64_t open_executable(struct caller *caller, const struct vfs_process *arguments,
                               struct vfs_executable *reply, struct buffer text)
{
    serve_vfs_executable_close(caller, arguments);
    struct process *process = process_find(arguments->process);
    struct path path = {.process = process, .last_link = LINK_FOLLOW, .is_urgent = true};
    uint64_t version = 0;
    int error = path.process ? find_executable(&path, text) : -ESRCH;
    int64_t unsaved = error ? error : writeback_file(caller, vnode_find(path.node));
    if (unsaved) {
        return unsaved;
    }
    /* Saving may have cost it its set-ID bits. */
    error = node_exact_attributes(path.node, &path.attributes);
    error = error ? error : node_version(path.node, &version);
    if (error) {
        return error;
    }
    process->executable = vnode_acquire(path.node);
    if (!process->executable) {
        return -ENOMEM;
    }
    error = live_open(path.node, path.credentials, O_RDONLY);
    if (error) {
        live_name_successor(&path.entry);
        process_close_executable(process);
        return error;
    }
    times_note_access(path.node); /* pm reads nothing of a program that it has cached */
    uint32_t mode = path.attributes.mode;
    process->executable_set_id_bits = access_set_id_bits(mode);
    process->executable_stamp = (struct program_stamp){
        .size = path.attributes.size,
        .modify_ns = path.attributes.modify_ns,
        .is_readable = access_check(path.credentials, &path.attributes, R_OK) == 0};
    *reply = (struct vfs_executable){
        .process = process->endpoint,
        .version = version,
        .size = path.attributes.size,
        .mode = access_confers_group(mode) ? mode : mode & ~(uint32_t)S_ISGID,
        .user = path.attributes.user,
        .group = path.attributes.group,
        .is_released = image_has(path.node),
    };
    return 0;
}

int64_t serve_vfs_executable_open(struct caller *caller, const struct vfs_process *arguments,
                                  struct vfs_executable *reply, struct buffer text)
{
    int64_t result = -ESTALE;
    for (int attempt = 0; result == -ESTALE && attempt < LIVE_ATTEMPTS; attempt++) {
        result = open_executable(caller, arguments, reply, text);
    }
    return result;
}

/* A user's write between two of pm's reads drops the bits, but pm would still honour them. */
static int check_bits_remain(const struct vnode *executable, uint32_t set_id_bits)
{
    struct fs_attributes attributes;
    int error = node_attributes(executable->node, &attributes);
    return error || (attributes.mode & set_id_bits) == set_id_bits ? error : -ETXTBSY;
}

int64_t serve_vfs_executable_read(struct caller *, const struct vfs_executable_read *arguments,
                                  struct buffer bytes)
{
    const struct process *process = process_find(arguments->process);
    struct vnode *executable = process ? process->executable : NULL;
    if (!executable) {
        return -EBADF;
    }
    uint32_t set_id_bits = process->executable_set_id_bits;
    int error = set_id_bits ? check_bits_remain(executable, set_id_bits) : 0;
    if (error) {
        return error;
    }
    struct fs_transfer transfer = {.offset = arguments->offset};
    return node_read(executable->node, &transfer, bytes);
}

static int check_program(const struct process *process)
{
    struct fs_attributes attributes;
    int error = process && process->program
                    ? node_exact_attributes(process->program->node, &attributes)
                    : -ESRCH;
    if (error) {
        return error;
    }
    return attributes.size == process->program_stamp.size &&
                   attributes.modify_ns == process->program_stamp.modify_ns
               ? 0
               : -ESTALE;
}

int64_t serve_vfs_executable_reopen(struct caller *caller, const struct vfs_process *arguments,
                                    struct vfs_executable *reply)
{
    serve_vfs_executable_close(caller, arguments);
    struct process *process = process_find(arguments->process);
    int error = check_program(process);
    if (error) {
        return error;
    }
    process->program->references++;
    process->executable = process->program;
    process->executable_set_id_bits = 0;
    *reply =
        (struct vfs_executable){.process = process->endpoint, .size = process->program_stamp.size};
    return 0;
}

int64_t serve_vfs_program_read(struct caller *caller, const struct vfs_program_read *arguments,
                               struct buffer bytes)
{
    int error = check_program(caller->process);
    error = error || caller->process->program_stamp.is_readable ? error : -EACCES;
    if (error || arguments->offset >= caller->process->program_stamp.size) {
        return error;
    }
    struct fs_transfer transfer = {.offset = arguments->offset};
    bytes.size = bytes.size < PROGRAM_BYTES_AT_ONCE ? bytes.size : PROGRAM_BYTES_AT_ONCE;
    return node_read(caller->process->program->node, &transfer, bytes);
}
