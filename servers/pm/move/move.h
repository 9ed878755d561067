/* What the rest of pm tells the mover of --asr programs. docs/moving-programs.md has the design. */
#ifndef PM_MOVE_MOVE_H
#define PM_MOVE_MOVE_H

#include "servers/pm/process.h"

#include <riffle/placer_code.h>

/* What exec learns of an --asr program. */
struct mobile_start {
    uint64_t file_version;
    uint64_t file_digest;
    struct placer_span code; /* the whole segment */
    char obstacle[PM_REASON_SIZE];
};

/* mobile.c. These two return NULL without memory. */
struct mobile *mobile_create(const struct mobile_start *start);
struct mobile *mobile_copy(const struct mobile *parent);

/* Gives the process this record, which may be NULL, and frees the one that it had. */
void mobile_attach(struct process *process, struct mobile *mobile);
void mobile_free(struct mobile *mobile);

struct pm_seeds mobile_seeds(const struct process *process);

/* After FAULT_WATCHED. */
void mobile_has_run(struct process *process);

/* Keeps one process from moving while it is measured. NULL lets it move again. */
void mobile_hold(struct process *process);

/* turns.c */
void move_start(void);
uint64_t move_first_due(void); /* or PM_FOREVER */
void move_expire(void);

/* queue.c */
bool move_has_work(void);

/* job.c */
void move_slice(void);

/* Comes before any use or change of a process's threads or code. Ends a pause, one way or other. */
void move_settle(struct process *process);

/* plans.c. Frees all that only saves time, or else fails a move. False if there was nothing. */
bool move_drop_plans(void);

/* Tells a file from one that was changed by somebody who doesn't know the seed. */
uint64_t move_digest(const uint8_t *file, size_t size, const struct pm_seed *seed);

#endif
