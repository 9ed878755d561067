/*
 * The path engine must be told where a program's functions are before it starts. So for attest, pm
 * draws the layout of an --asr program ahead of its exec. Nobody chooses the seed, and it is used
 * once.
 */
#include "servers/pm/loader.h"
#include "servers/pm/pm.h"

static int plan(const struct process *process, const char *path, struct pm_layout *layout,
                uint32_t *functions, size_t count)
{
    struct vfs_executable executable;
    int error = kernel_random(layout->seed.bytes, sizeof layout->seed.bytes);
    if (error == 0) {
        error = files_open(process, path, &executable);
    }
    if (error == 0) {
        error = placed_locate(&executable, layout, functions, count);
        files_close(process);
    }
    return error;
}

int64_t serve_pm_plan(struct thread *, const struct pm_plan *request, struct pm_layout *layout,
                      struct buffer path, struct buffer functions)
{
    char name[VFS_PATH_SIZE] = "";
    uint32_t words[PM_PLAN_FUNCTIONS];
    const struct thread *thread = thread_by_endpoint(request->process);
    struct process *process = thread != NULL ? thread->process : NULL;
    if (process == NULL || !process_is_alive(process)) {
        return -ESRCH;
    }
    if (process->execing != NULL) {
        return -EBUSY;
    }
    if (path.size >= sizeof name || functions.size > sizeof words) {
        return -EINVAL;
    }
    int error = buffer_read(path, 0, name, path.size);
    if (error == 0) {
        error = buffer_read(functions, 0, words, functions.size);
    }
    if (error == 0) {
        error = plan(process, name, layout, words, functions.size / sizeof *words);
    }
    if (error == 0) {
        error = buffer_write(functions, 0, words, functions.size);
    }
    if (error == 0) {
        process->planned_seed = layout->seed;
        process->has_plan = true;
    }
    return error;
}
