/* The bytes have been taken when ancillary data is given, so what can't be given is MSG_CTRUNC. */
#include "ancillary.h"

#include <errno.h>
#include <sys/param.h>

#define HEADER_BYTES ((uint32_t)CMSG_LEN(0))

_Static_assert(sizeof(struct sender) == sizeof(struct ucred), "programs see one as the other");

static int take_files(const struct process *process, struct buffer data,
                      struct enclosures *enclosures)
{
    int32_t numbers[MOST_PASSED_FILES];
    uint32_t count = data.size / sizeof numbers[0];
    if (count > MOST_PASSED_FILES - enclosures->file_count) {
        return -EINVAL;
    }
    int error = count > 0 ? buffer_read(data, 0, numbers, count * sizeof numbers[0]) : 0;
    for (uint32_t i = 0; !error && i < count; i++) {
        struct file *file = descriptor_file(process, numbers[i]);
        enclosures->files[enclosures->file_count++] = file;
        error = file ? 0 : -EBADF;
    }
    return error;
}

/* Root may speak for any process. Others may only choose among their own IDs. */
static int check_claim(const struct process *process, const struct sender *claim)
{
    const struct credentials *effective = &process->credentials;
    if (claim->uid == VFS_SAME_ID || claim->gid == VFS_SAME_ID) {
        return -EINVAL;
    }
    if (access_is_root(effective)) {
        return claim->pid == process->pid || process_find_by_pid(claim->pid) ? 0 : -ESRCH;
    }
    bool has_user = claim->uid == process->real_user || claim->uid == effective->user ||
                    claim->uid == process->saved_user;
    bool has_group = claim->gid == process->real_group || claim->gid == effective->group ||
                     claim->gid == process->saved_group;
    return claim->pid == process->pid && has_user && has_group ? 0 : -EPERM;
}

static int take_one(const struct process *process, int type, struct buffer data,
                    struct enclosures *enclosures)
{
    if (type == SCM_RIGHTS) {
        return take_files(process, data, enclosures);
    }
    if (type != SCM_CREDENTIALS || data.size != sizeof enclosures->sender) {
        return -EINVAL;
    }
    int error = buffer_read(data, 0, &enclosures->sender, data.size);
    return error ? error : check_claim(process, &enclosures->sender);
}

int ancillary_take(const struct socket_request *request, struct enclosures *enclosures)
{
    const struct process *process = request->caller->process;
    const struct buffer control = request->control;
    enclosures->sender =
        (struct sender){.pid = process->pid, .uid = process->real_user, .gid = process->real_group};
    enclosures->file_count = 0;
    for (uint32_t offset = 0; offset + HEADER_BYTES <= control.size;) {
        struct cmsghdr header;
        int error = buffer_read(control, offset, &header, sizeof header);
        if (error || header.cmsg_len < HEADER_BYTES || header.cmsg_len > control.size - offset) {
            return error ? error : -EINVAL;
        }
        struct buffer data =
            buffer_slice(control, offset + HEADER_BYTES, header.cmsg_len - HEADER_BYTES);
        error = header.cmsg_level == SOL_SOCKET
                    ? take_one(process, header.cmsg_type, data, enclosures)
                    : 0;
        if (error) {
            return error;
        }
        offset += (uint32_t)CMSG_ALIGN(header.cmsg_len);
    }
    return 0;
}

static uint32_t room_left(const struct socket_request *request)
{
    return request->control.size - request->outcome->control_size;
}

static void give_one(const struct socket_request *request, int type, const void *data,
                     uint32_t size)
{
    struct vfs_socket_outcome *outcome = request->outcome;
    uint32_t room = room_left(request);
    const struct cmsghdr header = {
        .cmsg_len = MIN(HEADER_BYTES + size, room), .cmsg_level = SOL_SOCKET, .cmsg_type = type};
    uint32_t offset = outcome->control_size;
    bool is_written =
        room >= HEADER_BYTES &&
        buffer_write(request->control, offset, &header, sizeof header) == 0 &&
        (room == HEADER_BYTES || buffer_write(request->control, offset + HEADER_BYTES, data,
                                              header.cmsg_len - HEADER_BYTES) == 0);
    if (is_written) {
        outcome->control_size += MIN((uint32_t)CMSG_SPACE(size), room);
    }
    if (!is_written || room < HEADER_BYTES + size) {
        outcome->flags |= MSG_CTRUNC;
    }
}

static void give_files(const struct socket_request *request, const struct parcel *parcel)
{
    struct process *process = request->caller->process;
    int32_t numbers[MOST_PASSED_FILES];
    uint32_t room = room_left(request);
    uint32_t most = room > HEADER_BYTES ? (room - HEADER_BYTES) / sizeof numbers[0] : 0;
    uint32_t count = 0;
    for (; count < MIN(most, parcel->count); count++) {
        numbers[count] = descriptor_reserve(process, 0);
        if (numbers[count] < 0) {
            break;
        }
        parcel->files[count]->references++;
        descriptor_install(process, numbers[count], parcel->files[count],
                           request->flags & MSG_CMSG_CLOEXEC ? O_CLOEXEC : 0);
    }
    if (count > 0) {
        give_one(request, SCM_RIGHTS, numbers, count * sizeof numbers[0]);
    }
    if (count < parcel->count) {
        request->outcome->flags |= MSG_CTRUNC;
    }
}

void ancillary_give(const struct socket_request *request, const struct sender *sender,
                    const struct parcel *parcel)
{
    if (sender) {
        give_one(request, SCM_CREDENTIALS, sender, sizeof *sender);
    }
    if (parcel) {
        give_files(request, parcel);
    }
}
