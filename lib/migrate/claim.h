/*
 * Keeps a claim on as much memory as this instance's move would take. An allocation for which that
 * can't be had fails, so a component never holds more than it can move with.
 */
#ifndef LIB_MIGRATE_CLAIM_H
#define LIB_MIGRATE_CLAIM_H

#include <stdbool.h>
#include <stddef.h>

/* For one object of `size` bytes. False, with nothing changed, if there is no memory. */
bool claim_add(size_t size);
void claim_remove(size_t size);

/* For an object that a move has brought. claim_renew follows the commit. */
void claim_inherit(size_t size);
void claim_renew(void);

#endif
