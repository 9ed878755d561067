/* The allocator's one way to vm, which a seal closes. */
#include "internal.h"

#include <riffle/ipc.h>

bool __heap_sealed;

__attribute__((weak)) int64_t heap_call_vm(struct message *request)
{
    return ipc_call(ENDPOINT_VM, request);
}

int64_t __heap_request(struct message *request)
{
    return __heap_sealed ? -ENOMEM : heap_call_vm(request);
}
