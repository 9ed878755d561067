/*
 * Walks the stacks of a paused program by its unwind tables, and lists the words that a move must
 * change. It never guesses: a walk counts only if each frame is described, each return address
 * follows a call, and the last frame is the one that its thread began with.
 */
#include "servers/pm/memory.h"
#include "servers/pm/move/mobile.h"

#include <string.h>

#define MOST_FRAMES    0x100000UL /* of all threads; twice what the usual stack can hold */
#define SPARE_PATCHES  8          /* for commit.c */
#define FRAMES_A_STEP  2048
#define LOOKUPS_A_STEP 8 /* of frames that are not known, which a file can make slow */
#define KNOWN_FRAMES   32

#define UNKNOWN_STACK "a thread has a stack that can't be followed, or runs code of its own making"

/* A recursion asks about the same few addresses again and again. */
struct known_frame {
    uint64_t address;
    struct placer_frame frame;
};

struct walker {
    struct job *job;
    struct open_plan plan;
    struct known_frame known[KNOWN_FRAMES];
    uint32_t lookups;
    uint64_t start; /* of the words that have been read, up to the end of their page */
    uint64_t words[PAGE_BYTES / sizeof(uint64_t)];
};

static const char *const refusals[] = {
    [PM_SWITCHES_STACKS] = "it switches stacks, as coroutines do",
    [PM_RECORDS_CALLERS] = "RIFFLE_CHECK has it record its callers",
    [PM_CHANGES_CODE] = "it changes the protection of its own code",
};

static const char *const verdicts[] = {
    [PLACER_NOT_CODE] = UNKNOWN_STACK,
    [PLACER_UNDESCRIBED] = "a thread stays in code that has no unwind table",
    [PLACER_UNWINDING] = "a thread stays in the unwinder",
};

void stacks_add_patch(struct job *job, uint64_t address, uint64_t before, uint64_t after)
{
    struct word_patch *patches = (struct word_patch *)block_memory(&job->patches);

    patches[job->patch_count++] = (struct word_patch){address, before, after};
}

enum progress stacks_begin(struct job *job)
{
    struct process *process = job->mobile->process;

    if (kernel_space_read(process->space, STARTUP_FIELD(process, moves), &job->seen,
                          sizeof job->seen) != 0) {
        return job_fail(job, "it has unmapped what it was started with");
    }
    if (job->seen.refusal != PM_NO_REFUSAL) {
        bool is_known = job->seen.refusal < sizeof refusals / sizeof *refusals;
        mobile_leave_alone(job->mobile, is_known ? refusals[job->seen.refusal] : "it asks to be");
        return job_fail(job, job->mobile->reason);
    }
    job->patch_count = 0;
    job->walk = (struct stack_walk){.thread = LIST_FIRST(&process->threads)};
    return block_take(&job->patches, (MOST_FRAMES + SPARE_PATCHES) * sizeof(struct word_patch))
               ? PROGRESS_DONE
               : job_fail(job, NO_MEMORY);
}

/* A stack in the heap, or in a variable, has bounds that may end before its page does. */
static bool read_word(struct walker *walker, uint64_t address, uint64_t *word)
{
    space_t space = walker->job->mobile->process->space;
    uint64_t *cached = &walker->words[address % PAGE_BYTES / sizeof *word];

    if (address % sizeof *word != 0 || address < USER_START) {
        return false;
    }
    if (address < walker->start || page_start(address) != page_start(walker->start)) {
        walker->start = 0;
        if (kernel_space_read(space, address, cached, PAGE_BYTES - address % PAGE_BYTES) != 0) {
            return kernel_space_read(space, address, word, sizeof *word) == 0;
        }
        walker->start = address;
    }
    *word = *cached;
    return true;
}

/* Returns why not, or NULL. */
static const char *enter_thread(struct walker *walker, struct stack_walk *walk)
{
    uint64_t address =
        walk->thread->signals_address + offsetof(struct pm_thread_signals, move_holds);
    struct registers registers;
    uint64_t holds;

    if (kernel_process_registers(walk->thread->endpoint, &registers) != 0 ||
        kernel_space_read(walker->job->mobile->process->space, address, &holds, sizeof holds) !=
            0) {
        return UNKNOWN_STACK;
    }
    walk->rip = registers.rip;
    walk->rsp = registers.rsp;
    walk->rbp = registers.rbp;
    walk->is_interrupted = true;
    walk->has_begun = true;
    return holds != 0 ? "a thread is writing a report or a backtrace" : NULL;
}

