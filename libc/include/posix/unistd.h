/* newlib's <unistd.h>, and the calls that it leaves out. */
#ifndef _UNISTD_H
#define _UNISTD_H

#include <sys/unistd.h>

__BEGIN_DECLS

#ifndef _CS_PATH
#define _CS_PATH 0
#endif

#ifndef L_SET
#define L_SET  SEEK_SET
#define L_INCR SEEK_CUR
#define L_XTND SEEK_END
#endif

#if __POSIX_VISIBLE >= 202405
#define POSIX_CLOSE_RESTART 0

pid_t _Fork(void);
int dup3(int, int, int);
int pipe2(int[2], int);
int posix_close(int, int);
int getentropy(void *, size_t);
int getresuid(uid_t *, uid_t *, uid_t *);
int getresgid(gid_t *, gid_t *, gid_t *);
int setresuid(uid_t, uid_t, uid_t);
int setresgid(gid_t, gid_t, gid_t);
#endif

#if __MISC_VISIBLE
int getgrouplist(const char *, gid_t, gid_t *, int *);
pid_t gettid(void);
void closefrom(int);
char *crypt(const char *, const char *);
#endif

__END_DECLS

#endif
