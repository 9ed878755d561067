/*
 * A move needs the program's file, and the plan that exec made of it. Both are made again for the
 * first move and then kept, as far as there is room. Processes of one file share its copy.
 */
#include "servers/pm/files.h"
#include "servers/pm/loader.h"
#include "servers/pm/move/mobile.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define KEPT_BYTES   0x2000000UL /* for programs that are not being moved */
#define READ_BYTES   0x20000UL
#define BUFFER_BYTES 0x8000UL /* the least that code passes through */

struct file_copy {
    uint64_t version;
    uint64_t size;
    uint64_t loaded;
    uint32_t users;
    struct block block;
    LIST_ENTRY(file_copy) next;
};

struct plan {
    struct mobile *mobile;
    struct file_copy *file;
    struct placer placer;
    struct block scratch;
    struct block room; /* the buffer, and then the placer's room */
    uint64_t buffer_size;
    TAILQ_ENTRY(plan) by_use;
};

static LIST_HEAD(, file_copy) files;
static TAILQ_HEAD(, plan) plans = TAILQ_HEAD_INITIALIZER(plans);
static uint64_t used_bytes;

static bool take(const struct mobile *mobile, struct block *block, uint64_t size)
{
    bool is_taken = size <= 2 * PLACER_PROGRAM_BYTES && oom_can_spare(mobile->process, size) &&
                    block_take(block, size);

    used_bytes += block->size;
    return is_taken;
}

static void give_back(struct block *block)
{
    used_bytes -= block->size;
    block_give_back(block);
}

void plan_drop(struct mobile *mobile)
{
    struct plan *plan = mobile->plan;

    if (plan == NULL) {
        return;
    }
    if (--plan->file->users == 0) {
        give_back(&plan->file->block);
        LIST_REMOVE(plan->file, next);
        free(plan->file);
    }
    give_back(&plan->scratch);
    give_back(&plan->room);
    TAILQ_REMOVE(&plans, plan, by_use);
    free(plan);
    mobile->plan = NULL;
}

static bool trim_to(uint64_t most_bytes)
{
    uint64_t before = used_bytes;

    for (struct plan *next = TAILQ_FIRST(&plans); next != NULL && used_bytes > most_bytes;) {
        struct mobile *mobile = next->mobile;
        next = TAILQ_NEXT(next, by_use);
        if (mobile->job == NULL) {
            plan_drop(mobile);
        }
    }
    return used_bytes < before;
}

void plan_trim(void)
{
    trim_to(KEPT_BYTES);
}

bool move_drop_plans(void)
{
    if (trim_to(0)) {
        return true;
    }
    for (struct plan *plan = TAILQ_FIRST(&plans); plan != NULL; plan = TAILQ_NEXT(plan, by_use)) {
        struct job *job = plan->mobile->job;
        if (job != NULL && job->phase < PHASE_PATCH) {
            job_give_up(job, NO_MEMORY);
            return true;
        }
    }
    return false;
}

/* Each step multiplies two words that the key hides, and folds the product. */
uint64_t move_digest(const uint8_t *file, size_t size, const struct pm_seed *seed)
{
    uint64_t key[sizeof seed->bytes / sizeof(uint64_t)];

    memcpy(key, seed->bytes, sizeof key);
    uint64_t digest = key[2] + size;
    for (size_t done = 0; done < size; done += 2 * sizeof digest) {
        uint64_t words[2] = {0, 0};
        if (size - done >= sizeof words) {
            memcpy(words, file + done, sizeof words);
        } else {
            memcpy(words, file + done, size - done);
        }
        __uint128_t product = (__uint128_t)(words[0] ^ key[0] ^ digest) * (words[1] ^ key[1]);
        digest += (uint64_t)product ^ (uint64_t)(product >> (sizeof digest * CHAR_BIT));
    }
    return digest;
}

static struct file_copy *share_file(uint64_t version)
{
    struct file_copy *file = LIST_FIRST(&files);

    while (file != NULL && file->version != version) {
        file = LIST_NEXT(file, next);
    }
    if (file == NULL && (file = calloc(1, sizeof *file)) != NULL) {
        file->version = version;
        LIST_INSERT_HEAD(&files, file, next);
    }
    return file;
}

static bool create(struct mobile *mobile)
{
    struct plan *plan = calloc(1, sizeof *plan);
    struct file_copy *file = plan != NULL ? share_file(mobile->file_version) : NULL;

    if (file == NULL) {
        free(plan);
        return false;
    }
    file->users++;
    plan->file = file;
    plan->mobile = mobile;
    mobile->plan = plan;
    TAILQ_INSERT_TAIL(&plans, plan, by_use);
    return true;
}

