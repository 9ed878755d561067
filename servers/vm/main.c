/*
 * vm decides what is mapped where, and asks the kernel to do it. It calls nobody and puts off no
 * component's request, so every other process may wait for it.
 */
#include "extension.h"
#include "vm.h"

#include <riffle/heap.h>

/* Each instance has its own, so one's memory tells nothing about the next one's choices. */
static struct random generator RIFFLE_INSTANCE;
static bool generator_seeded RIFFLE_INSTANCE;

uint64_t random_offset(uint64_t limit, uint64_t unit)
{
    if (!generator_seeded) {
        uint8_t seed[RANDOM_SEED_SIZE];
        if (kernel_random(seed, sizeof seed) < 0) {
            component_abort("the kernel gave no entropy");
        }
        random_seed(&generator, seed);
        generator_seeded = true;
    }
    return random_below(&generator, limit / unit) * unit;
}

static int change_space(struct space *space, struct buffer buffer)
{
    struct space_change changes[VM_CHANGES_MAX];
    if (buffer.size > sizeof changes || buffer.size % sizeof *changes != 0) {
        return -EINVAL;
    }
    int error = buffer_read(buffer, 0, changes, buffer.size);
    for (size_t index = 0; error == 0 && index < buffer.size / sizeof *changes; index++) {
        error = mapping_change(space, &changes[index]);
    }
    return error;
}

static int64_t serve_manager(const struct message *request)
{
    space_t handle = PAYLOAD_AS(const struct vm_space, &request->payload)->space;
    struct space *program = space_of_program(handle);
    if (request->sender == ENDPOINT_RM && request->type == VM_SPACE_DESTROY && program == NULL) {
        return space_destroy(handle);
    }
    if (request->sender != ENDPOINT_PM) {
        return -EPERM;
    }
    if (request->type == VM_SPACE_CREATE) {
        return space_create();
    }
    while (handle == SPACE_NONE && teardown_hurry()) {
        /* pm wants to know how much memory there is. */
    }
    if (program == NULL) {
        return -ESRCH;
    }
    if (request->type == VM_SPACE_FORK) {
        return space_fork(program);
    }
    return request->type == VM_SPACE_DESTROY ? space_destroy(handle)
                                             : change_space(program, request->buffers[0]);
}

static int protect(struct space *space, const struct vm_range *range)
{
    struct space_change change = {.operation = SPACE_PROTECT,
                                  .access = range->access,
                                  .address = range->address,
                                  .size = range->size};
    int error = mapping_check(space, range);
    return error < 0 || range->size == 0 ? error : mapping_change(space, &change);
}

static int64_t serve_owner(endpoint_t owner, const struct message *request)
{
    struct space *space = space_of_process(owner);
    if (space == NULL) {
        return -ENOMEM;
    }
    const struct payload *payload = &request->payload;
    switch (request->type) {
    case VM_MAP:
        return mapping_map(space, PAYLOAD_AS(const struct vm_range, payload));
    case VM_UNMAP:
        return mapping_unmap(space, PAYLOAD_AS(const struct vm_range, payload));
    case VM_PROTECT:
        return protect(space, PAYLOAD_AS(const struct vm_range, payload));
    case VM_CHECK:
        return mapping_check(space, PAYLOAD_AS(const struct vm_range, payload));
    default:
        return heap_serve(space, request);
    }
}

static int64_t on_call(const struct message *request, struct payload *reply)
{
    (void)reply;
    if (request->type >= VM_SPACE_CREATE && request->type <= VM_SPACE_CHANGE) {
        return serve_manager(request);
    }
    if (request->type == VM_MAP_FILE) {
        const struct vm_file_range *range =
            PAYLOAD_AS(const struct vm_file_range, &request->payload);
        return request->sender == ENDPOINT_VFS ? mapping_file(range) : -EPERM;
    }
    return serve_owner(request->sender, request);
}

/* Nobody needs to wait while a space is taken apart. */
static void on_send(const struct message *message)
{
    if (message->type == VM_SPACE_DESTROY) {
        int error = (int)serve_manager(message);
        if (error < 0) {
            component_log("could not destroy a space for endpoint %u: error %d", message->sender,
                          -error);
        }
    }
}

/* An instance is a client of the old one until it has taken over. Then it serves itself. */
static bool serving RIFFLE_INSTANCE;

int64_t heap_call_vm(struct message *request)
{
    if (!serving) {
        /* A call to one's own endpoint is refused, and that tells the two cases apart. */
        int64_t result = ipc_call(ENDPOINT_VM, request);
        if (result != -EDEADLK && result != -EPERM) {
            return result;
        }
        serving = true;
    }
    return serve_owner(ENDPOINT_NONE, request);
}

static void on_slice(void)
{
    teardown_slice();
    extension_slice();
}

const struct component component = {.slice = on_slice, .call = on_call, .send = on_send};
