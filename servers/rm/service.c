#include "servers/rm/service.h"
#include "servers/rm/instance.h"
#include "servers/rm/update.h"
#include <riffle/format.h>
#include <stdlib.h>
#include <string.h>

#define SERVICES_BEFORE_HEAP 2 /* rm and vm */

struct service *services[RM_MAX_SERVICES];
unsigned service_count;

static struct service first_services[SERVICES_BEFORE_HEAP];
static uint8_t *stores;

void service_init(void)
{
    stores = component_bulk((RM_MAX_SERVICES + 1) * RM_ARCHIVE_BYTES);
    if (stores == NULL) {
        component_abort("no bulk memory for builds");
    }
    update_init(stores + RM_MAX_SERVICES * RM_ARCHIVE_BYTES);
}

struct service *service_named(const char *name)
{
    for (unsigned i = 0; i < service_count; i++) {
        if (strcmp(services[i]->status.name, name) == 0) {
            return services[i];
        }
    }
    return NULL;
}

struct service *service_at(endpoint_t endpoint)
{
    for (unsigned i = 0; i < service_count; i++) {
        if (services[i]->endpoint == endpoint) {
            return services[i];
        }
    }
    return NULL;
}

static struct service *add(const char *name)
{
    struct service *service = NULL;

    if (service_count < SERVICES_BEFORE_HEAP) {
        service = &first_services[service_count];
    } else if (service_count < RM_MAX_SERVICES) {
        service = calloc(1, sizeof *service);
    }
    if (service != NULL) {
        format_text(service->status.name, sizeof service->status.name, "%s", name);
        service->movable = (struct movable){
            .kind = &component_kind, .status = &service->status, .service = service};
        movable_add(&service->movable);
        service->store = stores + service_count * RM_ARCHIVE_BYTES;
        services[service_count++] = service;
    }
    return service;
}

struct service *service_define(const char *name, const struct manifest *manifest)
{
    struct service *service = service_named(name);

    if (service == NULL) {
        service = add(name);
    }
    if (service != NULL) {
        service->rights = manifest->rights;
        service->may_restart = manifest->may_restart;
    }
    return service;
}

static int64_t run(const struct service *service, const struct process_start *start)
{
    if (service->endpoint == ENDPOINT_NONE) {
        return kernel_component_create(manifest_fixed_slot(service->status.name),
                                       service->status.name, &service->rights, start);
    }
    /* A restart keeps the endpoint, and the calls that have queued there since the crash. */
    int result = kernel_process_exec(service->endpoint, start);
    if (result == 0) {
        result = kernel_process_continue(service->endpoint);
    }
    return result != 0 ? result : (int64_t)service->endpoint;
}

const char *service_launch(struct service *service)
{
    struct instance instance = service->instance;
    struct process_start start;
    const char *error = instance_create(&instance, &(struct component_start){0}, &start);

    if (error != NULL) {
        return error;
    }
    int64_t endpoint = run(service, &start);
    if (endpoint < 0) {
        instance_destroy(&instance);
        return "the kernel has no room for another component";
    }
    if (service->endpoint != ENDPOINT_NONE) {
        instance_destroy(&service->instance);
    }
    service->endpoint = (endpoint_t)endpoint;
    service->instance = instance;
    service->started_ns = kernel_clock();
    movable_note_birth(&service->movable, service->started_ns);
    service->status.state = RM_RUNNING;
    return NULL;
}
