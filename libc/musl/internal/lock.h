/* musl's locks. No file has more than one, so each file gets one of ours. */
#ifndef MUSL_LOCK_H
#define MUSL_LOCK_H

#include <sys/lock.h>

static struct __lock lock_of_file;

#define LOCK(unused)   __lock_acquire(lock_of_file)
#define UNLOCK(unused) __lock_release(lock_of_file)

#endif
