/* The hashes of passwords, from /etc/shadow, which only root can read. */
#ifndef _SHADOW_H
#define _SHADOW_H

#include <sys/types.h>

__BEGIN_DECLS

/* A number that the file leaves out is -1. */
struct spwd {
    char *sp_namp;
    char *sp_pwdp;
    long sp_lstchg;
    long sp_min;
    long sp_max;
    long sp_warn;
    long sp_inact;
    long sp_expire;
    unsigned long sp_flag;
};

struct spwd *getspnam(const char *);
int getspnam_r(const char *, struct spwd *, char *, size_t, struct spwd **);

__END_DECLS

#endif
