/*
 * The store: a space in which nobody runs, holding the pages of files that programs map with
 * MAP_SHARED. vfs decides what they hold and who gets them. It never maps them itself, so its moves
 * don't concern them.
 */
#include "vm.h"

static struct space *store;

static int64_t create(const struct vm_stored *request)
{
    const struct space *payer = space_of_process(request->process);
    if (payer == NULL || !space_may_take(payer, request->size)) {
        return -ENOMEM;
    }
    if (store == NULL) {
        int64_t handle = space_create();
        if (handle < 0) {
            return -ENOMEM;
        }
        store = space_of_program((space_t)handle);
    }
    struct vm_range range = {
        .size = request->size, .access = PAGE_READ | PAGE_WRITE, .flags = VM_MAP_SHARED};
    return mapping_map(store, &range);
}

static int share(const struct vm_stored *request)
{
    struct space *space = space_of_process(request->process);
    if (space == NULL || !space->is_program) {
        return -ESRCH;
    }
    struct space_change copy = {
        .operation = SPACE_COPY,
        .access = request->access,
        .address = request->address,
        .size = request->size,
        .source_address = request->place,
        .source = store->handle,
    };
    return mapping_share(space, &copy, request->may_write);
}

static int transfer(uint64_t place, struct buffer buffer, bool is_write)
{
    uint8_t bytes[PAGE_BYTES];
    int error = 0;
    for (size_t done = 0; error == 0 && done < buffer.size; done += sizeof bytes) {
        size_t size = buffer.size - done < sizeof bytes ? buffer.size - done : sizeof bytes;
        if (is_write) {
            error = buffer_read(buffer, done, bytes, size);
            error = error ? error : kernel_space_write(store->handle, place + done, bytes, size);
        } else {
            error = kernel_space_read(store->handle, place + done, bytes, size);
            error = error ? error : buffer_write(buffer, done, bytes, size);
        }
    }
    return error;
}

int64_t store_serve(const struct message *request)
{
    const struct vm_stored *stored = PAYLOAD_AS(const struct vm_stored, &request->payload);
    if (request->type == VM_STORE_CREATE) {
        return create(stored);
    }
    if (store == NULL) {
        return -EINVAL;
    }
    if (request->type == VM_STORE_FREE) {
        struct space_change unmap = {
            .operation = SPACE_UNMAP, .address = stored->place, .size = stored->size};
        return mapping_change(store, &unmap);
    }
    if (request->type == VM_STORE_MAP) {
        return share(stored);
    }
    return transfer(stored->place, request->buffers[0], request->type == VM_STORE_WRITE);
}
