/* What locks need to know of the running thread's place in the system. */
#ifndef THREAD_SCHEDULING_H
#define THREAD_SCHEDULING_H

#include "libc/posix/program.h"
#include "libc/thread/self.h"

/* See struct pm_owner. */
static inline unsigned __thread_owner_token(void)
{
    return (unsigned)__thread_id() | __startup->program_tag;
}

/* Between these the thread runs at no less than that priority, which may be zero. They nest. */
int __ceiling_enter(int priority);
void __ceiling_leave(int priority);

#endif
