/*
 * exec. The new program is built whole in a space of its own, and only then does anything about the
 * process change, so a failed exec leaves its caller as it was.
 */
#include "servers/pm/loader.h"
#include "servers/pm/pm.h"
#include "servers/pm/user.h"

#include <riffle/placer.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define INTERPRETER_DEPTH 4
#define IS_SCRIPT         1 /* from map_file */

struct exec {
    struct thread *thread;
    struct process *process;
    char path[VFS_PATH_SIZE]; /* the file in hand: after a `#!`, the interpreter */
    struct arguments arguments;
    struct vfs_executable file;
    struct program program;
};

static struct exec *unfinished; /* of the first in exec_queue.c's queue, once that has begun */

/* A line that is too long is refused, since a path that was cut short may name another program. */
static int follow_script(struct exec *exec, char head[SCRIPT_LINE_SIZE + 1])
{
    size_t length = strcspn(head, "\n");
    if (length == SCRIPT_LINE_SIZE) {
        return -ENOEXEC;
    }
    head[length] = '\0';
    int error = arguments_for_script(&exec->arguments, head + strlen("#!"), exec->path);
    return error != 0 ? error : IS_SCRIPT;
}

static int map_file(struct exec *exec, const struct vfs_executable *executable)
{
    if (template_map_cached(executable, &exec->program)) {
        return 0;
    }
    char head[SCRIPT_LINE_SIZE + 1] = {0};
    size_t size = executable->size < SCRIPT_LINE_SIZE ? executable->size : SCRIPT_LINE_SIZE;
    int error = files_read(executable, 0, head, size);
    if (error != 0) {
        return error;
    }
    if (head[0] == '#' && head[1] == '!') {
        return follow_script(exec, head);
    }
    Elf64_Ehdr header;
    memcpy(&header, head, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
        (header.e_type == ET_REL || header.e_flags == PLACER_PROGRAM_FLAGS)) {
        const struct process *process = exec->process;
        return placed_map(executable, process->has_plan ? &process->planned_seed : NULL,
                          &exec->program);
    }
    return template_map(executable, &header, &exec->program);
}

/* Leaves `file` describing the program itself, so a script's set-ID bits count for nothing. */
static int map_program(struct exec *exec)
{
    for (int depth = 0; depth <= INTERPRETER_DEPTH; depth++) {
        int result = files_open(exec->process, exec->path, &exec->file);
        if (result != 0) {
            return result;
        }
        result = map_file(exec, &exec->file);
        if (result != IS_SCRIPT) {
            return result;
        }
    }
    return -ELOOP;
}

static struct pm_ids ids_after_exec(struct pm_ids ids, struct id_at_exec *next, bool is_set_id,
                                    uint32_t owner)
{
    if (next->is_set) {
        next->is_set = false;
        return (struct pm_ids){.real = next->id, .effective = next->id, .saved = next->id};
    }
    ids.effective = is_set_id ? owner : ids.effective;
    ids.saved = ids.effective;
    return ids;
}

static struct credentials credentials_after_exec(const struct exec *exec)
{
    const struct vfs_executable *file = &exec->file;
    struct credentials credentials = exec->process->credentials;
    bool is_set_group = (file->mode & S_ISGID) && (file->mode & S_IXGRP);
    credentials.user =
        ids_after_exec(credentials.user, &credentials.next_user, file->mode & S_ISUID, file->user);
    credentials.group =
        ids_after_exec(credentials.group, &credentials.next_group, is_set_group, file->group);
    return credentials;
}

static void fill_startup(struct pm_startup *startup, const struct thread *thread,
                         const struct credentials *credentials)
{
    const struct process *process = thread->process;
    struct system_info system = {0};
    kernel_system_info(&system);
    startup->signals = (struct pm_signal_state){.ignored = signal_state(process).ignored,
                                                .pending = process->pending.published};
    startup->first_thread = (struct pm_thread_signals){.blocked = signal_blocked(thread),
                                                       .pending = thread->pending.published};
    startup->program_tag = (process->exec_count + 1) % PM_TAGS << PM_TAG_SHIFT;
    startup->pid = process->pid;
    startup->uses_xsave = (system.cpu_features & CPU_XSAVE) != 0;
    startup->is_set_id = credentials->user.effective != credentials->user.real ||
                         credentials->group.effective != credentials->group.real;
}

/* The new program has one thread, with the process's own ID and endpoint. */
static void keep_only(struct thread *thread, uint64_t startup_address)
{
    struct process *process = thread->process;
    uint64_t published = thread->pending.published;
    uint64_t process_published = process->pending.published;

    created_timer_delete_all(process);
    thread_end_all(process, thread);
    thread_make_first(thread);
    thread->signals_address = startup_address + offsetof(struct pm_startup, first_thread);
    thread->fault = (struct pm_signal){0};
    thread->fatal_signal = 0;
    thread->ceiling = 0;
    thread->first_stack = 0;

    /* The new program's copies were made before the timers' signals were taken back. */
    thread->pending.published = published;
    process->pending.published = process_published;
}

