/* Calls that do next to no work, so that what is measured is the way in and out. */
#include "bench/micro/micro.h"

#include <fcntl.h>
#include <signal.h>

#ifdef __riffle__
#include "interfaces/protocols/pm.h"

#include <riffle/ipc.h>
#endif

static pid_t parent;
static int zeros;
static volatile sig_atomic_t caught;

static void learn_parent(void)
{
    parent = getppid();
    REQUIRE(parent > 0);
}

static void null_call(void)
{
    REQUIRE(getppid() == parent);
}

static void open_zeros(void)
{
    zeros = open("/dev/zero", O_RDONLY);
    REQUIRE(zeros >= 0);
}

static void read_byte(void)
{
    char byte = 1;
    REQUIRE(read(zeros, &byte, 1) == 1 && byte == 0);
}

static void on_signal(int number)
{
    caught = number;
}

static void install_handler(void)
{
    struct sigaction action = {.sa_handler = on_signal};
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
}

static void catch_signal(void)
{
    static pid_t self;
    if (self == 0) {
        self = getpid();
    }
    caught = 0;
    REQUIRE(kill(self, SIGUSR1) == 0 && caught == SIGUSR1);
}

#ifdef __riffle__
static void call_server(void)
{
    union pm_identity_call call = pm_identity_call((struct pm_target){.pid = 0});
    REQUIRE(ipc_call(ENDPOINT_PM, &call.message) == 0);
    REQUIRE(call.reply.parent == parent);
}
#endif

const struct benchmark call_benchmarks[] = {
    {.name = "null", .operate = null_call, .set_up = learn_parent},
    {.name = "read", .operate = read_byte, .set_up = open_zeros},
    {.name = "signal", .operate = catch_signal, .set_up = install_handler},
#ifdef __riffle__
    {.name = "ipc", .operate = call_server, .set_up = learn_parent},
#endif
    {0},
};
