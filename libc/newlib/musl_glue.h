/* What the files taken from musl expect of musl's private headers. */
#ifndef MUSL_GLUE_H
#define MUSL_GLUE_H

#define hidden               __attribute__((visibility("hidden")))
#define weak_alias(old, new) extern __typeof(old) new __attribute__((weak, alias(#old)))

#define __environ   environ
#define __strchrnul strchrnul

/* There is one thread, and one language. */
#define FLOCK(stream)
#define FUNLOCK(stream)
#define pthread_setcancelstate(state, previous)
#define __lctrans_cur(message) (message)
#define LCTRANS_CUR(message)   (message)

struct in_addr;

int __inet_aton(const char *, struct in_addr *);
void __getopt_msg(const char *, const char *, const char *, __SIZE_TYPE__);
int __putenv(char *, __SIZE_TYPE__, char *);
void __env_rm_add(char *, char *);

#endif
