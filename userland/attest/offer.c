/* attest-offer: runs a program, under the path engine, each time that a verifier asks for it. */
#include "servers/attest/protocol.h"
#include "userland/manager/manager.h"
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MS_PER_SECOND     1000
#define STATUS_CANNOT_RUN 127

static const char usage[] =
    "usage: attest-offer PROGRAM [ARGUMENT...]\n"
    "Lets `riffle attest path` run PROGRAM, with input of its choice, until this is stopped.\n"
    "The verifier names it by its file's name. It runs as root, for any user and for whoever can\n"
    "reach TCP port 7001, and they learn each branch that it takes.\n";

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

static _Noreturn void become(char **command, const int input[2], const struct attest_run *order)
{
    struct message request = {.type = ATTEST_FOLLOW};

    *PAYLOAD_AS(struct attest_run, &request.payload) = *order;
    setpgid(0, 0);
    signal(SIGPIPE, SIG_DFL);
    dup2(input[0], STDIN_FILENO);
    close(input[0]);
    close(input[1]);
    if (ipc_call(ENDPOINT_ATTEST, &request) != 0) {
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
    char **command = arguments + 1;

    if (count < 2) {
        fail(STATUS_USAGE, "name a program; see --help");
    }
    offer_help((char *[]){command[0], NULL}, usage);
    const char *slash = strrchr(command[0], '/');
    const char *name = slash != NULL ? slash + 1 : command[0];
    if (access(command[0], X_OK) != 0) {
        fail(STATUS_USAGE, "%s: %s", command[0], strerror(errno));
    }
    if (strlen(name) >= COMPONENT_NAME_SIZE) {
        fail(STATUS_USAGE, "%s: a name has %d bytes at most", name, COMPONENT_NAME_SIZE - 1);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGALRM, end_run);
    signal(SIGTERM, end_run);
    catch_unless_ignored(SIGINT);
    catch_unless_ignored(SIGHUP);
    for (;;) {
        struct message message = {.type = ATTEST_OFFER,
                                  .buffers = {buffer_out(input, sizeof input)}};
        memcpy(PAYLOAD_AS(struct attest_offer, &message.payload)->program, name, strlen(name) + 1);
        int64_t result = ipc_call(ENDPOINT_ATTEST, &message);
        if (result == 0) {
            run(command, input, PAYLOAD_AS(struct attest_run, &message.payload));
        } else if (result != -EINTR && result != -EOWNERDEAD) {
            fail(EXIT_FAILURE, "%s", explain((int)-result));
        }
    }
}
