#include "userland/manager/rerand.h"
#include <riffle/words.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: rerand [--verify] NAME...        give components, or `kernel`, a new layout now\n"
    "       rerand [--verify] --all\n"
    "       rerand --pid PID...              move the code of these programs now\n"
    "       rerand --inject crash|hang|corrupt NAME\n"
    "                                        make this one move fail (needs inspect=on)\n"
    "       rerand every PERIOD|off          the system's period, such as 1s or 100ms\n"
    "       rerand every PERIOD|off|system NAME...\n"
    "                                        these components' own period\n"
    "       rerand status [--json]           moves, rollbacks and restarts so far\n"
    "       rerand status --programs [--json]  the same for programs that move\n"
    "       rerand log [--json]              the recent moves, phase by phase\n"
    "       rerand top [-b] [-n COUNT] [-d SECONDS] [--json]\n"
    "                                        each layout's age and pause, live, until q\n"
    "       rerand layout NAME [--json]      where everything is (needs inspect=on)\n"
    "       rerand layout --pid PID          the seeds of a program's layout (likewise)\n"
    "\n"
    "--verify converts the state back and compares it before committing.\n"
    "The status is 0 if every move committed, and 1 if one rolled back.\n";

static bool move(const char *name, bool verify, enum move_injection injection)
{
    struct rm_order order = {
        .service = manager_service(name), .verify = verify, .injection = injection};
    struct rm_move outcome = {0};
    int64_t result =
        manager_result(ask_rm_move(ENDPOINT_RM, order, buffer_out(&outcome, sizeof outcome)));

    if (result < 0) {
        complain("%s was not moved: %s", name, strerror((int)-result));
    } else if (!outcome.is_committed) {
        complain("%s rolled back: %s", name, outcome.reason);
    }
    return result >= 0 && outcome.is_committed;
}

static void check_names(char **names)
{
    for (; *names != NULL; names++) {
        if (strcmp(*names, RM_KERNEL_NAME) != 0) {
            manager_check_name(*names);
        }
    }
}

static enum move_injection take_injection(char ***arguments)
{
    static const char *const kinds[] = {
        [INJECT_CRASH] = "crash", [INJECT_HANG] = "hang", [INJECT_CORRUPT] = "corrupt"};
    char **words = *arguments;

    if (words[0] == NULL || strcmp(words[0], "--inject") != 0) {
        return INJECT_NOTHING;
    }
    for (int kind = INJECT_CRASH; words[1] != NULL && kind <= INJECT_CORRUPT; kind++) {
        if (strcmp(words[1], kinds[kind]) == 0) {
            *arguments += 2;
            return (enum move_injection)kind;
        }
    }
    fail(STATUS_USAGE, "--inject takes crash, hang or corrupt, not '%s'",
         words[1] != NULL ? words[1] : "");
}

static int move_all(char **names)
{
    bool verify = take_flag(names, "--verify");
    bool everything = take_flag(names, "--all");
    bool are_programs = take_flag(names, "--pid");
    enum move_injection injection = take_injection(&names);
    struct movables movables = {0};
    bool has_committed = true;

    if (are_programs && (verify || everything)) {
        fail(STATUS_USAGE, "%s is for components, and does not go with --pid",
             verify ? "--verify" : "--all");
    }
    if (are_programs) {
        return move_programs(names, injection != INJECT_NOTHING);
    }
    if (everything) {
        expect_end(names);
        manager_movables(&movables);
    } else if (*names == NULL) {
        fail(STATUS_USAGE, "name a component, or give --all: see --help");
    }
    check_names(names);
    for (size_t i = 0; i < movables.count; i++) {
        if (movables.each[i].status.state == RM_RUNNING) {
            has_committed &= move(movables.each[i].status.name, verify, injection);
        }
    }
    for (; *names != NULL; names++) {
        has_committed &= move(*names, verify, injection);
    }
    return has_committed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void set_period(const char *name, uint64_t period_ns)
{
    struct rm_period period = {.service = manager_service(name), .period_ns = period_ns};
    int64_t result = manager_result(ask_rm_set_period(ENDPOINT_RM, period));

    if (result < 0) {
        fail(EXIT_FAILURE, "the period was not set: %s", strerror((int)-result));
    }
}

static void every(char **arguments)
{
    const char *period = arguments[0] != NULL ? arguments[0] : "";
    uint64_t period_ns = RM_PERIOD_SYSTEM;

    if (!(strcmp(period, "system") == 0 && arguments[1] != NULL) &&
        !word_to_period(word_of(period), &period_ns)) {
        fail(STATUS_USAGE, "'%s' is no period: use off, or one such as 1s or 100ms", period);
    }
    char **names = arguments + 1;
    check_names(names);
    if (*names == NULL) {
        set_period("", period_ns);
        set_period_of_programs(period_ns == RM_PERIOD_OFF ? 0 : period_ns);
    }
    for (; *names != NULL; names++) {
        set_period(*names, period_ns);
    }
}

static void layout(char **arguments)
{
    bool as_json = take_flag(arguments, "--json");

    if (take_flag(arguments, "--pid")) {
        expect_end(arguments + (arguments[0] != NULL));
        print_program_seeds(arguments[0]);
        return;
    }
    if (arguments[0] == NULL) {
        fail(STATUS_USAGE, "layout needs a component's name");
    }
    if (strcmp(arguments[0], RM_KERNEL_NAME) == 0) {
        fail(STATUS_USAGE, "nothing in the guest may learn the kernel's layout: use `riffle map`");
    }
    manager_check_name(arguments[0]);
    expect_end(arguments + 1);
    print_layout(arguments[0], as_json);
}

static void report(void (*print)(bool as_json), char **arguments)
{
    bool as_json = take_flag(arguments, "--json");

    expect_end(arguments);
    print(as_json);
}

int main(int count, char **arguments)
{
    const char *command = count > 1 ? arguments[1] : "";

    offer_help(arguments + 1, usage);
    if (strcmp(command, "status") == 0) {
        report(take_flag(arguments + 2, "--programs") ? print_programs : print_status,
               arguments + 2);
    } else if (strcmp(command, "log") == 0) {
        report(print_log, arguments + 2);
    } else if (strcmp(command, "top") == 0) {
        show_top(arguments + 1);
    } else if (strcmp(command, "layout") == 0) {
        layout(arguments + 2);
    } else if (strcmp(command, "every") == 0) {
        every(arguments + 2);
    } else {
        return move_all(arguments + 1);
    }
    return finish_output(EXIT_SUCCESS);
}
