/*
 * The locks of the C library's own state. All are recursive, and cost one test until the program
 * starts a second thread. A thread is never cancelled while it holds one.
 */
#ifndef _SYS_LOCK_H
#define _SYS_LOCK_H

#ifdef __cplusplus
extern "C" {
#endif

struct __lock {
    unsigned __word;
    unsigned __depth;
};

typedef struct __lock _LOCK_T;
typedef struct __lock _LOCK_RECURSIVE_T;

extern char __is_threaded;

/* These three work with one thread too, as flockfile must. __lock_try returns zero if it locks. */
void __lock_take(struct __lock *);
int __lock_try(struct __lock *);
void __lock_give(struct __lock *);

/* NOLINTBEGIN(bugprone-macro-parentheses): `storage` is a keyword, and `lock` a new name */
#define __LOCK_INIT(storage, lock)           storage struct __lock lock = {0, 0};
#define __LOCK_INIT_RECURSIVE(storage, lock) __LOCK_INIT(storage, lock)
/* NOLINTEND(bugprone-macro-parentheses) */

#define __lock_init(lock)        ((void)((lock).__word = (lock).__depth = 0))
#define __lock_close(lock)       ((void)0)
#define __lock_acquire(lock)     (__builtin_expect(__is_threaded, 0) ? __lock_take(&(lock)) : (void)0)
#define __lock_try_acquire(lock) (__is_threaded ? __lock_try(&(lock)) : 0)
#define __lock_release(lock)     (__builtin_expect(__is_threaded, 0) ? __lock_give(&(lock)) : (void)0)

#define __lock_init_recursive        __lock_init
#define __lock_close_recursive       __lock_close
#define __lock_acquire_recursive     __lock_acquire
#define __lock_try_acquire_recursive __lock_try_acquire
#define __lock_release_recursive     __lock_release

#ifdef __cplusplus
}
#endif

#endif
