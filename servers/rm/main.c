/* rm, the rerandomization manager: its requests. */
#include "servers/rm/history.h"
#include "servers/rm/instance.h"
#include "servers/rm/mover.h"
#include "servers/rm/offenders.h"
#include "servers/rm/schedule.h"
#include "servers/rm/startup.h"
#include "servers/rm/supervisor.h"
#include "servers/rm/update.h"
#include <string.h>

DECLARE_HANDLERS(RM, const struct message *);
DEFINE_DISPATCH(RM, rm);

#define MAX_PERIOD_NS (1UL << 62)

static bool may_inspect;

static void start(void)
{
    struct system_info system;

    kernel_system_info(&system);
    may_inspect = system.options.inspect;
    service_init();
    instance_init();
    history_init();
    startup_boot();
    schedule_init(&system.options, kernel_clock());
    component_log("started %u components", service_count);
}

int64_t serve_rm_status(const struct message *, struct buffer buffer)
{
    for (unsigned i = 0; i < service_count; i++) {
        const struct rm_status *status = &services[i]->status;
        int result = buffer_write(buffer, i * sizeof *status, status, sizeof *status);
        if (result != 0) {
            return result;
        }
    }
    return service_count;
}

int64_t serve_rm_movables(const struct message *, struct buffer buffer)
{
    uint64_t now_ns = kernel_clock();

    mover_look_for_work();
    for (unsigned i = 0; i < movable_count; i++) {
        const struct movable *movable = movables[i];
        struct rm_movable row = {.status = *movable->status,
                                 .age_ns = now_ns - movable->born_ns,
                                 .worst_age_ns = schedule_worst_age(movable, kernel_clock()),
                                 .has_worked = movable->has_worked,
                                 .is_moving = movable_is_moving(movable)};
        int result = buffer_write(buffer, i * sizeof row, &row, sizeof row);
        if (result != 0) {
            return result;
        }
    }
    return movable_count;
}

int64_t serve_rm_get_period(const struct message *)
{
    return (int64_t)schedule_period();
}

int64_t serve_rm_log(const struct message *, struct buffer moves)
{
    return history_read(moves);
}

int64_t serve_rm_install(const struct message *, struct buffer archive, struct buffer answer)
{
    return startup_install(archive, answer);
}

static struct movable *find_movable(const struct rm_service *named)
{
    return memchr(named->name, '\0', sizeof named->name) != NULL ? movable_named(named->name)
                                                                 : NULL;
}

static struct service *find(const struct rm_service *named)
{
    const struct movable *movable = find_movable(named);

    return movable != NULL ? movable->service : NULL;
}

int64_t serve_rm_look_up(const struct message *, const struct rm_service *named)
{
    const struct service *service = find(named);

    if (service == NULL) {
        return -ENOENT;
    }
    return service->endpoint != ENDPOINT_NONE ? (int64_t)service->endpoint : -ESRCH;
}

int64_t serve_rm_move(const struct message *request, const struct rm_order *order,
                      struct buffer move)
{
    struct movable *movable = find_movable(&order->service);

    if (order->injection != INJECT_NOTHING && !may_inspect) {
        return -EACCES;
    }
    return movable != NULL ? mover_request(movable, order, request->sender, move) : -ENOENT;
}

int64_t serve_rm_update(const struct message *request, const struct rm_order *order,
                        struct buffer archive, struct buffer move)
{
    struct service *service = find(&order->service);

    if (order->injection != INJECT_NOTHING) {
        return -EINVAL;
    }
    return service != NULL
               ? update_request(service, order->verify != 0, request->sender, archive, move)
               : -ENOENT;
}

int64_t serve_rm_set_period(const struct message *request, const struct rm_period *period)
{
    struct movable *movable = find_movable(&period->service);

    if (movable == NULL && period->service.name[0] != '\0') {
        return -ENOENT;
    }
    if (period->period_ns >= MAX_PERIOD_NS &&
        (movable == NULL || period->period_ns != RM_PERIOD_SYSTEM)) {
        return -EINVAL;
    }
    if (movable != NULL) {
        movable->status->period_ns = period->period_ns;
        return 0;
    }
    schedule_set_period(period->period_ns);
    return period->period_ns == RM_PERIOD_OFF ? mover_await_scheduled(request->sender) : 0;
}

int64_t serve_rm_inspect(const struct message *request, const struct rm_service *named,
                         struct rm_seed *seed, struct buffer build)
{
    const struct service *service = find(named);

    if (!may_inspect && request->sender != ENDPOINT_ATTEST) {
        return -EACCES;
    }
    if (service == NULL || service->status.state != RM_RUNNING) {
        return service == NULL ? -ENOENT : -ESRCH;
    }
    const struct instance *instance = &service->instance;
    *seed = (struct rm_seed){.generation = service->status.generation,
                             .space = instance->space,
                             .endpoint = service->endpoint};
    memcpy(seed->bytes, instance->seed, sizeof instance->seed);
    int result = buffer_write(build, 0, instance->file, instance->file_size);
    return result != 0 ? result : (int64_t)instance->file_size;
}

int64_t serve_rm_start(const struct message *, const struct rm_service *named)
{
    struct service *service = find(named);

    if (service == NULL || service->status.state != RM_STOPPED) {
        return service == NULL ? -ENOENT : -EEXIST;
    }
    const char *error = service_launch(service);
    if (error != NULL) {
        component_log("%s can't start: %s", service->status.name, error);
    }
    return error != NULL ? -ENOEXEC : 0;
}

static int64_t end(const struct rm_service *named, enum ending ending, endpoint_t caller)
{
    struct service *service = find(named);

    return service != NULL ? supervisor_end(service, ending, caller) : -ENOENT;
}

int64_t serve_rm_stop(const struct message *request, const struct rm_service *named)
{
    return end(named, ENDING_STOP, request->sender);
}

int64_t serve_rm_restart(const struct message *request, const struct rm_service *named)
{
    return end(named, ENDING_RESTART, request->sender);
}

int64_t serve_rm_admit(const struct message *, const struct rm_service *named)
{
    const struct service *service = find(named);

    if (service != NULL) {
        offenders_forgive(service);
    }
    return service != NULL ? 0 : -ENOENT;
}

int64_t serve_rm_crash(const struct message *request, const struct rm_service *named)
{
    return may_inspect ? end(named, ENDING_CRASH, request->sender) : -EACCES;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    return rm_dispatch(request, request, reply);
}

static void move_ended(endpoint_t endpoint)
{
    (void)endpoint;
    mover_finish();
}

/* All of rm's own work starts here, so the timer needs no handler. */
static void between_messages(void)
{
    uint64_t restart_ns = supervisor_run();
    uint64_t move_ns = mover_run();
    uint64_t next_ns = restart_ns < move_ns ? restart_ns : move_ns;

    kernel_timer_set(next_ns == UINT64_MAX ? 0 : next_ns);
}

const struct component component = {
    .start = start,
    .call = call,
    .fault = supervisor_fault,
    .move_ended = move_ended,
    .between_messages = between_messages,
};
