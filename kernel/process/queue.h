/* A line of processes. A process stands in at most one: ready, or waiting for one thing. */
#ifndef KERNEL_PROCESS_QUEUE_H
#define KERNEL_PROCESS_QUEUE_H

#include "kernel/process/process.h"

struct queue {
    struct process *first;
    struct process *last;
};

static inline void queue_insert(struct queue *queue, struct process *process,
                                struct process *previous, struct process *next)
{
    process->queue = queue;
    process->previous = previous;
    process->next = next;
    *(previous != NULL ? &previous->next : &queue->first) = process;
    *(next != NULL ? &next->previous : &queue->last) = process;
}

static inline void queue_append(struct queue *queue, struct process *process)
{
    queue_insert(queue, process, queue->last, NULL);
}

static inline void queue_prepend(struct queue *queue, struct process *process)
{
    queue_insert(queue, process, NULL, queue->first);
}

/* Behind all of a higher priority, and behind those of its own unless it `goes_first`. */
static inline void queue_insert_by_priority(struct queue *queue, struct process *process,
                                            bool goes_first)
{
    struct process *previous = queue->last;

    while (previous != NULL && previous->priority < process->priority + goes_first) {
        previous = previous->previous;
    }
    queue_insert(queue, process, previous, previous != NULL ? previous->next : queue->first);
}

/* From whichever queue it is in, if any. */
static inline void queue_leave(struct process *process)
{
    struct queue *queue = process->queue;

    if (queue != NULL) {
        *(process->previous != NULL ? &process->previous->next : &queue->first) = process->next;
        *(process->next != NULL ? &process->next->previous : &queue->last) = process->previous;
        process->queue = NULL;
    }
}

static inline struct process *queue_take(struct queue *queue)
{
    struct process *process = queue->first;

    if (process != NULL) {
        queue_leave(process);
    }
    return process;
}

#endif
