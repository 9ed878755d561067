/* The moves that are under way, and those whose reports their managers have yet to collect. */
#ifndef KERNEL_MOVE_MOVE_TABLE_H
#define KERNEL_MOVE_MOVE_TABLE_H

#include "kernel/process/process.h"

#define MOVES_AT_ONCE 16

struct move {
    endpoint_t manager; /* ENDPOINT_NONE while the entry is free */
    struct process *old;
    struct process *successor; /* NULL once the move has ended */
    enum scheduling_class manager_class;
    bool is_preparing;
    uint64_t early_callees;
    uint64_t timeout;
    uint64_t freeze_deadline;
    struct move_report report;
};

extern struct move moves[MOVES_AT_ONCE];

#define FOR_EACH_MOVE_UNDER_WAY(name)                                                              \
    for (struct move * (name) = moves; (name) < moves + MOVES_AT_ONCE; (name)++)                   \
        if ((name)->successor != NULL)

/* A free entry, or NULL if the component's move must wait for another to end. */
struct move *move_table_admit(const struct process *component);

/* The move that the process is either instance of, or NULL. */
struct move *move_table_find(const struct process *instance);

/* Lends the memory that is kept for moves, or takes it back, as the moves now stand. */
void move_table_update_loan(void);

/* Tells the manager that the move's report is ready. */
void move_table_announce(const struct move *move);

#endif
