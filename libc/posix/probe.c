#include "libc/posix/probe.h"

#include <errno.h>
#include <riffle/bounds.h>
#include <riffle/ipc.h>
#include <signal.h>

struct probe_places {
    uintptr_t start;
    uintptr_t length; /* of __probe_length, which comes last */
    uintptr_t end;    /* a `ret` */
};

extern const struct probe_places __probe_places;

bool __probe_pages(bool writes, const void *memory, size_t size)
{
    int64_t result = 0;
    for (size_t done = 0; done < size && result == 0; done += PAGE_BYTES) {
        size_t end = size - done < PAGE_BYTES ? size : done + PAGE_BYTES;
        result = __probe_ends(writes, (uintptr_t)memory + done, (uintptr_t)memory + end - 1);
    }
    return result >= 0;
}

static bool is_bounds_error(const struct pm_signal *signal)
{
    struct system_info system;
    return signal->fault_kind == FAULT_BOUNDS ||
           (signal->fault_kind == FAULT_UNMAPPED && signal->value >= HEAP_START &&
            signal->value < HEAP_END && kernel_system_info(&system) == 0 &&
            system.options.heap != HEAP_PLAIN);
}

bool __probe_recover(const struct pm_signal *signal, struct registers *registers)
{
    if (!signal->is_fault || (signal->number != SIGSEGV && signal->number != SIGBUS) ||
        registers->rip < __probe_places.start || registers->rip >= __probe_places.end) {
        return false;
    }
    bool is_reported = is_bounds_error(signal);
    if (is_reported && registers->rip >= __probe_places.length) {
        return false; /* this is the real access */
    }
    if (signal->is_fatal) {
        ask_pm_recover(ENDPOINT_PM);
    }
    registers->rax = is_reported ? PROBE_BOUNDS_ERROR : (uint64_t)-EFAULT;
    registers->rip = __probe_places.end;
    return true;
}
