/* What Riffle adds to newlib's <stdlib.h>. */
#ifndef _MACHINE_STDLIB_H
#define _MACHINE_STDLIB_H

#if __BSD_VISIBLE
const char *getprogname(void);
void setprogname(const char *);
int clearenv(void);
int getloadavg(double[], int);
#endif

#endif
