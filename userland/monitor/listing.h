/* What ps, top and free share. */
#ifndef USERLAND_MONITOR_LISTING_H
#define USERLAND_MONITOR_LISTING_H

#include "interfaces/protocols/pm.h"
#include "userland/common/manager.h"

#define KIBIBYTE  1024UL
#define SECOND_NS 1000000000UL

#define LISTING_HEADING "   PID   PPID   PGID    SID USER     STATE     RSS      TIME"

struct listings {
    struct pm_listing *each; /* from malloc, in order of ID */
    size_t count;
    uint64_t taken_ns;
};

struct listings listings_take(void);
const struct pm_listing *listings_find(const struct listings *listings, int32_t pid);

/* The columns of LISTING_HEADING. */
void listing_print(const struct pm_listing *listing);

#endif
