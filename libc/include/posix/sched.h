/* Scheduling. A program can give up its turn, but has no say in policies or priorities. */
#ifndef _SCHED_H
#define _SCHED_H

#include <sys/sched.h>
#include <sys/types.h>

int sched_yield(void);

#endif
