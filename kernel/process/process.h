/*
 * A process: one thread in one space, which a program's other threads share. It has no kernel
 * stack, so a blocked process is only this.
 */
#ifndef KERNEL_PROCESS_PROCESS_H
#define KERNEL_PROCESS_PROCESS_H

#include "kernel/arch/x86_64/fpu.h"
#include "kernel/arch/x86_64/selectors.h"
#include "kernel/memory/space.h"

enum process_state {
    STATE_RUNNABLE,
    STATE_CALLING,   /* in its callee's queue */
    STATE_AWAITING,  /* its callee has the call */
    STATE_WAITING,   /* on a futex */
    STATE_RECEIVING, /* a component at the top of its loop */
    STATE_FROZEN,    /* likewise, but messages queue up while it is moved */
    STATE_FREEZING,  /* a new instance, waiting for the old one to get there */
};

/* A buffer of the last call, and how much of it has the pages that it needs; see loan.h. */
struct loan {
    struct buffer buffer;
    uint64_t ready_bytes;
};

struct cpu_time {
    uint64_t total_ns;
    uint64_t system_ns; /* the part of it that was not spent in its own code */
};

struct process {
    struct registers registers; /* while it calls, they hold the message and so the grants */
    struct fpu_state fpu;
    uint64_t selectors; /* out of date while it is cpu.selectors_owner */
    virtual_t thread_pointer;
    struct space *space;
    struct process *previous_thread; /* of a program's space */
    struct process *next_thread;
    struct component *component; /* NULL for a program */
    struct process *callee;

    struct queue *queue;
    struct process *previous;
    struct process *next;

    endpoint_t endpoint;
    endpoint_t supervisor;
    enum process_state state;
    enum scheduling_class scheduling_class;
    enum scheduling_class rank; /* the same, except while it is lent a turn */
    uint32_t call_number;       /* the generation of its grants */
    uint32_t rights;            /* a program's */
    uint32_t label;             /* a component's is its client's; see cut_off.h */
    uint64_t last_turn;         /* the tick in which it last ran */
    uint8_t priority;           /* see struct standing for these three */
    bool keeps_turn;
    int16_t niceness;
    int16_t turns_owed; /* by its niceness: those to miss, or below zero, ticks to go on for */
    struct cpu_time time;
    struct cpu_time program_time; /* of a leader: that of all threads */
    struct loan loans[MESSAGE_BUFFERS];

    uint64_t deadline_ns;    /* of its futex wait */
    uint32_t deadline_place; /* see deadline.c; zero if it has none */
    struct fault fault;

    virtual_t upcall_entry;
    virtual_t upcall_stack;
    bool upcalls_enabled;
    bool upcall_pending;
    bool is_stopped : 1; /* bits, so that the scheduler tests all at once */
    bool is_held : 1;    /* by a page lock */
    bool is_paused : 1;  /* while its code moves */
    bool is_watched : 1;
    bool uses_fpu;
    bool opens_tables; /* see keys.h */
    bool serves_move;  /* what it does now is nobody's work; see work.h */
    virtual_t awaited_address;
    uint64_t held_since_ns;
};

static inline struct message *process_message(struct process *process)
{
    return (struct message *)&process->registers;
}

/* A process lies in either half of its frame, and changes sides when the kernel moves. */
#define PROCESS_ROOM (PAGE_BYTES / 2)

/* NULL if there is none. */
struct process *process_in_slot(unsigned slot);
struct process *process_find(endpoint_t endpoint);

/* A stopped process in a free slot of [first, end), or NULL. A fixed slot has no generation. */
struct process *process_allocate(unsigned first, unsigned end);
void process_free(struct process *process);

/* Reads a struct process_start from the current process, for a space that nobody runs in. */
int process_read_start(virtual_t address, enum frame_pool pool, struct process_start *start);

/* Points the process at a start that process_read_start accepted. */
void process_begin(struct process *process, const struct process_start *start);

void process_set_space(struct process *process, struct space *space);

#define FOR_EACH_THREAD(name, space)                                                               \
    for (struct process * (name) = (space)->threads; (name) != NULL; (name) = (name)->next_thread)

#endif