static enum placer_verdict find_frame(struct walker *walker, const struct stack_walk *walk,
                                      struct placer_frame *frame)
{
    struct known_frame *known = &walker->known[walk->rip % KNOWN_FRAMES];

    if (!walk->is_interrupted && walk->rip != 0 && known->address == walk->rip) {
        *frame = known->frame;
        return PLACER_FRAME_FOUND;
    }
    walker->lookups++;
    enum placer_verdict verdict = placer_code_find_frame(&walker->plan.placer, walker->plan.room,
                                                         walk->rip, !walk->is_interrupted, frame);
    if (verdict == PLACER_FRAME_FOUND && !walk->is_interrupted) {
        known->address = walk->rip;
        known->frame = *frame;
    }
    return verdict;
}

static void leave_thread(struct stack_walk *walk)
{
    *walk = (struct stack_walk){.thread = LIST_NEXT(walk->thread, in_process)};
}

/* Frames lie one above the other, except across a signal. */
static bool step_to_caller(struct walker *walker, struct stack_walk *walk,
                           const struct placer_frame *frame)
{
    uint64_t top = (frame->counts_from_rbp ? walk->rbp : walk->rsp) + (uint64_t)frame->top;
    bool rises = top > walk->rsp;

    walk->rsp = top;
    walk->rip_address = top + (uint64_t)frame->saved_return;
    walk->is_interrupted = frame->interrupts_caller;
    return rises &&
           (frame->saved_rbp == 0 ||
            read_word(walker, top + (uint64_t)frame->saved_rbp, &walk->rbp)) &&
           read_word(walker, walk->rip_address, &walk->rip) &&
           (frame->saved_rsp == 0 ||
            read_word(walker, top + (uint64_t)frame->saved_rsp, &walk->rsp));
}

/* Returns why not, or NULL. */
static const char *walk_frame(struct walker *walker, struct stack_walk *walk)
{
    struct placer_frame frame;

    if (walk->rip_address != 0 && walk->rip_address == walk->thread->first_stack) {
        leave_thread(walk);
        return NULL;
    }
    enum placer_verdict verdict = find_frame(walker, walk, &frame);
    if (verdict != PLACER_FRAME_FOUND) {
        return verdicts[verdict];
    }
    if (walk->rip_address == 0) {
        walk->thread->shift = (int64_t)(frame.moved - walk->rip);
    } else if (walker->job->patch_count == MOST_FRAMES) {
        walker->job->gives_up = true;
        return "its stacks have over 1,048,576 frames";
    } else {
        stacks_add_patch(walker->job, walk->rip_address, walk->rip, frame.moved);
    }
    if (frame.saved_return == 0 && walk->thread->first_stack == 0) {
        leave_thread(walk);
        return NULL;
    }
    return frame.saved_return != 0 && step_to_caller(walker, walk, &frame) ? NULL : UNKNOWN_STACK;
}

enum progress stacks_walk(struct job *job)
{
    struct stack_walk *walk = &job->walk;
    struct walker walker;

    if (!oom_can_spare(job->mobile->process, FRAMES_A_STEP * sizeof(struct word_patch))) {
        return job_fail(job, NO_MEMORY);
    }
    walker.job = job;
    walker.start = 0;
    walker.lookups = 0;
    memset(walker.known, 0, sizeof walker.known);
    plan_open(job->mobile->plan, &walker.plan);
    for (int count = 0;
         count < FRAMES_A_STEP && walker.lookups < LOOKUPS_A_STEP && walk->thread != NULL;
         count++) {
        const char *problem =
            walk->has_begun ? walk_frame(&walker, walk) : enter_thread(&walker, walk);
        if (problem != NULL) {
            return job_fail(job, problem);
        }
    }
    return walk->thread == NULL ? PROGRESS_DONE : PROGRESS_MORE;
}
