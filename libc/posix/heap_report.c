/*
 * A program's report of a heap error, on standard error. It uses neither stdio nor the heap. Each
 * frame names a build ID and an address in that file, which `riffle run` turns into a source line.
 */
#include "libc/heap/internal.h"
#include "libc/posix/program.h"

#include "libc/thread/cancel.h"
#include <riffle/fault.h>
#include <riffle/format.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_FRAMES   32
#define LINE_SIZE     (DIAGNOSIS_SIZE + 64)
#define BUILD_ID_SIZE 20 /* the longest that a linker makes by itself */
#define GNU_BUILD_ID  3

/* What a function that keeps a frame pointer has pushed. */
struct frame {
    const struct frame *caller;
    uint64_t return_address;
};

struct build_note {
    uint32_t name_size;
    uint32_t size;
    uint32_t type;
    char name[sizeof "GNU"];
    uint8_t bytes[];
};

__attribute__((format(printf, 1, 2))) static void print(const char *format, ...)
{
    char line[LINE_SIZE];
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

static void print_frame(unsigned number, uint64_t address)
{
    const struct build_note *note = find_build_note();
    if (note == NULL) {
        print("    #%u 0x%lx\n", number, address);
        return;
    }
    char id[(2 * BUILD_ID_SIZE) + 1] = "";
    for (size_t index = 0; index < note->size; index++) {
        format_text(id + (2 * index), sizeof id - (2 * index), "%02x", note->bytes[index]);
    }
    print("    #%u (%s+0x%lx)\n", number, id, address - __startup->load_bias);
}

/* Frames lie one above the other, all on the thread's own stack. */
static bool is_on_stack(const struct frame *frame, const void *below)
{
    uintptr_t address = (uintptr_t)frame;
    return address % sizeof(uint64_t) == 0 && address >= (uintptr_t)below &&
           (uintptr_t)below >= __self()->stack.start &&
           address <= __self()->stack.end - sizeof *frame;
}

static void print_callers(unsigned number, const struct frame *frame, const void *stack_pointer)
{
    const void *below = stack_pointer;

    while (number < MOST_FRAMES && is_on_stack(frame, below) && frame->return_address != 0) {
        /* One byte back is still in the call, which is the line that the reader wants. */
        print_frame(number++, frame->return_address - 1);
        below = frame + 1;
        frame = frame->caller;
    }
}

void __heap_abort(const char *diagnosis)
{
    __cancel_hold();
    print("%s[%d]: %s\n", getprogname(), getpid(), diagnosis);
    print_callers(0, __builtin_frame_address(0), __builtin_frame_address(0));
    abort();
}

void __fault_report(const struct fault *fault, const struct registers *registers)
{
    if ((fault->kind != FAULT_BOUNDS && fault->kind != FAULT_UNMAPPED) ||
        fault->address < HEAP_START || fault->address >= HEAP_END || heap_mode() == HEAP_PLAIN) {
        return;
    }
    HOLD_LOCK(&__heap_lock); /* another thread could move the headers that this reads */
    char diagnosis[DIAGNOSIS_SIZE];
    __heap_diagnose_access(diagnosis, fault->address, fault->access == PAGE_WRITE);
    print("%s[%d]: %s, at 0x%lx\n", getprogname(), getpid(), diagnosis, fault->address);
    print_frame(0, registers->rip);
    print_callers(1, (const struct frame *)registers->rbp, (const void *)registers->rsp);
}
