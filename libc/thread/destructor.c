/* The destructors of C++'s thread_local objects. They run, newest first, when their thread ends. */
#include "libc/thread/self.h"
#include <stdlib.h>

struct thread_destructor {
    struct thread_destructor *next;
    void (*function)(void *);
    void *object;
};

int __cxa_thread_atexit_impl(void (*function)(void *), void *object, void *library);

static void run_destructors(void)
{
    for (struct thread_destructor *first; (first = __self()->destructors) != NULL;) {
        struct thread_destructor destructor = *first;
        __self()->destructors = destructor.next;
        free(first);
        destructor.function(destructor.object);
    }
}

int __cxa_thread_atexit_impl(void (*function)(void *), void *object, void *)
{
    struct thread *self = __self();
    struct thread_destructor *destructor = malloc(sizeof *destructor);

    if (destructor == NULL) {
        abort(); /* the compiler looks at no result */
    }
    *destructor = (struct thread_destructor){
        .next = self->destructors, .function = function, .object = object};
    self->destructors = destructor;
    self->run_destructors = run_destructors;
    return 0;
}
