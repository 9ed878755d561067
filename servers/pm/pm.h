/*
 * What pm's files offer each other. A request's handler gets the caller's record, or NULL for a
 * component, and returns a value, a negated errno or REPLY_LATER.
 */
#ifndef PM_PM_H
#define PM_PM_H

#include "servers/pm/process.h"

#include <errno.h>
#include <riffle/component.h>
#include <signal.h>

DECLARE_HANDLERS(PM, struct process *);

/* fork.c */
void fork_init(void);

/* family.c */
#define ANY_GROUP 0

/* `parent` may be NULL. */
void family_set_parent(struct process *process, struct process *parent);

/* Follows any change of the process's life, event or group. */
void family_refile(struct process *process);

/* These return NULL if there is none. */
struct process *family_first_child(struct process *parent);
struct process *family_next_sibling(struct process *child);
struct process *family_find_child(struct process *parent, enum news news, int32_t process_group);

/* exec_queue.c */
int exec_queue_join(struct process *caller, const struct message *request);
void exec_queue_leave(struct process *process);
bool exec_queue_has_turn(const struct process *process);
const struct message *exec_queue_first(void);

/* exec.c */
void exec_abandon(struct process *process);
int exec_init(struct process *init, const char *path);

/* exit.c */
void exit_begin(struct process *process, int32_t code, int32_t status);
void exit_finish(void);
bool exit_has_work(void);

/* wait.c */
void wait_announce(struct process *child);

/* job.c */
bool job_is_orphaned(int32_t process_group);
bool job_is_anchored_by_parent(const struct process *process);
void job_hang_up_if_orphaned(int32_t process_group);
void job_stop(struct process *process, int signal);
void job_continue(struct process *process);

/* credentials.c */
void credentials_tell_kernel(const struct process *process);

/* signal.c */
struct pm_signal_state signal_state(const struct process *process);
int signal_send(struct process *process, const struct pm_signal *signal);
void signal_from_system(struct process *process, int number);
void signal_publish(struct process *process);
void signal_discard(struct process *process, uint64_t signals);
void signal_withdraw(struct process *process, int32_t timer_id);
void signal_interrupt(struct process *process);
int64_t signal_check(struct process *caller, uint64_t discarded);

/* kill.c */
void kill_group(const struct pm_signal_group *request);

/* fault.c */
void fault_handle(struct process *process, const struct fault *fault);

/* oom.c. oom_make_room is true if another's exit is under way, so that a retry may work. */
bool oom_make_room(const struct process *caller);
void oom_handle_fault(struct process *process, uint64_t address);
bool oom_is_overdrawn(const struct process *process);

/* timer.c */
void timer_update(struct process *process);
void timer_expire(void);
uint64_t timer_advance(struct interval_timer *timer, uint64_t now);
uint64_t timer_due(const struct interval_timer *timer, uint64_t now);
uint64_t timer_read_clock(const struct process *process, enum pm_clock clock);
void timer_exchange(struct interval_timer *timer, uint64_t now, const struct pm_timer *request,
                    struct pm_timer *old);

/* created_timer.c */
void created_timer_delete_all(struct process *process);
int64_t created_timer_request(struct process *caller, const struct pm_timer *request,
                              struct pm_timer *old);
uint64_t created_timer_first_due(const struct process *process, enum pm_clock clock, uint64_t now);
void created_timer_check_all(struct process *process);
void created_timer_signal_taken(struct process *process, int32_t id);

/* resource.c */
void resource_set_defaults(struct process *process);
struct process_usage resource_usage(const struct process *process);
uint64_t resource_cpu_ns(const struct process *process);
void resource_measure(struct process *process);
void resource_add(struct process_usage *total, const struct process_usage *usage);

#endif
