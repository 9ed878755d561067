/* Directory entries, for <dirent.h>. They are laid out as Linux's 64-bit ones. */
#ifndef _SYS_DIRENT_H
#define _SYS_DIRENT_H

#include <sys/types.h>

__BEGIN_DECLS

#define MAXNAMLEN 255

struct dirent {
    ino_t d_ino;
    off_t d_off; /* where the next entry is */
    unsigned short d_reclen;
    unsigned char d_type;
    char d_name[MAXNAMLEN + 1];
};

#define d_fileno d_ino
#define _DIRENT_HAVE_D_OFF
#define _DIRENT_HAVE_D_RECLEN
#define _DIRENT_HAVE_D_TYPE

#define DT_UNKNOWN 0
#define DT_FIFO    1
#define DT_CHR     2
#define DT_DIR     4
#define DT_BLK     6
#define DT_REG     8
#define DT_LNK     10
#define DT_SOCK    12

#define IFTODT(mode) (((mode) >> 12) & 017)
#define DTTOIF(type) ((type) << 12)

typedef struct __directory DIR;

#if __POSIX_VISIBLE >= 202405
typedef unsigned short reclen_t;

/* What posix_getdents gives: the same bytes. */
struct posix_dent {
    ino_t d_ino;
    off_t d_off;
    reclen_t d_reclen;
    unsigned char d_type;
    char d_name[MAXNAMLEN + 1];
};
#endif

#if __MISC_VISIBLE
ssize_t getdents(int, void *, size_t);
#endif

__END_DECLS

#endif
