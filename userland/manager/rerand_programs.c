/* `rerand --pid`, `rerand status --programs` and `rerand layout --pid`, which ask pm and not rm. */
#include "interfaces/protocols/pm.h"
#include "userland/manager/rerand.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOT_RELOCATABLE "it was not built with --asr"

static int32_t parse_pid(const char *text)
{
    char *end = NULL;
    long pid = text != NULL && text[0] >= '0' && text[0] <= '9' ? strtol(text, &end, 10) : 0;

    if (pid <= 0 || pid > INT32_MAX || *end != '\0') {
        fail(STATUS_USAGE, "--pid takes a process's ID, not '%s'", text != NULL ? text : "");
    }
    return (int32_t)pid;
}

static void complain_of_reason(int32_t pid)
{
    struct programs programs = programs_take();
    const char *reason = "";

    for (size_t index = 0; index < programs.count; index++) {
        reason = programs.each[index].pid == pid ? programs.each[index].reason : reason;
    }
    complain("process %d was left alone%s%s", pid, reason[0] != '\0' ? ": " : "", reason);
    free(programs.each);
}

static bool move_program(int32_t pid, bool fails)
{
    int64_t result;

    do {
        result = ask_pm_move(ENDPOINT_PM, (struct pm_move){.pid = pid, .fails = fails});
    } while (result == -EINTR);
    if (result == -ECANCELED) {
        complain_of_reason(pid);
    } else if (result == -ENOEXEC) {
        complain("process %d was left alone: " NOT_RELOCATABLE, pid);
    } else if (result == -EPERM) {
        complain("process %d was not moved: permission denied; %s", pid,
                 fails ? "--inject needs root, and the boot option inspect=on"
                       : "only its owner or root may move it");
    } else if (result < 0) {
        complain("process %d was not moved: %s", pid, strerror((int)-result));
    }
    return result == 0;
}

int move_programs(char **pids, bool fails)
{
    bool have_moved = true;

    parse_pid(pids[0]);
    for (char **next = pids; *next != NULL; next++) {
        parse_pid(*next);
    }
    for (; *pids != NULL; pids++) {
        have_moved &= move_program(parse_pid(*pids), fails);
    }
    return have_moved ? EXIT_SUCCESS : EXIT_FAILURE;
}

void set_period_of_programs(uint64_t period_ns)
{
    int64_t result = ask_pm_move_period(ENDPOINT_PM, (struct pm_time){.time_ns = period_ns});

    if (result < 0) {
        fail(EXIT_FAILURE, "the programs' period was not set: %s", strerror((int)-result));
    }
}

static void print_json(const struct pm_program *program, uint64_t now)
{
    printf("  {\"pid\": %d, \"user\": %u, \"name\": ", program->pid, program->user);
    print_json_string(program->name);
    printf(", \"generation\": %lu, \"failures\": %lu, \"age_us\": %lu, \"last_pause_us\": %lu, "
           "\"last_cost_us\": %lu, \"fixed_bytes\": %lu, \"state\": \"%s\", \"reason\": ",
           program->generation, program->failures, (now - program->moved_ns) / NS_PER_US,
           program->pause_ns / NS_PER_US, program->cost_ns / NS_PER_US, program->fixed_bytes,
           program_state(program));
    print_json_string(program->reason);
    putchar('}');
}

static void print_row(const struct pm_program *program, uint64_t now)
{
    printf("%7d %-15s %10lu %8lu %7lu ms %7lu us  %s%s%s\n", program->pid, program->name,
           program->generation, program->failures, (now - program->moved_ns) / NS_PER_MS,
           program->pause_ns / NS_PER_US, program_state(program),
           program->reason[0] != '\0' ? ": " : "", program->reason);
}

void print_programs(bool as_json)
{
    struct programs programs = programs_take();
    uint64_t now = kernel_clock();

    fputs(as_json ? "["
                  : "    PID PROGRAM         GENERATION FAILURES        AGE LAST PAUSE  STATE\n",
          stdout);
    for (size_t index = 0; index < programs.count; index++) {
        if (as_json) {
            fputs(index > 0 ? ",\n" : "\n", stdout);
        }
        (as_json ? print_json : print_row)(&programs.each[index], now);
    }
    fputs(as_json ? "\n]\n" : "", stdout);
    free(programs.each);
}

static void print_seed(const char *name, const uint8_t seed[RANDOM_SEED_SIZE])
{
    printf(", \"%s\": \"", name);
    for (size_t index = 0; index < RANDOM_SEED_SIZE; index++) {
        printf("%02x", seed[index]);
    }
    putchar('"');
}

void print_program_seeds(const char *pid)
{
    struct pm_target target = {.pid = parse_pid(pid)};
    struct pm_seeds seeds = {0};
    int64_t result = ask_pm_move_inspect(ENDPOINT_PM, target, buffer_out(&seeds, sizeof seeds));

    if (result == -EPERM) {
        fail(EXIT_FAILURE,
             "permission denied: a layout needs root, and the boot option inspect=on");
    }
    if (result < 0) {
        fail(EXIT_FAILURE, "process %s has no layout: %s", pid,
             result == -ENOEXEC ? NOT_RELOCATABLE : strerror((int)-result));
    }
    printf("{\"pid\": %d, \"generation\": %lu", target.pid, seeds.generation);
    print_seed("plan_seed", seeds.plan);
    print_seed("code_seed", seeds.code);
    puts("}");
}
