/* Stopping the machine. The values are those of Linux. */
#ifndef _SYS_REBOOT_H
#define _SYS_REBOOT_H

#include <sys/cdefs.h>

__BEGIN_DECLS

#define RB_AUTOBOOT    0x01234567
#define RB_HALT_SYSTEM ((int)0xcdef0123)
#define RB_POWER_OFF   0x4321fedc

int reboot(int);

__END_DECLS

#endif
