/* What a supervisor needs to move a program's code: to hold it still, and to change where it is. */
#include "kernel/move/program.h"

#include "kernel/calls.h"
#include "kernel/memory/copy.h"
#include "kernel/memory/shadow.h"
#include "kernel/process/fault.h"
#include "kernel/process/scheduler.h"

/* NULL unless it is a thread of one of the caller's programs. */
static struct process *own_thread(const struct process *caller, endpoint_t endpoint)
{
    struct process *thread = process_find(endpoint);

    return thread != NULL && thread->component == NULL && thread->supervisor == caller->endpoint
               ? thread
               : NULL;
}

/*
 * A thread keeps its place among those that are ready, unless its turn comes during the pause. If
 * each pause sent it to the back, a program that is paused often would never run.
 */
int64_t serve_kernel_program_pause(struct process *caller, endpoint_t endpoint,
                                   enum program_pause how)
{
    const struct process *member = own_thread(caller, endpoint);

    if (member == NULL) {
        return -ESRCH;
    }
    FOR_EACH_THREAD (thread, member->space) {
        bool was_paused = thread->is_paused;
        thread->is_paused = how == PROGRAM_PAUSED;
        thread->is_watched = how == PROGRAM_WATCHED;
        if (was_paused && thread->state == STATE_RUNNABLE && thread->queue == NULL) {
            scheduler_wake(thread);
        }
    }
    return 0;
}

void program_hold_back(struct process *woken)
{
    if (woken->is_paused) {
        return;
    }
    FOR_EACH_THREAD (thread, woken->space) {
        thread->is_watched = false;
    }
    fault_raise(woken, (struct fault){.kind = FAULT_WATCHED});
}

int64_t serve_kernel_program_shift(struct process *caller, endpoint_t endpoint, int64_t distance)
{
    struct process *thread = own_thread(caller, endpoint);

    if (thread == NULL || !thread->is_paused ||
        thread->registers.rip + (uint64_t)distance >= USER_END) {
        return thread == NULL ? -ESRCH : -EINVAL;
    }
    thread->registers.rip += (uint64_t)distance;
    return 0;
}

static int patch_word(struct space *space, const struct word_patch *patch)
{
    uint64_t word;
    int result = copy_from_space(&word, space, patch->address, sizeof word);

    if (result != 0 || word != patch->before) {
        return result;
    }
    /* A shadow that differs stays so, or a move would make a forged return address good. */
    uint64_t *shadow;
    result = shadow_find_word(space, patch->address, &shadow);
    result =
        result != 0 ? result : copy_to_space(space, patch->address, &patch->after, sizeof word);
    if (result == 0 && shadow != NULL && *shadow == patch->before) {
        *shadow = patch->after;
    }
    return result;
}

int64_t serve_kernel_program_patch(struct process *caller, endpoint_t endpoint, virtual_t patches,
                                   size_t count)
{
    const struct process *thread = own_thread(caller, endpoint);
    struct word_patch patch;
    size_t done = 0;

    if (thread == NULL || count > PATCHES_AT_ONCE) {
        return thread == NULL ? -ESRCH : -EINVAL;
    }
    while (done < count && copy_in(&patch, patches + done * sizeof patch, sizeof patch) == 0 &&
           patch.address % sizeof(uint64_t) == 0 && patch_word(thread->space, &patch) == 0) {
        done++;
    }
    return (int64_t)done;
}
