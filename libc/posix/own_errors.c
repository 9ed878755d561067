/* strerror asks this about each number that newlib doesn't know. */
#include "interfaces/version.h"

#include <errno.h>

char *_user_strerror(int number, int is_internal, int *error);

char *_user_strerror(int number, int, int *error)
{
    switch (number) {
    case EREBUILD:
        return "Not built for this release of Riffle: rebuild it";
    case ESTALE:
        return "Stale file handle";
    case EDQUOT:
        return "Disk quota exceeded";
    case ETOOMANYREFS:
        return "Too many references: cannot splice";
    default:
        *error = EINVAL;
        return "Unknown error";
    }
}
