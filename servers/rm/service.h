/* What rm knows about each component. */
#ifndef SERVERS_RM_SERVICE_H
#define SERVERS_RM_SERVICE_H

#include "servers/rm/movable.h"
#include <riffle/component.h>
#include <riffle/loader.h>

/* One placement of the build. The file and the seed are enough to find any address in it again. */
struct instance {
    const uint8_t *file; /* in its service's store */
    uint32_t file_size;
    uint8_t seed[RANDOM_SEED_SIZE];
    space_t space;
};

/* Why rm has made a running component fault. */
enum ending {
    ENDING_NONE,
    ENDING_CRASH,
    ENDING_RESTART,
    ENDING_STOP,
};

struct service {
    struct rm_status status;
    struct rights rights;
    bool may_restart;
    endpoint_t endpoint; /* ENDPOINT_NONE while it is stopped */
    struct instance instance;
    struct instance successor; /* while it moves */
    struct movable movable;

    /* Bulk memory: the whole archive of an installed or updated component, or else its build. */
    uint8_t *store;
    bool is_installed;

    uint64_t started_ns;
    uint64_t restart_ns;   /* RM_BACKING_OFF: when */
    bool should_stop;      /* RM_BACKING_OFF: for good, rather than restart */
    bool has_live_devices; /* RM_BACKING_OFF: they may still write to its memory */
    uint32_t crash_streak;
    enum ending ending;
    endpoint_t waiter; /* who asked for that ending */
};

extern struct service *services[RM_MAX_SERVICES];
extern unsigned service_count;
extern const struct movable_kind component_kind;

void service_init(void);

/* NULL if there is none. */
struct service *service_named(const char *name);
struct service *service_at(endpoint_t endpoint);

/* Adds a stopped service, or gives the one of that name new rights. NULL if there is no room. */
struct service *service_define(const char *name, const struct manifest *manifest);

/* Runs a fresh instance of the service's build. Returns NULL, or why it could not. */
const char *service_launch(struct service *service);

#endif
