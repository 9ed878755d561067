/* The locks of <sys/lock.h>, and the one thread's state. */
#include <pthread.h>
#include <reent.h>
#include <sys/lock.h>

char __is_threaded;

void __lock_take(struct __lock *lock)
{
    lock->__depth++;
}
int __lock_try(struct __lock *lock)
{
    lock->__depth++;
    return 0;
}
void __lock_give(struct __lock *lock)
{
    lock->__depth--;
}
struct _reent *__getreent(void)
{
    return _impure_ptr;
}
int pthread_setcancelstate(int, int *)
{
    return 0;
}
