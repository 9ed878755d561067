#include "servers/rm/mover.h"
#include "servers/rm/history.h"
#include "servers/rm/instance.h"
#include <riffle/format.h>
#include <stdlib.h>
#include <string.h>

#define TIMEOUT_NS          (5 * NS_PER_SECOND) /* for preparing, and again for migrating */
#define INJECTED_TIMEOUT_NS NS_PER_SECOND
#define REST_NS             (10 * NS_PER_MS)
#define MAX_ORDERS          64
#define NEVER               UINT64_MAX

/* A move that somebody waits for; or one that the schedule wants, with no caller. */
struct order {
    struct order *next;
    struct service *service;
    endpoint_t caller;
    grant_t answer;
    bool is_turn; /* of the system's round, whose period no other move may stretch */
    bool verify;
    enum move_injection injection;
};

static struct order *orders;
static unsigned order_count;

/* The move under way, if its service is not NULL. When rm moves itself, this moves with it. */
static struct order current;
static struct instance successor;
static uint64_t began_ns;

static uint64_t system_period_ns;
static uint64_t last_turn_end_ns;
static uint64_t last_scheduled_end_ns;
static unsigned next_in_turn;

void mover_init(uint64_t period_ns)
{
    system_period_ns = period_ns;
    last_turn_end_ns = kernel_clock();
}

uint64_t mover_period(void)
{
    return system_period_ns;
}

void mover_set_period(uint64_t period_ns)
{
    system_period_ns = period_ns;
}

bool mover_is_moving(const struct service *service)
{
    return current.service == service;
}

int64_t mover_request(struct service *service, const struct rm_order *wanted, endpoint_t caller,
                      struct buffer answer)
{
    struct order **end = &orders;

    if (wanted->injection > INJECT_CORRUPT) {
        return -EINVAL;
    }
    if (order_count == MAX_ORDERS) {
        return -EAGAIN;
    }
    struct order *order = malloc(sizeof *order);
    if (order == NULL) {
        return -ENOMEM;
    }
    *order = (struct order){.service = service,
                            .caller = caller,
                            .answer = answer.grant,
                            .verify = wanted->verify != 0,
                            .injection = wanted->injection};
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = order;
    order_count++;
    return REPLY_LATER;
}

static void conclude(struct rm_move *move)
{
    struct service *service = current.service;

    memcpy(move->name, service->status.name, sizeof move->name);
    move->build = service->status.build;
    move->time_ns = kernel_clock();
    if (current.is_turn) {
        last_turn_end_ns = move->time_ns;
    }
    if (current.caller == ENDPOINT_NONE) {
        last_scheduled_end_ns = move->time_ns;
    }
    service->last_move_ns = move->time_ns;
    if (!move->is_committed) {
        service->status.rollbacks++;
        component_log("the move of %s rolled back: %s", move->name, move->reason);
    }
    history_add(move);
    if (current.caller != ENDPOINT_NONE) {
        struct buffer answer = {.grant = current.answer};
        ipc_reply(current.caller, buffer_write(answer, 0, move, sizeof *move), NULL);
    }
    current = (struct order){0};
    successor = (struct instance){0};
}

static bool is_running(const struct service *service)
{
    return service->status.state == RM_RUNNING && service->ending == ENDING_NONE;
}

/* It reserves its heap before the freeze. */
#define SUCCESSORS_CALLEES (1ULL << ENDPOINT_VM)

static const char *launch_successor(void)
{
    struct component_start record = {
        .is_successor = true, .verify = current.verify, .injection = current.injection};
    struct process_start start;

    if (!is_running(current.service)) {
        return "it is not running";
    }
    successor = current.service->instance;
    const char *error = instance_create(&successor, &record, &start);
    if (error != NULL) {
        return error;
    }
    int result = kernel_move_begin(
        current.service->endpoint, &start,
        record.injection == INJECT_HANG ? INJECTED_TIMEOUT_NS : TIMEOUT_NS, SUCCESSORS_CALLEES);
    if (result != 0) {
        instance_destroy(&successor);
        return result == -EAGAIN ? "it is still starting" : "the kernel could not begin the move";
    }
    return NULL;
}

