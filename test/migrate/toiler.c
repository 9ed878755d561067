/* A component whose handlers and moves take long, for the tests of the watchdog. */
#include "test/migrate/toiler.h"

#include <riffle/component.h>
#include <stdlib.h>

#define WORK_NS         7000000000UL
#define HOARDED_OBJECTS 100000
#define LINKS           64
#define CHURNED_OBJECTS 3000
#define CHURN_NS        1000000
#define CHURN_STRIDE    7 /* so that the replaced ones lie all over the ring */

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

/* Each points to the next, and they come in two sizes. */
struct churned {
    struct churned *next;
    uint64_t place;
    char note[];
};

static struct churned *churned[CHURNED_OBJECTS];
static unsigned churn_place;

static unsigned place_after(unsigned place, unsigned distance)
{
    return (place + distance) % CHURNED_OBJECTS;
}

static void replace(unsigned place)
{
    struct churned *before = churned[place_after(place, CHURNED_OBJECTS - 1)];

    free(churned[place]);
    churned[place] = malloc(sizeof(struct churned) + (place % 2 == 0 ? 1 : LINKS));
    churned[place]->next = churned[place_after(place, 1)];
    churned[place]->place = place;
    if (before != NULL) {
        before->next = churned[place];
    }
}

static void churn(void)
{
    churn_place = place_after(churn_place, CHURN_STRIDE);
    replace(churn_place);
    kernel_timer_set(kernel_clock() + CHURN_NS);
}

static void begin_churn(void)
{
    for (unsigned place = 0; place < CHURNED_OBJECTS; place++) {
        replace(place);
    }
    churn();
}

static void audit(void)
{
    for (unsigned place = 0; place < CHURNED_OBJECTS; place++) {
        if (churned[place]->place != place ||
            churned[place]->next != churned[place_after(place, 1)]) {
            component_abort("object %u is wrong", place);
        }
    }
}

static int64_t call(const struct message *request, struct payload *reply)
{
    (void)reply;
    if (request->type == TOILER_HOARD) {
        take_hoard();
    }
    if (request->type == TOILER_CHURN) {
        begin_churn();
    }
    if (request->type == TOILER_AUDIT) {
        audit();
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

const struct component component = {.call = call, .timer = churn};
