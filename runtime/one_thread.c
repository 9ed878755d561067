/* A component has one thread, so the allocator's lock is never taken. */
#include <riffle/annotations.h>
#include <sys/lock.h>

RIFFLE_INSTANCE char __is_threaded;

void __lock_take(struct __lock *)
{
    __builtin_trap();
}

void __lock_give(struct __lock *)
{
    __builtin_trap();
}
