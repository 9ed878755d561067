/* <execinfo.h>. The lines are those of a report's frames. */
#include "libc/report/walk.h"

#include <execinfo.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((noinline)) int backtrace(void **addresses, int size)
{
    int count = 0;
    struct walk walk = __walk_from_frame(__builtin_frame_address(0), NULL);
    while (count < size && __walk_step(&walk)) {
        addresses[count++] = (void *)walk.rip;
    }
    return count;
}

/* One byte back is still in the call, which is the line that the reader wants. */
static size_t spell(const struct symbols *symbols, char line[FRAME_LINE_SIZE],
                    void *const *addresses, int index)
{
    return __symbols_spell(symbols, line, (unsigned)index, (uintptr_t)addresses[index] - 1, false);
}

char **backtrace_symbols(void *const *addresses, int count)
{
    struct symbols symbols;
    __symbols_load(&symbols);
    char **lines = calloc(count > 0 ? (size_t)count : 0, sizeof *lines + FRAME_LINE_SIZE);
    for (int index = 0; lines != NULL && index < count; index++) {
        lines[index] = (char *)(lines + count) + ((size_t)index * FRAME_LINE_SIZE);
        spell(&symbols, lines[index], addresses, index);
    }
    __symbols_free(&symbols);
    return lines;
}

void backtrace_symbols_fd(void *const *addresses, int count, int descriptor)
{
    struct symbols symbols;
    __symbols_load(&symbols);
    for (int index = 0; index < count; index++) {
        char line[FRAME_LINE_SIZE];
        size_t length = spell(&symbols, line, addresses, index);
        line[length] = '\n';
        (void)write(descriptor, line, length + 1);
    }
    __symbols_free(&symbols);
}
