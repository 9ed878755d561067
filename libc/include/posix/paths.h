/* Where the standard files are. */
#ifndef _PATHS_H
#define _PATHS_H

#define _PATH_BSHELL  "/bin/sh"
#define _PATH_CONSOLE "/dev/console"
#define _PATH_DEFPATH "/bin:/usr/bin"
#define _PATH_STDPATH "/bin:/usr/bin:/sbin:/usr/sbin"
#define _PATH_DEV     "/dev/"
#define _PATH_DEVNULL "/dev/null"
#define _PATH_DEVZERO "/dev/zero"
#define _PATH_HOSTS   "/etc/hosts"
#define _PATH_MAILDIR "/var/mail"
#define _PATH_MOUNTED "/etc/mtab"
#define _PATH_SHADOW  "/etc/shadow"
#define _PATH_SHELLS  "/etc/shells"
#define _PATH_VARRUN  "/var/run/"
#define _PATH_VARTMP  "/var/tmp/"
#define _PATH_VI      "/bin/vi"
#define _PATH_TMP     "/tmp/"
#define _PATH_TTY     "/dev/tty"

#endif
