/*
 * The calls to exec whose programs are too large to read at once. The first is served again in each
 * slice. The others hold nothing but their place, so no number of them takes what root needs.
 */
#include "servers/pm/pm.h"

#include <stdlib.h>

struct queued_exec {
    struct message request;
    TAILQ_ENTRY(queued_exec) in_queue;
};

static TAILQ_HEAD(, queued_exec) queue = TAILQ_HEAD_INITIALIZER(queue);

int exec_queue_join(struct thread *thread, const struct message *request)
{
    struct process *caller = thread->process;

    if (caller->queued_exec != NULL) {
        return 0;
    }
    struct queued_exec *queued = malloc(sizeof *queued);
    if (queued == NULL) {
        return -ENOMEM;
    }
    queued->request = *request;
    caller->queued_exec = queued;
    caller->execing = thread;
    if (process_is_root(caller) && !TAILQ_EMPTY(&queue)) {
        TAILQ_INSERT_AFTER(&queue, TAILQ_FIRST(&queue), queued, in_queue);
    } else {
        TAILQ_INSERT_TAIL(&queue, queued, in_queue);
    }
    return 0;
}

void exec_queue_leave(struct process *process)
{
    if (process->queued_exec != NULL) {
        TAILQ_REMOVE(&queue, process->queued_exec, in_queue);
        free(process->queued_exec);
        process->queued_exec = NULL;
        process->execing = NULL;
    }
}

bool exec_queue_has_turn(const struct process *process)
{
    return process->queued_exec == TAILQ_FIRST(&queue);
}

const struct message *exec_queue_first(void)
{
    return TAILQ_EMPTY(&queue) ? NULL : &TAILQ_FIRST(&queue)->request;
}
