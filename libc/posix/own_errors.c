/* strerror asks this about each number that newlib doesn't know. */
#include "interfaces/version.h"

#include <stddef.h>

char *_user_strerror(int number, int is_internal, int *error);

char *_user_strerror(int number, int, int *)
{
    return number == EREBUILD ? "Not built for this release of Riffle: rebuild it" : NULL;
}
