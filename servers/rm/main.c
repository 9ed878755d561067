/* rm, the rerandomization manager: its requests, and who may make them. */
#include "servers/rm/history.h"
#include "servers/rm/instance.h"
#include "servers/rm/mover.h"
#include "servers/rm/pool.h"
#include "servers/rm/startup.h"
#include "servers/rm/supervisor.h"
#include <string.h>

#define MAX_PERIOD_NS (1UL << 62)

static bool may_inspect;

static void start(void)
{
    struct system_info system;

    kernel_system_info(&system);
    may_inspect = system.options.inspect;
    service_init();
    instance_init();
    pool_init();
    history_init();
    startup_boot();
    mover_init(system.options.rerand_period_ns);
    component_log("started %u components", service_count);
}

static int64_t list_status(struct buffer buffer)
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

static int64_t set_period(struct service *service, uint64_t period_ns)
{
    if (period_ns >= MAX_PERIOD_NS && (service == NULL || period_ns != RM_PERIOD_SYSTEM)) {
        return -EINVAL;
    }
    if (service != NULL) {
        service->status.period_ns = period_ns;
    } else {
        mover_set_period(period_ns);
    }
    return 0;
}

static int64_t inspect(const struct service *service, struct buffer buffer, struct payload *reply)
{
    const struct instance *instance = &service->instance;

    if (service->status.state != RM_RUNNING) {
        return -ESRCH;
    }
    *PAYLOAD_AS(struct rm_seed, reply) = (struct rm_seed){.generation = service->status.generation,
                                                          .space = instance->space,
                                                          .endpoint = service->endpoint};
    memcpy(PAYLOAD_AS(struct rm_seed, reply)->bytes, instance->seed, sizeof instance->seed);
    int result = buffer_write(buffer, 0, instance->file, instance->file_size);
    return result != 0 ? result : (int64_t)instance->file_size;
}

static int64_t start_stopped(struct service *service)
{
    if (service->status.state != RM_STOPPED) {
        return -EEXIST;
    }
    const char *error = service_launch(service);
    if (error != NULL) {
        component_log("%s can't start: %s", service->status.name, error);
    }
    return error != NULL ? -ENOEXEC : 0;
}

static int64_t serve_named(struct service *service, const struct message *request,
                           struct payload *reply)
{
    switch (request->type) {
    case RM_LOOK_UP:
        return service->endpoint != ENDPOINT_NONE ? (int64_t)service->endpoint : -ESRCH;
    case RM_MOVE:
        return mover_request(service, request);
    case RM_SET_PERIOD:
        return set_period(service,
                          PAYLOAD_AS(const struct rm_request, &request->payload)->period_ns);
    case RM_INSPECT:
        return inspect(service, request->buffers[0], reply);
    case RM_START:
        return start_stopped(service);
    case RM_STOP:
        return supervisor_end(service, ENDING_STOP, request->sender);
    case RM_RESTART:
        return supervisor_end(service, ENDING_RESTART, request->sender);
    case RM_CRASH:
        return supervisor_end(service, ENDING_CRASH, request->sender);
    default:
        return -ENOSYS;
    }
}

static int check_permission(const struct message *request, const struct rm_request *arguments)
{
    struct process_info caller;

    if (request->type <= RM_LOG ||
        (request->type == RM_INSPECT && request->sender == ENDPOINT_ATTEST)) {
        return 0;
    }
    if (kernel_process_info(request->sender, &caller) != 0 || caller.user != 0 ||
        caller.is_component) {
        return -EPERM;
    }
    bool inspects = request->type == RM_INSPECT || request->type == RM_CRASH ||
                    (request->type == RM_MOVE && arguments->injection != INJECT_NOTHING);
    return inspects && !may_inspect ? -EACCES : 0;
}

static int64_t call(const struct message *request, struct payload *reply)
{
    struct rm_request arguments = *PAYLOAD_AS(const struct rm_request, &request->payload);
    int result = check_permission(request, &arguments);

    if (result != 0) {
        return result;
    }
    arguments.name[sizeof arguments.name - 1] = '\0';
    if (request->type == RM_STATUS) {
        return list_status(request->buffers[0]);
    }
    if (request->type == RM_GET_PERIOD) {
        return (int64_t)mover_period();
    }
    if (request->type == RM_LOG) {
        return history_read(request->buffers[0]);
    }
    if (request->type == RM_INSTALL) {
        return startup_install(request);
    }
    if (request->type == RM_SET_PERIOD && arguments.name[0] == '\0') {
        return set_period(NULL, arguments.period_ns);
    }
    struct service *service = service_named(arguments.name);
    return service != NULL ? serve_named(service, request, reply) : -ENOENT;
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
