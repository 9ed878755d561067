/* Attaching file systems. No flag is supported. */
#ifndef _SYS_MOUNT_H
#define _SYS_MOUNT_H

int mount(const char *, const char *, const char *, unsigned long, const void *);
int umount(const char *);

#endif
