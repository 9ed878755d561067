/* pm's requests to vm. */
#include "servers/pm/memory.h"

#include <riffle/component.h>

struct space_change *memory_add(struct change_list *list, enum space_operation operation,
                                uint64_t start, uint64_t end, uint32_t access)
{
    if (list->count == VM_CHANGES_MAX) {
        component_abort("too many changes to one space");
    }
    struct space_change *change = &list->changes[list->count++];
    *change = (struct space_change){
        .operation = operation,
        .access = access,
        .address = start,
        .size = end - start,
    };
    return change;
}

static struct message about_space(enum vm_request type, space_t space)
{
    struct message message = {.type = type};
    PAYLOAD_AS(struct vm_space, &message.payload)->space = space;
    return message;
}

static int request_space(enum vm_request type, space_t original, space_t *space)
{
    struct message message = about_space(type, original);
    int64_t result = ipc_call(ENDPOINT_VM, &message);
    if (result < 0) {
        return (int)result;
    }
    *space = (space_t)result;
    return 0;
}

int memory_create(space_t *space)
{
    return request_space(VM_SPACE_CREATE, SPACE_NONE, space);
}

int memory_clone(space_t original, space_t *space)
{
    return request_space(VM_SPACE_FORK, original, space);
}

int memory_change(space_t space, const struct change_list *list)
{
    struct message message = about_space(VM_SPACE_CHANGE, space);
    message.buffers[0] = buffer_in(list->changes, list->count * sizeof list->changes[0]);
    return (int)ipc_call(ENDPOINT_VM, &message);
}

void memory_destroy(space_t space)
{
    struct message message = about_space(VM_SPACE_DESTROY, space);
    if (ipc_send(ENDPOINT_VM, &message) != 0) {
        ipc_call(ENDPOINT_VM, &message);
    }
}

/* vm takes what was sent to it before any call, so a call about no space will do. */
void memory_settle(void)
{
    struct message message = about_space(VM_SPACE_DESTROY, SPACE_NONE);
    ipc_call(ENDPOINT_VM, &message);
}

uint64_t memory_random_below(uint64_t limit)
{
    uint64_t value;
    if (kernel_random(&value, sizeof value) != 0) {
        component_abort("no random bytes");
    }
    return value % limit;
}
