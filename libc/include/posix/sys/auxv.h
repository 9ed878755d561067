/* Facts about the machine and the process, by the `AT_` names of <elf.h>. */
#ifndef _SYS_AUXV_H
#define _SYS_AUXV_H

#include <elf.h>
#include <sys/cdefs.h>

__BEGIN_DECLS

unsigned long getauxval(unsigned long);

__END_DECLS

#endif
