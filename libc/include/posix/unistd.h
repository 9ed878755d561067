/* newlib's <unistd.h>, and the calls that it leaves out. */
#ifndef _UNISTD_H
#define _UNISTD_H

#include <sys/unistd.h>

#ifndef _CS_PATH
#define _CS_PATH 0
#endif

#ifndef L_SET
#define L_SET  SEEK_SET
#define L_INCR SEEK_CUR
#define L_XTND SEEK_END
#endif

pid_t _Fork(void);

#if __MISC_VISIBLE
int getresuid(uid_t *, uid_t *, uid_t *);
int getresgid(gid_t *, gid_t *, gid_t *);
int setresuid(uid_t, uid_t, uid_t);
int setresgid(gid_t, gid_t, gid_t);
int getgrouplist(const char *, gid_t, gid_t *, int *);
pid_t gettid(void);
int dup3(int, int, int);
int pipe2(int[2], int);
#endif

#endif
