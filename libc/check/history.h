/* What the ledger adds to the report of a heap error at `address`. Both need the heap's lock. */
#ifndef CHECK_HISTORY_H
#define CHECK_HISTORY_H

#include <stddef.h>
#include <stdint.h>

/* Where the allocator's diagnosis no longer knows the object, puts it in. */
void __history_amend(char *diagnosis, size_t size, uint64_t address);

/* The report's last lines: where the object was allocated and freed, or how to learn that. */
void __history_report(const char *diagnosis, uint64_t address);

#endif
