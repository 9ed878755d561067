#include "libc/posix/report.h"

#include "libc/heap/internal.h"
#include "libc/posix/program.h"
#include "libc/thread/self.h"

#include <riffle/format.h>
#include <unistd.h>

#define MOST_FRAMES   32
#define BUILD_ID_SIZE 20 /* the longest that a linker makes by itself */
#define GNU_BUILD_ID  3

struct build_note {
    uint32_t name_size;
    uint32_t size;
    uint32_t type;
    char name[sizeof "GNU"];
    uint8_t bytes[];
};

void __report(const char *format, ...)
{
    char line[REPORT_LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    size_t length = format_text_list(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)write(STDERR_FILENO, line, length);
}

static const struct build_note *find_build_note(void)
{
    const Elf64_Ehdr *header = __heap_elf_header;
    for (unsigned index = 0; header != NULL && index < header->e_phnum; index++) {
        const Elf64_Phdr *segment =
            (const Elf64_Phdr *)((uintptr_t)header + header->e_phoff) + index;
        const struct build_note *note = (const void *)(__startup->load_bias + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && note->type == GNU_BUILD_ID &&
            note->size <= BUILD_ID_SIZE) {
            return note;
        }
    }
    return NULL;
}

size_t __report_spell_frame(char line[REPORT_FRAME_SIZE], unsigned number, uint64_t address)
{
    const struct build_note *note = find_build_note();
    if (note == NULL) {
        return format_text(line, REPORT_FRAME_SIZE, "    #%u 0x%lx", number, address);
    }
    char id[(2 * BUILD_ID_SIZE) + 1] = "";
    for (size_t index = 0; index < note->size; index++) {
        format_text(id + (2 * index), sizeof id - (2 * index), "%02x", note->bytes[index]);
    }
    return format_text(line, REPORT_FRAME_SIZE, "    #%u (%s+0x%lx)", number, id,
                       address - __startup->load_bias);
}

void __report_frame(unsigned number, uint64_t address)
{
    char line[REPORT_FRAME_SIZE];
    __report_spell_frame(line, number, address);
    __report("%s\n", line);
}

/* Frames lie one above the other, all on the thread's own stack. */
static bool is_on_stack(const struct frame *frame, const void *below)
{
    uintptr_t address = (uintptr_t)frame;
    return address % sizeof(uint64_t) == 0 && address >= (uintptr_t)below &&
           (uintptr_t)below >= __self()->stack.start &&
           address <= __self()->stack.end - sizeof *frame;
}

void __report_callers(unsigned number, const struct frame *frame, const void *stack_pointer)
{
    const void *below = stack_pointer;

    while (number < MOST_FRAMES && is_on_stack(frame, below) && frame->return_address != 0) {
        /* One byte back is still in the call, which is the line that the reader wants. */
        __report_frame(number++, frame->return_address - 1);
        below = frame + 1;
        frame = frame->caller;
    }
}
