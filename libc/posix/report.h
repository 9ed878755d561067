/*
 * Reports on standard error, which use neither stdio nor the heap. Each frame names a build ID and
 * an address in that file, which `riffle run` turns into a source line.
 */
#ifndef POSIX_REPORT_H
#define POSIX_REPORT_H

#include <stddef.h>
#include <stdint.h>

#define REPORT_LINE_SIZE  512
#define REPORT_FRAME_SIZE 96

/* What a function that keeps a frame pointer has pushed. */
struct frame {
    const struct frame *caller;
    uint64_t return_address;
};

__attribute__((format(printf, 1, 2))) void __report(const char *format, ...);

/* The frame's line, without its end. Returns its length. */
size_t __report_spell_frame(char line[REPORT_FRAME_SIZE], unsigned number, uint64_t address);

void __report_frame(unsigned number, uint64_t address);

/* Those that `frame` returns to, which lie above `stack_pointer`. `number` is the first one's. */
void __report_callers(unsigned number, const struct frame *frame, const void *stack_pointer);

#endif
