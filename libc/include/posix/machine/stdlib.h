/* What Riffle adds to newlib's <stdlib.h>. */
#ifndef _MACHINE_STDLIB_H
#define _MACHINE_STDLIB_H

#include <sys/_types.h>
#include <sys/cdefs.h>

#if __POSIX_VISIBLE >= 200809 || __XSI_VISIBLE
#include <sys/_wait.h>
#endif

__BEGIN_DECLS

#if __POSIX_VISIBLE >= 202405
int mkostemp(char *, int);
void *reallocarray(void *, size_t, size_t);
char *realpath(const char *__restrict, char *__restrict);
char *secure_getenv(const char *);
int ptsname_r(int, char *, size_t);
#endif

#if __XSI_VISIBLE || __MISC_VISIBLE
int posix_openpt(int);
int grantpt(int);
int unlockpt(int);
char *ptsname(int);
#endif

#if __BSD_VISIBLE
const char *getprogname(void);
void setprogname(const char *);
int clearenv(void);
int getloadavg(double[], int);
#endif

#if __GNU_VISIBLE
char *ecvt(double, int, int *, int *);
char *fcvt(double, int, int *, int *);
char *gcvt(double, int, char *);
#endif

__END_DECLS

#endif
