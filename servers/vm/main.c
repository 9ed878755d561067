/*
 * vm decides what is mapped where, and asks the kernel to do it. It calls nobody and puts off no
 * component's request, so every other process may wait for it.
 */
#include "extension.h"
#include "vm.h"

#include <riffle/heap.h>

DEFINE_DISPATCH(VM, vm);

/*
 * Each instance has its own, so one's memory tells nothing about the next one's choices. When a
 * server's heap grows depends on timing, so those heaps draw from the second, and a replayed seed
 * gives programs the same addresses.
 */
static struct random generators[2] RIFFLE_INSTANCE;
static bool generators_seeded RIFFLE_INSTANCE;
static bool serves_component_heap RIFFLE_INSTANCE;

void random_serve_heap_of(const struct space *space)
{
    serves_component_heap = !space->is_program;
}

uint64_t random_offset(uint64_t limit, uint64_t unit)
{
    for (size_t index = 0; !generators_seeded && index < 2; index++) {
        uint8_t seed[RANDOM_SEED_SIZE];
        if (kernel_random(seed, sizeof seed) < 0) {
            component_abort("the kernel gave no entropy");
        }
        random_seed(&generators[index], seed);
    }
    generators_seeded = true;
    return random_below(&generators[serves_component_heap], limit / unit) * unit;
}

int64_t serve_vm_space_change(endpoint_t, const struct vm_space *wanted, struct buffer buffer)
{
    struct space_change changes[VM_CHANGES_MAX];
    struct space *space = space_of_program(wanted->space);
    if (space == NULL) {
        return -ESRCH;
    }
    if (buffer.size > sizeof changes || buffer.size % sizeof *changes != 0) {
        return -EINVAL;
    }
    int error = buffer_read(buffer, 0, changes, buffer.size);
    for (size_t index = 0; error == 0 && index < buffer.size / sizeof *changes; index++) {
        error = mapping_change(space, &changes[index]);
    }
    return error;
}

int64_t serve_vm_space_create(endpoint_t)
{
    return space_create();
}

int64_t serve_vm_space_fork(endpoint_t, const struct vm_space *wanted)
{
    struct space *program = space_of_program(wanted->space);
    return program == NULL ? -ESRCH : space_fork(program);
}

int64_t serve_vm_space_destroy(endpoint_t sender, const struct vm_space *wanted)
{
    bool is_programs = space_of_program(wanted->space) != NULL;
    if (is_programs != (sender == ENDPOINT_PM)) {
        return is_programs ? -EPERM : -ESRCH;
    }
    return space_destroy(wanted->space);
}

int64_t serve_vm_settle(endpoint_t)
{
    while (teardown_hurry()) {
        /* Each turn frees some. */
    }
    return 0;
}

int64_t serve_vm_map_file(endpoint_t, const struct vm_file_range *range)
{
    return mapping_file(range);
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

int64_t serve_vm_map(endpoint_t owner, const struct vm_range *wanted)
{
    struct space *space = space_of_process(owner);
    return space == NULL ? -ENOMEM : mapping_map(space, wanted);
}

int64_t serve_vm_unmap(endpoint_t owner, const struct vm_range *wanted)
{
    struct space *space = space_of_process(owner);
    return space == NULL ? -ENOMEM : mapping_unmap(space, wanted);
}

int64_t serve_vm_protect(endpoint_t owner, const struct vm_range *wanted)
{
    struct space *space = space_of_process(owner);
    return space == NULL ? -ENOMEM : protect(space, wanted);
}

int64_t serve_vm_check(endpoint_t owner, const struct vm_range *wanted)
{
    struct space *space = space_of_process(owner);
    return space == NULL ? -ENOMEM : mapping_check(space, wanted);
}

static int64_t on_call(const struct message *request, struct payload *reply)
{
    serves_component_heap = false;
    return vm_dispatch(request->sender, request, reply);
}

/* Nobody needs to wait while a space is taken apart. */
static void on_send(const struct message *message)
{
    int64_t error = vm_admit(message) == 0 ? on_call(message, NULL) : 0;
    if (error < 0) {
        component_log("could not destroy a space for endpoint %u: error %ld", message->sender,
                      -error);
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
    struct payload reply = {0};
    bool served_before = serves_component_heap;
    int64_t result = vm_dispatch(ENDPOINT_NONE, request, &reply);
    serves_component_heap = served_before;
    request->payload = reply;
    return result;
}

static void on_slice(void)
{
    teardown_slice();
    extension_slice();
}

const struct component component = {.slice = on_slice, .call = on_call, .send = on_send};
