/* Waiting for children. */
#ifndef _SYS_WAIT_H
#define _SYS_WAIT_H

#include <signal.h>
#include <sys/_wait.h>
#include <sys/types.h>

__BEGIN_DECLS

typedef enum {
    P_ALL,
    P_PID,
    P_PGID
} idtype_t;

struct rusage;

pid_t wait(int *);
pid_t waitpid(pid_t, int *, int);
pid_t wait3(int *, int, struct rusage *);
pid_t wait4(pid_t, int *, int, struct rusage *);

#if __POSIX_VISIBLE
int waitid(idtype_t, id_t, siginfo_t *, int);
#endif

__END_DECLS

#endif
