/* Every program is static, so nothing can be loaded or looked up. Each failure leaves a message. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

#define MESSAGE_SIZE 256

static _Thread_local char message[MESSAGE_SIZE];
static _Thread_local bool has_failed;

static void fail(const char *name, const char *what)
{
    (void)snprintf(message, sizeof message, "%.160s: %s: Riffle has no dynamic linking", name,
                   what);
    has_failed = true;
}

void *dlopen(const char *path, int)
{
    fail(path != NULL ? path : "the program", "can't be opened");
    return NULL;
}

void *dlsym(void *restrict, const char *restrict name)
{
    fail(name, "can't be looked up");
    return NULL;
}

int dlclose(void *)
{
    fail("dlclose", "nothing is open");
    return -1;
}

int dlinfo(void *, int, void *)
{
    fail("dlinfo", "nothing is open");
    return -1;
}

int dladdr(const void *, Dl_info *)
{
    return 0;
}

char *dlerror(void)
{
    char *result = has_failed ? message : NULL;
    has_failed = false;
    return result;
}
