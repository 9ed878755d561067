/* A binary heap, counted from one: no deadline is sooner than the one at half its place. */
#include "kernel/process/deadline.h"

static struct process *heap[ENDPOINT_SLOTS];
static uint32_t count;

static void put(struct process *process, uint32_t place)
{
    heap[place] = process;
    process->deadline_place = place;
}

/* Puts a process into an empty place, or as far above or below it as it belongs. */
static void settle(struct process *process, uint32_t place)
{
    for (; place > 1 && heap[place / 2]->deadline_ns > process->deadline_ns; place /= 2) {
        put(heap[place / 2], place);
    }
    for (uint32_t child; (child = 2 * place) <= count; place = child) {
        child += child < count && heap[child + 1]->deadline_ns < heap[child]->deadline_ns;
        if (heap[child]->deadline_ns >= process->deadline_ns) {
            break;
        }
        put(heap[child], place);
    }
    put(process, place);
}

void deadline_set(struct process *process, uint64_t deadline_ns)
{
    process->deadline_ns = deadline_ns;
    settle(process, ++count);
}

void deadline_clear(struct process *process)
{
    if (process->deadline_place == 0) {
        return;
    }
    struct process *last = heap[count];
    heap[count--] = NULL;
    if (last != process) {
        settle(last, process->deadline_place);
    }
    process->deadline_place = 0;
}

struct process *deadline_first(void)
{
    return heap[1];
}