static int read_more(const struct mobile *mobile, const struct vfs_executable *executable)
{
    struct file_copy *file = mobile->plan->file;
    uint64_t left = executable->size - file->loaded;
    uint64_t size = left < READ_BYTES ? left : READ_BYTES;

    if (file->block.size == 0 && take(mobile, &file->block, executable->size)) {
        file->size = executable->size;
    }
    if (file->size != executable->size || !oom_can_spare(mobile->process, size)) {
        return -ENOMEM;
    }
    int error =
        files_read(executable, file->loaded, block_memory(&file->block) + file->loaded, size);
    /* Opening it again tells whether it has changed meanwhile. */
    struct vfs_executable again;
    error = error != 0 ? error : files_reopen(mobile->process, &again);
    file->loaded += error == 0 ? size : 0;
    return error;
}

enum progress plan_load(struct job *job)
{
    struct mobile *mobile = job->mobile;
    struct vfs_executable executable;

    if (mobile->plan == NULL && !create(mobile)) {
        return job_fail(job, NO_MEMORY);
    }
    TAILQ_REMOVE(&plans, mobile->plan, by_use);
    TAILQ_INSERT_TAIL(&plans, mobile->plan, by_use);
    const struct file_copy *file = mobile->plan->file;
    if (file->size != 0 && file->loaded == file->size) {
        return PROGRESS_DONE;
    }
    if (mobile->process->execing != NULL) {
        return job_fail(job, "it is in the middle of an exec"); /* vfs has its next file open */
    }
    int error = files_reopen(mobile->process, &executable);
    error = error != 0 ? error : read_more(mobile, &executable);
    files_close(mobile->process);
    if (error == -ESTALE) {
        mobile_leave_alone(mobile, "its file has changed since it started");
    }
    return error == 0 ? PROGRESS_MORE
                      : job_fail(job, error == -ENOMEM ? NO_MEMORY : "its file can't be read");
}

void plan_open(const struct plan *plan, struct open_plan *open)
{
    open->placer = plan->placer;
    placer_code_resume(&open->placer, block_memory(&plan->file->block),
                       block_memory(&plan->scratch));
    open->buffer = block_memory(&plan->room);
    open->buffer_size = plan->buffer_size;
    open->room = open->buffer + plan->buffer_size;
}

/* vfs knows a file by its size and time, which whoever changes it can keep. */
static bool is_unchanged(const struct mobile *mobile)
{
    const struct file_copy *file = mobile->plan->file;

    return move_digest(block_memory(&file->block), file->size, &mobile->process->seed) ==
           mobile->file_digest;
}

enum progress plan_make(struct job *job)
{
    struct mobile *mobile = job->mobile;
    struct plan *plan = mobile->plan;
    struct placer placer;

    if (plan->room.size != 0) {
        return PROGRESS_DONE;
    }
    int error = placer_open_program(&placer, block_memory(&plan->file->block), plan->file->size);
    if (error == 0 && !take(mobile, &plan->scratch, placer.scratch_size)) {
        return job_fail(job, NO_MEMORY);
    }
    if (error != 0 || !is_unchanged(mobile) ||
        placed_plan(&placer, &mobile->process->seed, block_memory(&plan->scratch)) != 0 ||
        placer_code_obstacle(&placer) != NULL) {
        mobile_leave_alone(mobile, "its file has changed since it started");
        return job_fail(job, mobile->reason);
    }
    plan->placer = placer;
    plan->placer.file = NULL;
    plan->placer.state = NULL;
    uint64_t largest = page_end(placer_code_largest_section(&placer));
    plan->buffer_size = largest > BUFFER_BYTES ? largest : BUFFER_BYTES;
    if (!take(mobile, &plan->room, plan->buffer_size + placer_code_room(&placer))) {
        return job_fail(job, NO_MEMORY);
    }
    void *room = block_memory(&plan->room) + plan->buffer_size;
    placer_code_prepare(&placer, room);
    if (mobile->layout.generation != 0) {
        placer_code_move(&placer, room, mobile->layout.seed.bytes);
    }
    mobile->layout.bodies = placer_code_span(&placer, PLACER_BODIES);
    mobile->fixed_bytes = placer_code_fixed_bytes(&placer);
    return PROGRESS_DONE;
}
