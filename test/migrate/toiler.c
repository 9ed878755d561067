/* A component whose handlers and moves take long, for the tests of the watchdog. */
#include "test/migrate/toiler.h"

#include <riffle/component.h>
#include <stdlib.h>

#define WORK_NS         7000000000UL
#define HOARDED_OBJECTS 100000
#define LINKS           64

struct object {
    struct object *links[LINKS];
};

static struct object *volatile hoard;

static void take_hoard(void)
{
    for (int count = 0; count < HOARDED_OBJECTS; count++) {
        struct object *object = malloc(sizeof *object);
        for (int link = 0; link < LINKS; link++) {
            object->links[link] = hoard;
        }
        hoard = object;
        kernel_progress();
    }
}

static int64_t call(const struct message *request, struct payload *reply)
{
    (void)reply;
    if (request->type == TOILER_HOARD) {
        take_hoard();
    }
    uint64_t end_ns = kernel_clock() + WORK_NS;
    while (request->type == TOILER_WORK && kernel_clock() < end_ns) {
        kernel_progress();
    }
    while (request->type == TOILER_CALL_FOR_EVER) {
        ipc_call(ENDPOINT_VM, &(struct message){.type = UINT16_MAX});
    }
    return 0;
}

const struct component component = {.call = call};
