#include "userland/common/manager.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ANSWER_SIZE 160

static const char usage[] =
    "Usage: service list [NAME]      the state of one component, or of all\n"
    "       service start NAME       start one that is stopped\n"
    "       service start PATH       start one that `riffle cc --component` made\n"
    "       service update [--verify] NAME PATH\n"
    "                                replace one with a changed version, and keep its state\n"
    "       service stop NAME\n"
    "       service restart NAME     with fresh state; its clients repeat their calls\n"
    "       service admit NAME       let in the users who were cut off for crashing it\n"
    "       service crash NAME       make it fault (needs inspect=on)\n";

static const struct {
    const char *name;
    int64_t (*ask)(endpoint_t, struct rm_service);
} actions[] = {{"start", ask_rm_start},
               {"stop", ask_rm_stop},
               {"restart", ask_rm_restart},
               {"admit", ask_rm_admit},
               {"crash", ask_rm_crash}};

static void list(const struct statuses *statuses, const char *name)
{
    static const char *const states[] = {
        [RM_STOPPED] = "stopped", [RM_RUNNING] = "running", [RM_BACKING_OFF] = "restarting"};

    puts("COMPONENT       STATE      RESTARTS");
    for (size_t i = 0; i < statuses->count; i++) {
        const struct rm_status *status = &statuses->each[i];
        if (name == NULL || strcmp(name, status->name) == 0) {
            printf("%-15s %-10s %8lu\n", status->name, states[status->state], status->restarts);
        }
    }
}

/* One byte more than rm takes is enough for it to refuse a longer file. */
static struct buffer read_archive(const char *path)
{
    static char archive[RM_ARCHIVE_BYTES + 1];
    FILE *file = fopen(path, "rb");

    if (file == NULL) {
        fail(STATUS_USAGE, "%s: %s", path, strerror(errno));
    }
    size_t size = fread(archive, 1, sizeof archive, file);
    if (ferror(file)) {
        fail(EXIT_FAILURE, "%s: %s", path, strerror(errno));
    }
    fclose(file);
    return buffer_in(archive, size);
}

static void install(const char *path)
{
    char answer[ANSWER_SIZE] = "rm gave no reason";

    if (manager_result(ask_rm_install(ENDPOINT_RM, read_archive(path),
                                      buffer_out(answer, sizeof answer))) < 0) {
        fail(EXIT_FAILURE, "%s can't be started: %s", path, answer);
    }
}

static void update(char **arguments)
{
    bool verify = take_flag(arguments, "--verify");
    struct rm_move outcome = {0};

    if (arguments[0] == NULL || arguments[1] == NULL) {
        fail(STATUS_USAGE, "update needs a component's name, and the file of its new version");
    }
    expect_end(arguments + 2);
    manager_check_name(arguments[0]);
    struct rm_order order = {.service = manager_service(arguments[0]), .verify = verify};
    int64_t result = manager_result(ask_rm_update(ENDPOINT_RM, order, read_archive(arguments[1]),
                                                  buffer_out(&outcome, sizeof outcome)));
    if (result < 0) {
        fail(EXIT_FAILURE, "can't update %s: %s", arguments[0],
             result == -EBUSY ? "another update is under way" : strerror((int)-result));
    }
    if (!outcome.is_committed) {
        fail(EXIT_FAILURE, "can't update %s: %s", arguments[0], outcome.reason);
    }
}

static const char *explain(int64_t result)
{
    switch (-result) {
    case EBUSY:
        return "the system can't do without it, or without its state; `rerand` replaces it live";
    case EEXIST:
        return "it is already started";
    case ESRCH:
        return "it is not running";
    case ENOEXEC:
        return "its build can't be loaded; the system log says why";
    default:
        return strerror((int)-result);
    }
}

static bool is_path(const struct statuses *statuses, const char *word)
{
    for (size_t i = 0; i < statuses->count; i++) {
        if (strcmp(statuses->each[i].name, word) == 0) {
            return false;
        }
    }
    return word[0] != '-';
}

static void act(const struct statuses *statuses, int64_t (*ask)(endpoint_t, struct rm_service),
                char **arguments)
{
    const char *name = arguments[1];

    if (name == NULL) {
        fail(STATUS_USAGE, "%s needs a component's name", arguments[0]);
    }
    expect_end(arguments + 2);
    if (ask == ask_rm_start && is_path(statuses, name)) {
        install(name);
        return;
    }
    manager_check_name(name);
    int64_t result = manager_result(ask(ENDPOINT_RM, manager_service(name)));
    if (result < 0) {
        fail(EXIT_FAILURE, "can't %s %s: %s", arguments[0], name, explain(result));
    }
}

int main(int count, char **arguments)
{
    const char *command = count > 1 ? arguments[1] : "";
    struct statuses statuses;

    offer_help(arguments + 1, usage);
    manager_statuses(&statuses);
    if (strcmp(command, "list") == 0) {
        if (arguments[2] != NULL) {
            expect_end(arguments + 3);
            manager_check_name(arguments[2]);
        }
        list(&statuses, arguments[2]);
        return finish_output(EXIT_SUCCESS);
    }
    if (strcmp(command, "update") == 0) {
        update(arguments + 2);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < sizeof actions / sizeof actions[0]; i++) {
        if (strcmp(command, actions[i].name) == 0) {
            act(&statuses, actions[i].ask, arguments + 1);
            return EXIT_SUCCESS;
        }
    }
    fail(STATUS_USAGE, "'%s' is not list, start, update, stop, restart, admit or crash: see --help",
         command);
}
