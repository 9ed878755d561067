/* The records of who is logged in. Their files are laid out as Linux's. */
#ifndef _UTMPX_H
#define _UTMPX_H

#include <stdint.h>
#include <sys/time.h>
#include <sys/types.h>

__BEGIN_DECLS

#define UT_LINESIZE 32
#define UT_NAMESIZE 32
#define UT_HOSTSIZE 256

#define EMPTY         0
#define RUN_LVL       1
#define BOOT_TIME     2
#define NEW_TIME      3
#define OLD_TIME      4
#define INIT_PROCESS  5
#define LOGIN_PROCESS 6
#define USER_PROCESS  7
#define DEAD_PROCESS  8

#define _PATH_UTMPX "/var/run/utmp"
#define _PATH_WTMPX "/var/log/wtmp"
#define UTMPX_FILE  _PATH_UTMPX
#define WTMPX_FILE  _PATH_WTMPX

struct utmpx {
    short ut_type;
    pid_t ut_pid;
    char ut_line[UT_LINESIZE];
    char ut_id[4];
    char ut_user[UT_NAMESIZE];
    char ut_host[UT_HOSTSIZE];
    struct {
        short e_termination;
        short e_exit;
    } ut_exit;
    int32_t ut_session;
    struct {
        uint32_t tv_sec;
        int32_t tv_usec;
    } ut_tv;
    int32_t ut_addr_v6[4];
    char __unused_bytes[20];
};

int utmpxname(const char *);
void setutxent(void);
void endutxent(void);
struct utmpx *getutxent(void);
struct utmpx *getutxid(const struct utmpx *);
struct utmpx *getutxline(const struct utmpx *);
struct utmpx *pututxline(const struct utmpx *);
void updwtmpx(const char *, const struct utmpx *);

__END_DECLS

#endif
