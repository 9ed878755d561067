/* strerror asks this about each number that newlib doesn't know. */
#include "interfaces/version.h"

#include <errno.h>

char *_user_strerror(int number, int is_internal, int *error);

char *_user_strerror(int number, int, int *error)
{
    if (number == EREBUILD) {
        return "Not built for this release of Riffle: rebuild it";
    }
    *error = EINVAL;
    return "Unknown error";
}
