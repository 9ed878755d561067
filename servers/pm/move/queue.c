/*
 * Which moves get pm's slices. A move holds a copy of its program's file and code from when it is
 * admitted, so an ordinary user has only a few at a time, and can't keep anybody else's waiting.
 */
#include "servers/pm/move/mobile.h"

#include <string.h>

#define MOST_WORKING  8 /* or no more are admitted */
#define MOST_FOR_USER 2

TAILQ_HEAD(jobs, job);

static struct jobs queued = TAILQ_HEAD_INITIALIZER(queued);
static struct jobs working = TAILQ_HEAD_INITIALIZER(working);
static LIST_HEAD(, job) admitted;
static uint32_t working_count;

bool move_has_work(void)
{
    return !TAILQ_EMPTY(&working);
}

static void set_activity(struct job *job, enum activity activity)
{
    if (job->activity != JOB_RESTING) {
        TAILQ_REMOVE(job->activity == JOB_WORKING ? &working : &queued, job, in_queue);
        memset(&job->in_queue, 0, sizeof job->in_queue);
    }
    if (activity != JOB_RESTING) {
        TAILQ_INSERT_TAIL(activity == JOB_WORKING ? &working : &queued, job, in_queue);
    }
    working_count -= job->activity == JOB_WORKING;
    working_count += activity == JOB_WORKING;
    job->activity = activity;
}

static bool admit(struct job *job)
{
    uint32_t user = job->mobile->process->credentials.user.real;
    uint32_t count = 0;

    for (const struct job *other = LIST_FIRST(&admitted); other != NULL;
         other = LIST_NEXT(other, among_admitted)) {
        count += other->user == user;
    }
    if (working_count >= MOST_WORKING || (user != ROOT_USER && count >= MOST_FOR_USER)) {
        return false;
    }
    job->is_admitted = true;
    job->user = user;
    LIST_INSERT_HEAD(&admitted, job, among_admitted);
    return true;
}

static void admit_queued(void)
{
    for (struct job *next = TAILQ_FIRST(&queued); next != NULL && working_count < MOST_WORKING;) {
        struct job *job = next;
        next = TAILQ_NEXT(job, in_queue);
        if (admit(job)) {
            set_activity(job, JOB_WORKING);
        }
    }
}

void queue_resume(struct job *job)
{
    if (job->activity == JOB_RESTING) {
        turns_leave(job->mobile);
        set_activity(job, job->is_admitted || admit(job) ? JOB_WORKING : JOB_QUEUED);
    }
}

void queue_rest(struct job *job)
{
    set_activity(job, JOB_RESTING);
    admit_queued();
}

void queue_leave(struct job *job)
{
    set_activity(job, JOB_RESTING);
    if (job->is_admitted) {
        LIST_REMOVE(job, among_admitted);
        admit_queued();
    }
}

struct job *queue_next(void)
{
    struct job *job = TAILQ_FIRST(&working);

    if (job != NULL) {
        set_activity(job, JOB_WORKING);
    }
    return job;
}