static int replace_program(struct exec *exec)
{
    struct process *process = exec->process;
    struct program *program = &exec->program;
    struct credentials credentials = credentials_after_exec(exec);
    fill_startup(&program->startup, exec->thread, &credentials);
    program->startup.is_released = exec->file.is_released;
    memcpy(program->startup.name, program->name, sizeof program->name);
    int error = stack_create(program, &exec->arguments, process->limits[RLIMIT_STACK].soft);
    if (error != 0) {
        return error;
    }
    /* It was built with root's frames, which an ordinary user may not keep. */
    if (oom_is_overdrawn(process) || user_join(process, credentials.user.real) != 0) {
        return -ENOMEM;
    }
    resource_measure(process); /* the old program's peak goes with its space */
    /* vfs finishes with the old program's calls before its endpoint stands for the new one. */
    kernel_process_stop(process->endpoint);
    mobile_attach(process, program->mobile);
    program->mobile = NULL;
    keep_only(exec->thread, program->start.argument);
    process->credentials = credentials;
    files_exec(process);
    error = kernel_process_exec(process->endpoint, &program->start);
    if (error != 0) {
        component_abort("the kernel refused a new program (error %d)", -error);
    }
    memory_destroy(process->space);
    process->space = program->start.space;
    process->startup_address = program->start.argument;
    process->seed = program->seed;
    process->has_plan = false;
    process->exec_count++;
    process->has_execed = true;
    memcpy(process->name, program->name, sizeof process->name);
    schedule_tell_kernel(exec->thread);
    resource_tell_vm(process);
    if (process->life == LIFE_RUNNING) {
        kernel_process_continue(process->endpoint);
    }
    /* A pending signal has lost its handler. */
    signal_publish(exec->thread);
    signal_check(exec->thread);
    return 0;
}

/* The name ends up in the log and in listings, so it holds no control character. */
static void choose_name(struct exec *exec)
{
    const char *slash = strrchr(exec->path, '/');
    const char *name = slash == NULL ? exec->path : slash + 1;
    for (size_t index = 0; name[index] != '\0' && index < PM_NAME_SIZE - 1; index++) {
        bool is_control = (unsigned char)name[index] < ' ' || name[index] == '\x7f';
        exec->program.name[index] = is_control ? '?' : name[index];
    }
}

/* Runs the program if `error` is zero, and frees all that is left. */
static int conclude(struct exec *exec, int error)
{
    if (error == 0) {
        error = replace_program(exec);
    }
    if (error != 0 && exec->program.start.space != SPACE_NONE) {
        template_abandon(&exec->program);
        memory_destroy(exec->program.start.space);
        files_close(exec->process);
    }
    mobile_free(exec->program.mobile);
    template_trim(error == -ENOMEM);
    free(exec->arguments.strings);
    return error;
}

static int begin(struct exec *exec)
{
    choose_name(exec);
    int error = memory_create(&exec->program.start.space);
    return error != 0 ? error : map_program(exec);
}

static int receive(struct exec *exec, const union pm_exec_call *request)
{
    struct buffer path = request->message.buffers[0];
    if (path.size == 0 || path.size >= VFS_PATH_SIZE) {
        return path.size == 0 ? -ENOENT : -ENAMETOOLONG;
    }
    int error = buffer_read(path, 0, exec->path, path.size);
    return error != 0 ? error
                      : arguments_receive(&exec->arguments, &request->arguments,
                                          request->message.buffers[1]);
}

static int start_request(struct thread *caller, const union pm_exec_call *request)
{
    struct exec exec = {.thread = caller, .process = caller->process};
    int error = receive(&exec, request);
    error = error != 0 ? error : begin(&exec);
    if (error == IS_UNFINISHED && exec_queue_join(caller, &request->message) != 0) {
        error = -ENOMEM;
    }
    if (error != IS_UNFINISHED || !exec_queue_has_turn(caller->process)) {
        return conclude(&exec, error);
    }
    unfinished = malloc(sizeof *unfinished);
    if (unfinished == NULL) {
        return conclude(&exec, -ENOMEM);
    }
    *unfinished = exec;
    return IS_UNFINISHED;
}

static int conclude_unfinished(int error)
{
    error = conclude(unfinished, error);
    free(unfinished);
    unfinished = NULL;
    return error;
}

static bool is_unfinished(const struct process *process)
{
    return unfinished != NULL && unfinished->process == process;
}

static int go_on(void)
{
    int error = oom_is_overdrawn(unfinished->process)
                    ? -ENOMEM
                    : template_read_more(&unfinished->file, &unfinished->program);
    return error == IS_UNFINISHED ? error : conclude_unfinished(error);
}

int64_t serve_pm_exec(struct thread *caller, const struct pm_exec *counts, struct buffer path,
                      struct buffer strings)
{
    union pm_exec_call request = pm_exec_call(*counts, path, strings);
    request.message.sender = caller->endpoint;
    /* vfs holds one file open for a process's exec, and its set-ID bits go with that one. */
    struct process *process = caller->process;
    if (process->execing != NULL && process->execing != caller) {
        return -EBUSY;
    }
    int error = is_unfinished(process) ? go_on() : start_request(caller, &request);
    if (error != IS_UNFINISHED) {
        exec_queue_leave(process);
    }
    return error < 0 ? error : REPLY_LATER;
}

void exec_abandon(struct process *process)
{
    if (is_unfinished(process)) {
        conclude_unfinished(-EINTR);
        memory_settle();
    }
    exec_queue_leave(process);
}

int exec_init(struct thread *init, const char *path)
{
    size_t size = strlen(path) + 1;
    struct exec exec = {
        .thread = init, .process = init->process, .arguments = {.size = size, .argument_count = 1}};
    exec.arguments.strings = malloc(size);
    if (exec.arguments.strings == NULL) {
        return -ENOMEM;
    }
    memcpy(exec.arguments.strings, path, size);
    memcpy(exec.path, path, size);
    int error = begin(&exec);
    while (error == IS_UNFINISHED) {
        error = template_read_more(&exec.file, &exec.program);
    }
    return conclude(&exec, error);
}
