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

static int take_space(int64_t result, space_t *space)
{
    if (result < 0) {
        return (int)result;
    }
    *space = (space_t)result;
    return 0;
}

int memory_create(space_t *space)
{
    return take_space(ask_vm_space_create(ENDPOINT_VM), space);
}

int memory_clone(space_t original, space_t *space)
{
    return take_space(ask_vm_space_fork(ENDPOINT_VM, (struct vm_space){original}), space);
}

int memory_change(space_t space, const struct change_list *list)
{
    struct buffer changes = buffer_in(list->changes, list->count * sizeof list->changes[0]);
    return (int)ask_vm_space_change(ENDPOINT_VM, (struct vm_space){space}, changes);
}

void memory_destroy(space_t space)
{
    union vm_space_destroy_call call = vm_space_destroy_call((struct vm_space){space});
    if (ipc_send(ENDPOINT_VM, &call.message) != 0) {
        ipc_call(ENDPOINT_VM, &call.message);
    }
}

/* vm takes what was sent to it before any call. */
void memory_settle(void)
{
    ask_vm_settle(ENDPOINT_VM);
}

uint64_t memory_random_below(uint64_t limit)
{
    uint64_t value;
    if (kernel_random(&value, sizeof value) != 0) {
        component_abort("no random bytes");
    }
    return value % limit;
}
