/* What mmap and mlock share. */
#ifndef POSIX_MAPPING_LOCK_H
#define POSIX_MAPPING_LOCK_H

#include "libc/thread/hold_lock.h"
#include <stdbool.h>

/* A change of mappings may take a request to vm and one to vfs. No other may come in between. */
extern struct __lock __mapping_lock;
extern bool __locks_new_mappings; /* MCL_FUTURE */
extern bool __has_mapped_a_file;

#endif
