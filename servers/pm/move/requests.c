/* What `rerand`, and the programs that move, ask about moves. */
#include "servers/pm/files.h"
#include "servers/pm/loader.h"
#include "servers/pm/move/mobile.h"

#include <stdlib.h>
#include <string.h>

static bool may_inspect(const struct process *caller)
{
    struct system_info system = {0};

    kernel_system_info(&system);
    return process_is_root(caller) && system.options.inspect;
}

static int wait_for(struct thread *thread, struct job *job)
{
    struct asker *asker = SLIST_FIRST(&job->askers);

    while (asker != NULL && asker->endpoint != thread->endpoint) {
        asker = SLIST_NEXT(asker, next);
    }
    if (asker == NULL) {
        asker = malloc(sizeof *asker);
        if (asker == NULL) {
            return -ENOMEM;
        }
        asker->endpoint = thread->endpoint;
        SLIST_INSERT_HEAD(&job->askers, asker, next);
    }
    thread->held = HELD_MOVE;
    thread->moved_pid = job->mobile->process->pid;
    return 0;
}

void requests_answer(struct job *job, int64_t result)
{
    struct process *process = job->mobile->process;

    FOR_EACH_THREAD (thread, process) {
        if (thread->held == HELD_OFFER) {
            thread_answer(thread, 0, NULL);
        }
    }
    while (!SLIST_EMPTY(&job->askers)) {
        struct asker *asker = SLIST_FIRST(&job->askers);
        struct thread *thread = thread_by_endpoint(asker->endpoint);
        if (thread != NULL && thread->held == HELD_MOVE && thread->moved_pid == process->pid) {
            thread_answer(thread, result, NULL);
        }
        SLIST_REMOVE_HEAD(&job->askers, next);
        free(asker);
    }
}

/* Only root may have a program take more than its share of pm's time. */
static struct job *begin_on_request(struct mobile *mobile, const struct process *asker)
{
    struct job *job = job_create(mobile);

    if (job != NULL && process_is_root(asker)) {
        queue_resume(job);
    } else if (job != NULL) {
        uint64_t rested_ns = turns_rested_ns(mobile);
        job->began_ns = rested_ns > job->began_ns ? rested_ns : job->began_ns;
        turns_wake_at(mobile, job->began_ns);
    }
    return job;
}

int64_t serve_pm_move(struct thread *caller, const struct pm_move *request)
{
    const struct process *target = process_by_pid(request->pid);

    if (target == NULL || !process_is_alive(target)) {
        return -ESRCH;
    }
    if (!kill_is_allowed(caller->process, target) ||
        (request->fails && !may_inspect(caller->process))) {
        return -EPERM;
    }
    struct mobile *mobile = target->mobile;
    if (mobile == NULL || mobile->is_left_alone) {
        return mobile == NULL ? -ENOEXEC : -ECANCELED;
    }
    struct job *job = mobile->job != NULL ? mobile->job : begin_on_request(mobile, caller->process);
    if (job == NULL || wait_for(caller, job) != 0) {
        return -ENOMEM;
    }
    job->fails |= request->fails != 0;
    return REPLY_LATER;
}

int64_t serve_pm_move_offer(struct thread *caller)
{
    const struct mobile *mobile = caller->process->mobile;

    if (mobile == NULL || mobile->job == NULL || mobile->job->attempts == 0 ||
        mobile_is_held(mobile)) {
        /* A child has its parent's wish. */
        uint64_t is_wanted = false;
        return kernel_space_write(caller->process->space,
                                  STARTUP_FIELD(caller->process, moves.is_wanted), &is_wanted,
                                  sizeof is_wanted);
    }
    caller->held = HELD_OFFER;
    queue_resume(mobile->job);
    return REPLY_LATER;
}

static struct pm_program describe(const struct mobile *mobile)
{
    struct pm_program program = {
        .generation = mobile->layout.generation,
        .failures = mobile->failures,
        .moved_ns = mobile->moved_ns,
        .worst_age_ns = turns_worst_age(mobile),
        .pause_ns = mobile->pause_ns,
        .cost_ns = mobile->cost_ns,
        .fixed_bytes = mobile->fixed_bytes,
        .pid = mobile->process->pid,
        .user = mobile->process->credentials.user.real,
        .is_busy = mobile->is_busy,
        .is_left_alone = mobile->is_left_alone,
    };

    memcpy(program.name, mobile->process->name, sizeof program.name);
    strncpy(program.reason, mobile->reason, sizeof program.reason);
    return program;
}

int64_t serve_pm_move_list(struct thread *, struct buffer programs)
{
    size_t count = 0;

    FOR_EACH_PROCESS (process) {
        if (process->mobile == NULL) {
            continue;
        }
        struct pm_program program = describe(process->mobile);
        size_t offset = count++ * sizeof program;
        int error = offset + sizeof program <= programs.size
                        ? buffer_write(programs, offset, &program, sizeof program)
                        : 0;
        if (error != 0) {
            return error;
        }
    }
    return (int64_t)count;
}

int64_t serve_pm_move_inspect(struct thread *caller, const struct pm_target *wanted,
                              struct buffer buffer)
{
    const struct process *target = process_by_pid(wanted->pid);

    if (!may_inspect(caller->process)) {
        return -EPERM;
    }
    if (target == NULL || target->mobile == NULL) {
        return target == NULL ? -ESRCH : -ENOEXEC;
    }
    struct pm_seeds seeds = mobile_seeds(target);
    return buffer_write(buffer, 0, &seeds, sizeof seeds);
}

static const struct code_layout *noted_layout_of(const struct mobile *mobile,
                                                 const uint64_t *addresses, size_t count)
{
    for (size_t index = 0; mobile != NULL && mobile->noted != NULL && index < count; index++) {
        for (size_t rank = 0; rank < NOTED_LAYOUTS; rank++) {
            const struct code_layout *layout = &mobile->noted->each[rank];
            if (addresses[index] - layout->bodies.address < layout->bodies.size) {
                return layout;
            }
        }
    }
    return NULL;
}

int64_t serve_pm_move_follow(struct thread *caller, struct buffer buffer)
{
    const struct process *process = caller->process;
    uint64_t addresses[PM_FOLLOWED_ADDRESSES];
    size_t count = buffer.size / sizeof *addresses;
    struct vfs_executable executable;

    if (buffer.size > sizeof addresses || process->execing != NULL) {
        return process->execing != NULL ? -EBUSY : -EINVAL;
    }
    int result = buffer_read(buffer, 0, addresses, buffer.size);
    const struct code_layout *noted =
        result == 0 ? noted_layout_of(process->mobile, addresses, count) : NULL;
    if (noted == NULL) {
        return result;
    }
    struct pm_seeds now = mobile_seeds(process);
    struct pm_seeds then = now;
    memcpy(then.code, noted->seed.bytes, sizeof then.code);
    then.generation = noted->generation;
    result = files_reopen(process, &executable);
    if (result == 0) {
        result = placed_follow(&executable, &then, &now, addresses, count);
        files_close(process);
    }
    int error = result > 0 ? buffer_write(buffer, 0, addresses, buffer.size) : 0;
    return error != 0 ? error : result;
}
