/* newlib's explicit_bzero calls this. It must survive being inlined where the bytes are dead. */
#include <string.h>
#include <strings.h>

__attribute__((no_builtin)) void bzero(void *memory, size_t size)
{
    memset(memory, 0, size);
    __asm__ volatile("" : : "r"(memory) : "memory");
}
