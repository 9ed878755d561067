/* What the files of musl's resolver expect of musl's private headers, and of Linux. */
#ifndef MUSL_RESOLVER_GLUE_H
#define MUSL_RESOLVER_GLUE_H

#include "lookup.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* No such option exists, so it connects in the ordinary way. */
#define TCP_FASTOPEN_CONNECT (-1)
#define MSG_FASTOPEN         0

/* Its one direct call is a `close` that is no cancellation point. */
#define __syscall(number, descriptor) close_uncancelled(descriptor)

static inline void close_uncancelled(int descriptor)
{
    int state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    close(descriptor);
    pthread_setcancelstate(state, NULL);
}

/* Only its reader of /etc/hosts names these two, and nothing calls that. */
FILE *__fopen_rb_ca(const char *, FILE *, unsigned char *, size_t);
int __fclose_ca(FILE *);

__typeof(dn_expand) __dn_expand;
__typeof(res_mkquery) __res_mkquery;
__typeof(res_send) __res_send;
int __dns_parse(const unsigned char *, int,
                int (*)(void *, int, const void *, int, const void *, int), void *);
int __res_msend(int, const unsigned char *const *, const int *, unsigned char *const *, int *, int);

#endif
