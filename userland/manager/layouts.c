#include "userland/manager/layouts.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int by_pid(const void *first, const void *second)
{
    const struct pm_program *one = first;
    const struct pm_program *other = second;

    return (one->pid > other->pid) - (one->pid < other->pid);
}

struct programs programs_take(void)
{
    struct programs programs = {.each = NULL};

    for (;;) {
        int64_t count = ask_pm_move_list(
            ENDPOINT_PM, buffer_out(programs.each, programs.count * sizeof *programs.each));
        if (count < 0) {
            fail(EXIT_FAILURE, "the programs can't be listed: %s", strerror((int)-count));
        }
        if ((size_t)count <= programs.count) {
            programs.count = (size_t)count;
            break;
        }
        free(programs.each);
        programs.count = 2 * (size_t)count;
        programs.each = calloc(programs.count, sizeof *programs.each);
        if (programs.each == NULL) {
            fail(EXIT_FAILURE, "there is no memory for the list of programs");
        }
    }
    if (programs.count > 1) {
        qsort(programs.each, programs.count, sizeof *programs.each, by_pid);
    }
    return programs;
}

const char *program_state(const struct pm_program *program)
{
    if (program->is_left_alone) {
        return "left alone";
    }
    return program->is_busy ? "busy" : "idle";
}

static struct layout of_program(const struct pm_program *program, uint64_t now_ns, bool is_off)
{
    bool stays = is_off || program->is_left_alone;
    struct layout layout = {.pid = program->pid,
                            .state = program_state(program),
                            .generation = program->generation,
                            .age_ns = now_ns - program->moved_ns,
                            .worst_age_ns = stays ? RM_AGE_UNBOUNDED : program->worst_age_ns,
                            .last_pause_ns = program->pause_ns};

    /* Any user chooses these, and root's terminal must not obey them. */
    for (size_t i = 0; i < sizeof layout.name - 1 && program->name[i] != '\0'; i++) {
        layout.name[i] = isprint((unsigned char)program->name[i]) ? program->name[i] : '?';
    }
    return layout;
}

static struct layout of_movable(const struct rm_movable *movable)
{
    const char *resting = movable->has_worked ? "busy" : "idle";
    struct layout layout = {.state = movable->is_moving ? "moving" : resting,
                            .generation = movable->status.generation,
                            .age_ns = movable->age_ns,
                            .worst_age_ns = movable->worst_age_ns,
                            .last_pause_ns = movable->status.last_pause_ns};

    strlcpy(layout.name, movable->status.name, sizeof layout.name);
    return layout;
}

struct layouts layouts_take(void)
{
    struct programs programs = programs_take();
    bool is_off = ask_rm_get_period(ENDPOINT_RM) == RM_PERIOD_OFF;
    uint64_t now_ns = kernel_clock();
    struct movables movables;

    manager_movables(&movables);
    struct layouts layouts = {.each =
                                  calloc(movables.count + programs.count, sizeof *layouts.each)};
    if (layouts.each == NULL) {
        fail(EXIT_FAILURE, "out of memory");
    }
    for (size_t i = 0; i < movables.count; i++) {
        if (movables.each[i].status.state == RM_RUNNING) {
            layouts.each[layouts.count++] = of_movable(&movables.each[i]);
        }
    }
    for (size_t i = 0; i < programs.count; i++) {
        layouts.each[layouts.count++] = of_program(&programs.each[i], now_ns, is_off);
    }
    free(programs.each);
    return layouts;
}
