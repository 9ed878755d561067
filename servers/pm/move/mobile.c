/* The record of each --asr program, from its exec or fork to its next exec or its death. */
#include "servers/pm/move/mobile.h"

#include <stdlib.h>
#include <string.h>

/* attest ends its hold long before, unless it has crashed. */
#define LONGEST_HOLD_NS (60000 * MILLISECOND_NS)

static int32_t held_pid;
static uint64_t held_until_ns;

/* The reason may be a file's, and ends up on a terminal. */
void mobile_leave_alone(struct mobile *mobile, const char *reason)
{
    size_t length = strnlen(reason, sizeof mobile->reason - 1);

    for (size_t index = 0; index < length; index++) {
        mobile->reason[index] = reason[index] >= ' ' && reason[index] <= '~' ? reason[index] : '?';
    }
    mobile->reason[length] = '\0';
    mobile->is_left_alone = true;
}

struct mobile *mobile_create(const struct mobile_start *start)
{
    struct mobile *mobile = calloc(1, sizeof *mobile);

    if (mobile == NULL) {
        return NULL;
    }
    mobile->file_version = start->file_version;
    mobile->file_digest = start->file_digest;
    mobile->code = start->code;
    mobile->moved_ns = kernel_clock();
    mobile->tried_ns = mobile->moved_ns;
    if (start->obstacle[0] != '\0') {
        mobile_leave_alone(mobile, start->obstacle);
    }
    return mobile;
}

struct mobile *mobile_copy(const struct mobile *parent)
{
    struct mobile *mobile = calloc(1, sizeof *mobile);
    struct noted_layouts *noted = parent->noted != NULL ? malloc(sizeof *noted) : NULL;

    if (mobile == NULL || (parent->noted != NULL && noted == NULL)) {
        free(mobile);
        free(noted);
        return NULL;
    }
    if (noted != NULL) {
        *noted = *parent->noted;
    }
    mobile->noted = noted;
    mobile->file_version = parent->file_version;
    mobile->file_digest = parent->file_digest;
    mobile->code = parent->code;
    mobile->layout = parent->layout;
    mobile->fixed_bytes = parent->fixed_bytes;
    mobile->moved_ns = parent->moved_ns;
    mobile->first_run_ns = parent->first_run_ns;
    if (parent->is_left_alone) {
        mobile_leave_alone(mobile, parent->reason);
    }
    return mobile;
}

void mobile_free(struct mobile *mobile)
{
    if (mobile == NULL) {
        return;
    }
    if (mobile->job != NULL) {
        job_abandon(mobile->job);
    }
    turns_leave(mobile);
    plan_drop(mobile);
    free(mobile->noted);
    free(mobile);
}

void mobile_attach(struct process *process, struct mobile *mobile)
{
    mobile_free(process->mobile);
    process->mobile = mobile;
    if (mobile != NULL) {
        mobile->process = process;
        mobile_has_run(process);
    }
}

void mobile_has_run(struct process *process)
{
    struct mobile *mobile = process->mobile;

    if (mobile != NULL) {
        mobile->is_busy = true;
        mobile->first_run_ns = mobile->first_run_ns != 0 ? mobile->first_run_ns : kernel_clock();
        turns_update(mobile);
    }
}

struct pm_seeds mobile_seeds(const struct process *process)
{
    struct pm_seeds seeds = {.generation = 0};

    memcpy(seeds.plan, process->seed.bytes, sizeof seeds.plan);
    if (process->mobile != NULL) {
        memcpy(seeds.code, process->mobile->layout.seed.bytes, sizeof seeds.code);
        seeds.generation = process->mobile->layout.generation;
    }
    return seeds;
}

void mobile_hold(struct process *process)
{
    const struct process *released = process_by_pid(held_pid);

    if (process != NULL) {
        move_settle(process);
    }
    held_pid = process != NULL ? process->pid : 0;
    held_until_ns = kernel_clock() + LONGEST_HOLD_NS;
    if (released != NULL && released->mobile != NULL && released->mobile->job != NULL) {
        queue_resume(released->mobile->job);
    }
}

bool mobile_is_held(const struct mobile *mobile)
{
    return mobile->process->pid == held_pid && kernel_clock() < held_until_ns;
}

static bool overlap(struct placer_span one, struct placer_span other)
{
    return one.address < other.address + other.size && other.address < one.address + one.size;
}

bool mobile_was_at(const struct mobile *mobile, struct placer_span span)
{
    for (size_t index = 0; mobile->noted != NULL && index < NOTED_LAYOUTS; index++) {
        if (overlap(mobile->noted->each[index].bodies, span)) {
            return true;
        }
    }
    return overlap(mobile->layout.bodies, span);
}

/* Without memory, those addresses will have no names. */
void mobile_note_layout(struct mobile *mobile)
{
    if (mobile->noted == NULL) {
        mobile->noted = calloc(1, sizeof *mobile->noted);
    }
    if (mobile->noted != NULL) {
        mobile->noted->each[mobile->noted->count++ % NOTED_LAYOUTS] = mobile->layout;
    }
}
