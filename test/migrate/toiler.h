/* What the component `toiler` answers. */
#ifndef TEST_MIGRATE_TOILER_H
#define TEST_MIGRATE_TOILER_H

enum toiler_request {
    TOILER_WORK,          /* for longer than the watchdog allows, but reporting progress */
    TOILER_CALL_FOR_EVER, /* without reporting any */
    TOILER_HOARD,         /* takes so much state that a move takes seconds */
    TOILER_CHURN,         /* from now on replaces one of many objects, each millisecond */
    TOILER_AUDIT,         /* dies unless each of those is as it should be */
    TOILER_REQUEST_COUNT,
};

#endif
