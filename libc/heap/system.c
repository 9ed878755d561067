/* What the allocator needs of the system: the boot's mode, and a way to vm that a seal closes. */
#include "internal.h"

#include <errno.h>
#include <riffle/ipc.h>

/* A pointer in data, because no instruction can reach an absent symbol from a placed image. */
extern const Elf64_Ehdr __ehdr_start __attribute__((weak));
const Elf64_Ehdr *volatile __heap_elf_header = &__ehdr_start;

int __heap_mode = HEAP_MODE_UNKNOWN;
bool __heap_sealed;
bool __heap_has_protected_pages;
struct __lock __heap_lock;

int __heap_learn_mode(void)
{
    struct system_info system;
    if (kernel_system_info(&system) < 0) {
        __heap_abort("the kernel did not tell the heap's mode");
    }
    __heap_mode = system.options.heap;
    return __heap_mode;
}

__attribute__((weak)) int64_t heap_call_vm(struct message *request)
{
    return ipc_call(ENDPOINT_VM, request);
}

int64_t __heap_request(struct message *request)
{
    return __heap_sealed ? -ENOMEM : heap_call_vm(request);
}

void *__heap_exhausted(void)
{
    errno = ENOMEM;
    return NULL;
}
