/* Shared by the files of the component library. */
#ifndef RUNTIME_INTERNAL_H
#define RUNTIME_INTERNAL_H

#include <riffle/component.h>
#include <riffle/migrate.h>
#include <riffle/start.h>

/* Returns as the component, with the old instance's state; or else the kernel rolls back. */
void successor_take_over(const struct component_start *start);

/* A random place for a bulk region. It may overlap another. */
uint64_t bulk_random_address(uint64_t size);

/* In update.c, which is linked only if the link asks for the symbol `successor_can_update`. */
enum migrate_result successor_prepare_update(const struct migrate_request *request);
void successor_finish_update(void);

#endif
