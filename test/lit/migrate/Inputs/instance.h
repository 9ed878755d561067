/* On the host, an instance is a shared object, which exports nothing but one of these. */
#ifndef TEST_INSTANCE_H
#define TEST_INSTANCE_H

#include <riffle/migrate.h>

#define ARENA_BYTES (256UL << 20)

struct instance {
    const void *(*root)(void);
    enum migrate_result (*prepare)(const struct migrate_request *request);
    enum migrate_result (*prepare_update)(const struct migrate_request *request);
    enum migrate_result (*run)(struct move_statistics *statistics);
    enum migrate_result (*corrupt)(void);
    enum migrate_result (*verify)(void);
    void (*finish)(void);
    void (*finish_update)(void (*tell)(const char *line));
    void (*damage)(void);
    const char *(*reason)(void);
    void (*make)(char *bulk);
    void (*resize)(size_t length);
    const void *(*node)(size_t number);
    const char *(*check)(void);
    const void *metadata;
    char **arena;
    const size_t *live_objects;
    const uint64_t *registered;
};

#endif
