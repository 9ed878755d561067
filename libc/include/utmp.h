/* The older names of what <utmpx.h> has, and the record of each user's last login. */
#ifndef _UTMP_H
#define _UTMP_H

#include <utmpx.h>

__BEGIN_DECLS

#define utmp    utmpx
#define ut_name ut_user
#define ut_time ut_tv.tv_sec
#define ut_addr ut_addr_v6[0]

#define _PATH_UTMP    _PATH_UTMPX
#define _PATH_WTMP    _PATH_WTMPX
#define _PATH_LASTLOG "/var/log/lastlog"
#define UTMP_FILE     _PATH_UTMP
#define WTMP_FILE     _PATH_WTMP

struct lastlog {
    uint32_t ll_time;
    char ll_line[UT_LINESIZE];
    char ll_host[UT_HOSTSIZE];
};

int utmpname(const char *);
void setutent(void);
void endutent(void);
struct utmp *getutent(void);
struct utmp *getutid(const struct utmp *);
struct utmp *getutline(const struct utmp *);
struct utmp *pututline(const struct utmp *);
void updwtmp(const char *, const struct utmp *);
int login_tty(int);

__END_DECLS

#endif