static void begin(struct order order)
{
    current = order;
    began_ns = kernel_clock();
    const char *error = launch_successor();
    if (error != NULL) {
        struct rm_move move = {0};
        format_text(move.reason, sizeof move.reason, "%s", error);
        conclude(&move);
    }
}

static void explain(const struct move_report *report, char reason[MOVE_REASON_SIZE])
{
    char frame[MOVE_REASON_SIZE];
    const size_t indent = sizeof "\n  #0 " - 1;

    if (report->outcome == MOVE_FAILED) {
        format_text(reason, MOVE_REASON_SIZE, "%s", report->reason);
    } else if (report->outcome == MOVE_LOST) {
        format_text(reason, MOVE_REASON_SIZE, "the old instance died meanwhile");
    } else {
        size_t length = instance_backtrace(&successor, &report->registers, 1, frame, sizeof frame);
        format_text(reason, MOVE_REASON_SIZE, "the new instance %s in %s",
                    report->outcome == MOVE_CRASHED ? "crashed" : "timed out",
                    length > indent ? frame + indent : "no function");
    }
}

void mover_finish(void)
{
    struct service *service = current.service;
    struct move_report report;

    if (kernel_move_report(&report) != 0) {
        return;
    }
    uint64_t frozen_ns = report.frozen_ns != 0 ? report.frozen_ns : report.ended_ns;
    struct rm_move move = {.load_ns = report.began_ns - began_ns,
                           .prepare_ns = frozen_ns - report.began_ns,
                           .pause_ns = report.ended_ns - frozen_ns,
                           .age_ns = report.ended_ns - service->instance.born_ns,
                           .statistics = report.statistics,
                           .is_committed = report.outcome == MOVE_COMMITTED};
    struct instance spare = successor;
    if (move.is_committed) {
        spare = service->instance;
        service->instance = successor;
        service->instance.born_ns = report.ended_ns;
        service->status.generation++;
        service->status.last_pause_ns = move.pause_ns;
    } else {
        explain(&report, move.reason);
    }
    spare.space = report.spare_space;
    instance_destroy(&spare);
    move.cleanup_ns = kernel_clock() - report.ended_ns;
    conclude(&move);
}

static bool takes_turns(const struct service *service)
{
    return service->status.period_ns == RM_PERIOD_SYSTEM;
}

static uint64_t period_of(const struct service *service)
{
    return takes_turns(service) ? system_period_ns : service->status.period_ns;
}

static uint64_t due_time(const struct service *service)
{
    if (!is_running(service) || period_of(service) == RM_PERIOD_OFF) {
        return NEVER;
    }
    return (takes_turns(service) ? last_turn_end_ns : service->last_move_ns) + period_of(service);
}

/* Moves outrank programs, which would starve if those of several periods came back to back. */
static uint64_t start_time(const struct service *service)
{
    uint64_t due_ns = due_time(service);
    uint64_t period_ns = period_of(service);
    uint64_t rested_ns = last_scheduled_end_ns + (period_ns < REST_NS ? period_ns : REST_NS);

    return due_ns > rested_ns ? due_ns : rested_ns;
}

/* Of those that are due first, the next in turn. */
static unsigned earliest(void)
{
    unsigned best = next_in_turn % service_count;

    for (unsigned i = 1; i < service_count; i++) {
        unsigned index = (next_in_turn + i) % service_count;
        if (due_time(services[index]) < due_time(services[best])) {
            best = index;
        }
    }
    return best;
}

uint64_t mover_run(void)
{
    while (current.service == NULL && orders != NULL) {
        struct order order = *orders;
        free(orders);
        orders = order.next;
        order.next = NULL;
        order_count--;
        begin(order);
    }
    if (current.service != NULL) {
        return NEVER;
    }
    unsigned index = earliest();
    if (start_time(services[index]) <= kernel_clock()) {
        bool is_turn = takes_turns(services[index]);
        if (is_turn) {
            next_in_turn = index + 1;
        }
        begin((struct order){.service = services[index], .is_turn = is_turn});
    }
    return current.service != NULL ? NEVER : start_time(services[earliest()]);
}
