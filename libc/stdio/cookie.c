/* fopencookie: a stream whose bytes come from, and go to, functions of the program's. */
#include "stream.h"

#include <errno.h>
#include <stdlib.h>

struct callbacks {
    void *cookie;
    cookie_io_functions_t functions;
};

static ssize_t call_read(struct _reent *, void *cookie, char *bytes, size_t size)
{
    const struct callbacks *its = cookie;
    return its->functions.read != NULL ? its->functions.read(its->cookie, bytes, size) : 0;
}

static ssize_t call_write(struct _reent *, void *cookie, const char *bytes, size_t size)
{
    const struct callbacks *its = cookie;
    return its->functions.write != NULL ? its->functions.write(its->cookie, bytes, size)
                                        : (ssize_t)size;
}

static fpos_t call_seek(struct _reent *, void *cookie, fpos_t offset, int whence)
{
    const struct callbacks *its = cookie;
    if (its->functions.seek == NULL) {
        errno = ESPIPE;
        return -1;
    }
    return its->functions.seek(its->cookie, &offset, whence) == 0 ? offset : -1;
}

static int call_close(struct _reent *, void *cookie)
{
    struct callbacks *its = cookie;
    int result = its->functions.close != NULL ? its->functions.close(its->cookie) : 0;
    free(its);
    return result;
}

FILE *fopencookie(void *cookie, const char *mode, cookie_io_functions_t functions)
{
    static const struct stream_operations operations = {call_read, call_write, call_seek,
                                                        call_close};
    int flags = __sflags(_REENT, mode, &(int){0});
    struct callbacks *callbacks = flags != 0 ? malloc(sizeof *callbacks) : NULL;
    if (callbacks != NULL) {
        *callbacks = (struct callbacks){cookie, functions};
    }
    return __stream_create(flags, callbacks, &operations);
}
