/*
 * build.sh has libunwind open its tables around each look-up. A throw keeps them open until it
 * lands, which spares two kernel calls a frame.
 */
#ifndef CXX_TABLES_H
#define CXX_TABLES_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These nest. `local` is any of the caller's, and the same for both. */
void __tables_open(const void *local);
void __tables_close(const void *local);

/* Closes them if their user's frame is below `target`, the stack pointer that is landed at. */
void __tables_leave(uintptr_t target);

#ifdef __cplusplus
}

struct OpenTables {
    OpenTables()
    {
        __tables_open(this);
    }
    ~OpenTables()
    {
        __tables_close(this);
    }
};
#endif

#endif
