/* <execinfo.h>. All code keeps frame pointers, so they lead from a function to its callers. */
#include "probe.h"
#include "report.h"

#include <execinfo.h>
#include <stdlib.h>
#include <unistd.h>

/* A handler on a stack of its own has callers on another, so frames needn't be in order. */
__attribute__((noinline)) int backtrace(void **addresses, int size)
{
    int count = 0;
    const struct frame *frame = __builtin_frame_address(0);
    while (count < size && frame != NULL && CAN_READ(frame) && frame->return_address != 0) {
        addresses[count++] = (void *)frame->return_address;
        frame = frame->caller;
    }
    return count;
}

/* One byte back is still in the call, which is the line that the reader wants. */
static size_t spell(char line[REPORT_FRAME_SIZE], void *const *addresses, int index)
{
    return __report_spell_frame(line, (unsigned)index, (uintptr_t)addresses[index] - 1);
}

char **backtrace_symbols(void *const *addresses, int count)
{
    char **lines = calloc(count > 0 ? (size_t)count : 0, sizeof *lines + REPORT_FRAME_SIZE);
    for (int index = 0; lines != NULL && index < count; index++) {
        lines[index] = (char *)(lines + count) + ((size_t)index * REPORT_FRAME_SIZE);
        spell(lines[index], addresses, index);
    }
    return lines;
}

void backtrace_symbols_fd(void *const *addresses, int count, int descriptor)
{
    for (int index = 0; index < count; index++) {
        char line[REPORT_FRAME_SIZE];
        size_t length = spell(line, addresses, index);
        line[length] = '\n';
        (void)write(descriptor, line, length + 1);
    }
}
