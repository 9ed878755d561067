/* The types whose defaults in newlib are too narrow. They are ABI. */
#ifndef _MACHINE__TYPES_H
#define _MACHINE__TYPES_H

#include <machine/_default_types.h>

#define __machine_dev_t_defined
#define __machine_ino_t_defined
#define __machine_uid_t_defined
#define __machine_gid_t_defined
#define __machine_fsfilcnt_t_defined
#define __machine_clockid_t_defined
#define __machine_sa_family_t_defined

typedef __uint64_t __dev_t;
typedef __uint64_t __ino_t;
typedef __uint32_t __uid_t;
typedef __uint32_t __gid_t;
typedef __uint64_t __fsfilcnt_t;
typedef __uint16_t __sa_family_t;
#define _CLOCKID_T_ int

/* newlib has no hook for this one, so it is declared before <sys/types.h> can. */
#define _NLINK_T_DECLARED
typedef __uint64_t nlink_t;

#endif
