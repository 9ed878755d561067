/* Prints the calls' results, in words that are the same on every system. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "test/system/files/random_calls/random_calls.h"

static const struct constant errors[] = {
    NAMED(EPERM),  NAMED(ENOENT), NAMED(ESRCH),  NAMED(ENXIO),  NAMED(ENOEXEC), NAMED(EBADF),
    NAMED(ECHILD), NAMED(EAGAIN), NAMED(EACCES), NAMED(EBUSY),  NAMED(EEXIST),  NAMED(ENOTDIR),
    NAMED(EISDIR), NAMED(EINVAL), NAMED(EMFILE), NAMED(ESPIPE), NAMED(EPIPE),   NAMED(ENOTEMPTY),
    NAMED(ENOTTY), NAMED(ELOOP),  NAMED(ERANGE)};

bool result(long value)
{
    int error = errno;
    if (value >= 0) {
        printf(" = %ld", value);
        return true;
    }
    for (size_t i = 0; i < COUNT(errors); i++) {
        if (errors[i].value == error) {
            printf(" = %s", errors[i].name);
            return false;
        }
    }
    printf(" = %s", strerror(error));
    return false;
}

uint32_t hash(const void *bytes, size_t size)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum = (sum * 31) + ((const uint8_t *)bytes)[i];
    }
    return sum;
}
