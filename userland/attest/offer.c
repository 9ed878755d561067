/* attest-offer: runs a program, under the path engine, each time that a verifier asks for it. */
#include "interfaces/protocols/attest.h"
#include "interfaces/protocols/pm.h"
#include "interfaces/protocols/vfs.h"
#include "userland/common/manager.h"
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MS_PER_SECOND     1000
#define STATUS_CANNOT_RUN 127
/* The account `offered`, which older disks lack. It is not nobody, who could signal the relay. */
#define OFFERED_ID 65533

static const char usage[] =
    "usage: attest-offer [--user NAME] PROGRAM [ARGUMENT...]\n"
    "Lets `riffle attest path` run PROGRAM, with input of its choice, until this is stopped.\n"
    "The verifier needs a key of this device's, names PROGRAM by its file's name, and learns each\n"
    "branch that it takes. It runs as NAME, or else as the user `offered`, who owns nothing.\n";

/* Whom the program runs as. */
static uid_t user = OFFERED_ID;
static gid_t group = OFFERED_ID;
static volatile pid_t running;

/* A run is a process group, and never outlives its leader, its limit or its offer. */
static void end_run(int number)
{
    if (running > 0) {
        kill(-running, SIGKILL);
    }
    if (number != SIGALRM) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void catch_unless_ignored(int number)
{
    if (signal(number, end_run) == SIG_IGN) {
        signal(number, SIG_IGN);
    }
}

static const char *explain(int error)
{
    switch (error) {
    case ENODEV:
        return "there is no path engine: boot our emulator, with --attest-key";
    case EEXIST:
        return "a program of that name is on offer already";
    case EPERM:
        return "only root may offer a program";
    case ENOSPC:
        return "too many programs are on offer";
    default:
        return strerror(error);
    }
}

/* Root's supplementary groups go now. Root itself must still find the program, and so stays. */
static void choose_user(const char *name)
{
    if (name != NULL) {
        const struct passwd *account = getpwnam(name);
        if (account == NULL) {
            fail(STATUS_USAGE, "there is no user named '%s'", name);
        }
        user = account->pw_uid;
        group = account->pw_gid;
    }
    if ((name != NULL ? initgroups(name, group) : setgroups(0, NULL)) != 0) {
        fail(EXIT_FAILURE, "%s", explain(errno));
    }
}

static void set_id_at_exec(bool is_group, uint32_t id)
{
    struct pm_set_ids ids = {.is_group = is_group, .rule = PM_RULE_AT_EXEC, .ids.effective = id};
    int64_t result = ask_pm_set_ids(ENDPOINT_PM, ids);

    if (result != 0) {
        fail(STATUS_CANNOT_RUN, "can't give up root: %s", strerror((int)-result));
    }
}

/* What root's shell left open is not the program's to use. */
static void close_inherited(void)
{
    for (int number = STDERR_FILENO + 1; number < VFS_DESCRIPTORS; number++) {
        close(number);
    }
}

static _Noreturn void become(char **command, const int input[2], const struct attest_run *order)
{
    setpgid(0, 0);
    signal(SIGPIPE, SIG_DFL);
    dup2(input[0], STDIN_FILENO);
    close(input[0]);
    close(input[1]);
    set_id_at_exec(true, group);
    set_id_at_exec(false, user);
    struct buffer path = buffer_in(command[0], strlen(command[0]));
    if (ask_attest_follow(ENDPOINT_ATTEST, *order, path) != 0) {
        fail(STATUS_CANNOT_RUN, "the run was called off");
    }
    execv(command[0], command);
    fail(STATUS_CANNOT_RUN, "%s: %s", command[0], strerror(errno));
}

static void run(char **command, const char *input, const struct attest_run *order)
{
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;

    if (child < 0) {
        fail(EXIT_FAILURE, "can't start %s: %s", command[0], strerror(errno));
    }
    if (child == 0) {
        become(command, ends, order);
    }
    setpgid(child, child);
    running = child;
    alarm(order->limit_ms / MS_PER_SECOND + 1);
    close(ends[0]);
    (void)!write(ends[1], input, order->input_size); /* it needn't read it */
    close(ends[1]);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    kill(-child, SIGKILL);
    running = 0;
    alarm(0);
}

int main(int count, char **arguments)
{
    static char input[ATTEST_INPUT_BYTES];
    bool has_user = count > 1 && strcmp(arguments[1], "--user") == 0;
    int first = has_user ? 3 : 1;

    if (count <= first) {
        fail(STATUS_USAGE, "name a program; see --help");
    }
    char **command = arguments + first;
    offer_help((char *[]){command[0], NULL}, usage);
    const char *slash = strrchr(command[0], '/');
    const char *name = slash != NULL ? slash + 1 : command[0];
    if (access(command[0], X_OK) != 0) {
        fail(STATUS_USAGE, "%s: %s", command[0], strerror(errno));
    }
    if (strlen(name) >= COMPONENT_NAME_SIZE) {
        fail(STATUS_USAGE, "%s: a name has %d bytes at most", name, COMPONENT_NAME_SIZE - 1);
    }
    choose_user(has_user ? arguments[2] : NULL);
    close_inherited();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGALRM, end_run);
    signal(SIGTERM, end_run);
    catch_unless_ignored(SIGINT);
    catch_unless_ignored(SIGHUP);
    for (;;) {
        union attest_offer_call call =
            attest_offer_call((struct attest_offer){0}, buffer_out(input, sizeof input));
        memcpy(call.arguments.program, name, strlen(name) + 1);
        int64_t result = ipc_call(ENDPOINT_ATTEST, &call.message);
        if (result == 0) {
            run(command, input, &call.reply);
        } else if (result != -EINTR && result != -EOWNERDEAD) {
            fail(EXIT_FAILURE, "%s", explain((int)-result));
        }
    }
}
