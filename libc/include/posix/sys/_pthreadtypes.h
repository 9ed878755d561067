/* The types of <pthread.h>, for <sys/types.h>. All zeros is the default of each lock. */
#ifndef _SYS__PTHREADTYPES_H
#define _SYS__PTHREADTYPES_H

#include <sys/_types.h>

/* A word that threads wait on. `__key` is zero, or names it to the processes that share it. */
struct __futex {
    unsigned long __key;
    unsigned __word;
    unsigned __waiters;
};

typedef unsigned long pthread_t;
typedef unsigned pthread_key_t;
typedef unsigned pthread_once_t;
typedef unsigned pthread_spinlock_t;

typedef struct {
    void *__stack;
    unsigned long __stack_size;
    unsigned long __guard_size;
    int __detach_state;
    int __inheritance;
    int __policy;
    int __priority;
} pthread_attr_t;

typedef struct {
    unsigned char __type;
    unsigned char __sharing;
    unsigned char __robustness;
    unsigned char __protocol;
    int __ceiling;
} pthread_mutexattr_t;

typedef struct {
    struct __futex __futex;
    pthread_mutexattr_t __attributes;
    unsigned __depth;
    unsigned __health;
} pthread_mutex_t;

typedef struct {
    int __sharing;
    int __clock;
} pthread_condattr_t;

typedef struct {
    struct __futex __futex;
    unsigned __users;
    int __is_monotonic;
} pthread_cond_t;

typedef struct {
    int __sharing;
} pthread_rwlockattr_t;

typedef struct {
    struct __futex __futex;
    unsigned __writer;
    unsigned __waiting_writers;
} pthread_rwlock_t;

typedef struct {
    int __sharing;
} pthread_barrierattr_t;

typedef struct {
    struct __futex __futex;
    unsigned long __arrivals;
    unsigned __users;
    unsigned __count;
} pthread_barrier_t;

#endif
