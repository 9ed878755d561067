/* Where a thread's record and its thread-local data go, and those of the first thread. */
#include "interfaces/protocols/vm.h"
#include "libc/posix/signal_delivery.h"
#include "libc/thread/table.h"
#include <reent.h>
#include <string.h>

#define RECORD_ALIGNMENT 64

static struct thread plain_record; /* for a program that has no thread-local data */

struct _reent *__getreent(void)
{
    return __self()->reent;
}

static size_t alignment(void)
{
    size_t wanted = __startup->thread_storage.alignment;

    return wanted > RECORD_ALIGNMENT ? wanted : RECORD_ALIGNMENT;
}

size_t __thread_room(size_t size)
{
    return __startup->thread_storage.size + alignment() + size;
}

struct thread *__thread_place(uintptr_t end, size_t size)
{
    const struct pm_thread_storage *storage = &__startup->thread_storage;
    uintptr_t address = (end - size) & ~(alignment() - 1);

    memcpy((void *)(address - storage->size), (const void *)storage->image, storage->image_size);
    return (struct thread *)address;
}

static struct thread *map_record(void)
{
    static const char reason[] = "no memory for thread-local data";
    size_t size = (__thread_room(sizeof(struct thread)) + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
    int64_t address =
        ask_vm_map(ENDPOINT_VM, (struct vm_range){.size = size, .access = PAGE_READ | PAGE_WRITE});

    if (address < 0) {
        kernel_abort(reason, sizeof reason - 1);
    }
    return __thread_place((uintptr_t)address + size, sizeof(struct thread));
}

void __thread_start_first(const uintptr_t *first_frame)
{
    struct thread *first = __startup->thread_storage.size == 0 ? &plain_record : map_record();

    first->self = first;
    first->handle = FIRST_HANDLE;
    first->id = __startup->pid;
    first->reent = _impure_ptr;
    first->signals = &__startup->first_thread;
    first->stack = (struct thread_stack){.start = STACK_START, .end = (uintptr_t)__startup};
    first->first_frame = first_frame;
    __signal_uses_xsave = __startup->uses_xsave;
    kernel_upcall_register(__signal_entry, __startup, first);
}
