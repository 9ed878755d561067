/* The least runtime that a placed test program needs on Linux. */
#include <stddef.h>

#define LINUX_WRITE 1
#define LINUX_EXIT  60

typedef void (*constructor)(void);
extern constructor __init_array_start[], __init_array_end[];

int main(void);

static void call_linux(long number, long first, const void *second, size_t third)
{
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third)
                     : "rcx", "r11", "memory");
}

void show(const char *label, long value)
{
    char line[80];
    size_t length = 0;

    while (*label != '\0') {
        line[length++] = *label++;
    }
    line[length++] = ' ';
    for (int shift = 60; shift >= 0; shift -= 4) {
        if (shift == 0 || (unsigned long)value >> shift != 0) {
            line[length++] = "0123456789abcdef"[value >> shift & 0xf];
        }
    }
    line[length++] = '\n';
    call_linux(LINUX_WRITE, 1, line, length);
}

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((char *)to)[i] = ((const char *)from)[i];
    }
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((char *)to)[i] = (char)byte;
    }
    return to;
}

void _start(void)
{
    for (constructor *next = __init_array_start; next != __init_array_end; next++) {
        (*next)();
    }
    call_linux(LINUX_EXIT, main(), NULL, 0);
}
