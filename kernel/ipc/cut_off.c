#include "kernel/ipc/cut_off.h"
#include "kernel/calls.h"
#include "kernel/memory/copy.h"
#include "kernel/process/process.h"

uint64_t cut_off_slots;

static struct cut_off entries[CUT_OFF_LIMIT];
static unsigned entry_count;

bool cut_off_has(uint32_t label, endpoint_t component)
{
    for (unsigned i = 0; i < entry_count && ENDPOINT_SLOT(component) < COMPONENT_SLOTS; i++) {
        if (entries[i].label == label && (entries[i].slots & BIT(ENDPOINT_SLOT(component)))) {
            return true;
        }
    }
    return false;
}

int64_t serve_kernel_cut_off_set(struct process *, virtual_t list, size_t count)
{
    struct cut_off given[CUT_OFF_LIMIT];
    int result = count <= CUT_OFF_LIMIT ? copy_in(given, list, count * sizeof *given) : -EINVAL;

    if (result != 0) {
        return result;
    }
    entry_count = (unsigned)count;
    cut_off_slots = 0;
    for (unsigned i = 0; i < entry_count; i++) {
        entries[i] = given[i];
        cut_off_slots |= given[i].slots;
    }
    return 0;
}

int64_t serve_kernel_work_for(struct process *caller, uint32_t label, endpoint_t server)
{
    caller->label = label;
    return cut_off_has(label, server) ? -EACCES : 0;
}
