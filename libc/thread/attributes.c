/* The attributes of a thread. */
#include "libc/thread/attributes.h"
#include "libc/thread/table.h"
#include <limits.h>
#include <sys/param.h>
#include <sys/resource.h>

#define DEFAULT_STACK_BYTES 0x800000
#define DEFAULT_GUARD_BYTES 0x10000 /* so that a large frame doesn't step over it */

ATTRIBUTES(pthread_attr, .__stack_size = DEFAULT_STACK_BYTES, .__guard_size = DEFAULT_GUARD_BYTES,
           .__policy = SCHED_OTHER);
ATTRIBUTE(pthread_attr, detachstate, int, __detach_state,
          FROM_TO(PTHREAD_CREATE_JOINABLE, PTHREAD_CREATE_DETACHED));
ATTRIBUTE(pthread_attr, guardsize, size_t, __guard_size, 0);
ATTRIBUTE(pthread_attr, inheritsched, int, __inheritance,
          FROM_TO(PTHREAD_INHERIT_SCHED, PTHREAD_EXPLICIT_SCHED));
ATTRIBUTE(pthread_attr, schedpolicy, int, __policy, FROM_TO(SCHED_OTHER, SCHED_RR));
ATTRIBUTE(pthread_attr, stacksize, size_t, __stack_size, FROM_TO(PTHREAD_STACK_MIN, SSIZE_MAX));

int pthread_attr_getscope(const pthread_attr_t *, int *scope)
{
    *scope = PTHREAD_SCOPE_SYSTEM;
    return 0;
}

int pthread_attr_setscope(pthread_attr_t *, int scope)
{
    if (scope == PTHREAD_SCOPE_PROCESS) {
        return ENOTSUP;
    }
    return scope == PTHREAD_SCOPE_SYSTEM ? 0 : EINVAL;
}

int pthread_attr_getschedparam(const pthread_attr_t *attributes, struct sched_param *parameters)
{
    *parameters = (struct sched_param){.sched_priority = attributes->__priority};
    return 0;
}

int pthread_attr_setschedparam(pthread_attr_t *attributes, const struct sched_param *parameters)
{
    int priority = parameters->sched_priority;

    if (priority < sched_get_priority_min(attributes->__policy) ||
        priority > sched_get_priority_max(attributes->__policy)) {
        return EINVAL;
    }
    attributes->__priority = priority;
    return 0;
}

int pthread_attr_getstack(const pthread_attr_t *attributes, void **stack, size_t *size)
{
    *stack = attributes->__stack;
    *size = attributes->__stack_size;
    return 0;
}

int pthread_attr_setstack(pthread_attr_t *attributes, void *stack, size_t size)
{
    int error = pthread_attr_setstacksize(attributes, size);

    if (error == 0) {
        attributes->__stack = stack;
    }
    return error;
}

/* The first thread's stack has the size of the limit, counted from above the arguments. */
static struct thread_stack first_stack(const struct thread *thread)
{
    struct rlimit limit = {0};
    uintptr_t end = (thread->stack.end & ~(PAGE_BYTES - 1)) - PM_UPCALL_STACK_BYTES - PAGE_BYTES;

    getrlimit(RLIMIT_STACK, &limit);
    return (struct thread_stack){.start = end - MIN(limit.rlim_cur, PM_LARGEST_STACK), .end = end};
}

int pthread_getattr_np(pthread_t handle, pthread_attr_t *attributes)
{
    sigset_t mask = __table_lock();
    const struct thread *thread = __table_find(handle);

    if (thread != NULL) {
        struct thread_stack stack = thread->function == NULL ? first_stack(thread) : thread->stack;
        *attributes = (pthread_attr_t){.__stack = (void *)stack.start,
                                       .__stack_size = stack.end - stack.start,
                                       .__guard_size = stack.guard_size,
                                       .__detach_state = thread->is_detached};
    }
    __table_unlock(mask);
    if (thread == NULL) {
        return ESRCH;
    }
    struct sched_param parameters = {0};
    (void)pthread_getschedparam(handle, &attributes->__policy, &parameters); /* it may have ended */
    attributes->__priority = parameters.sched_priority;
    return 0;
}
