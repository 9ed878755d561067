/* Everything that is running and moves, in one list, for `rerand top` and `hardening`. */
#ifndef USERLAND_MANAGER_LAYOUTS_H
#define USERLAND_MANAGER_LAYOUTS_H

#include "interfaces/protocols/pm.h"
#include "userland/common/manager.h"

#define NS_PER_US     1000UL
#define NS_PER_MS     1000000UL
#define NS_PER_SECOND 1000000000UL

struct layout {
    char name[PM_NAME_SIZE];
    int pid; /* zero unless it is a program's */
    const char *state;
    uint64_t generation;
    uint64_t age_ns;
    uint64_t worst_age_ns; /* as in struct rm_movable */
    uint64_t last_pause_ns;
};

struct layouts {
    struct layout *each; /* for the caller to free */
    size_t count;
};

struct layouts layouts_take(void);

/* The --asr programs alone, by their IDs. */
struct programs {
    struct pm_program *each; /* for the caller to free */
    size_t count;
};

struct programs programs_take(void);
const char *program_state(const struct pm_program *program);

#endif
