/*
 * How code that was compiled for a shared library finds a thread-local variable. A linker replaces
 * each such call; in a placed program they stay. All variables are the program's own, so the placer
 * supplies only an offset from the thread pointer.
 */
#include <stdint.h>

struct thread_variable {
    uint64_t module; /* not filled in */
    int64_t offset;
};

void *__tls_get_addr(const struct thread_variable *variable)
{
    return (char *)__builtin_thread_pointer() + variable->offset;
}
