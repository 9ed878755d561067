/* The reports of a fatal fault and of an abort, and the offer to a debugger that comes first. */
#include "libc/heap/internal.h"
#include "libc/posix/moving.h"
#include "libc/posix/program.h"
#include "libc/report/memory.h"
#include "libc/report/report.h"
#include "libc/thread/locals.h"

#include <riffle/buffers.h>
#include <riffle/format.h>

/* The red zone, and what a call pushes. */
#define BELOW_STACK_POINTER 136

static bool is_about_memory(const struct pm_signal *signal)
{
    return signal->fault_kind == FAULT_UNMAPPED || signal->fault_kind == FAULT_PROTECTION ||
           signal->fault_kind == FAULT_BOUNDS;
}

static bool is_opening_last_local(const struct pm_signal *signal, const struct registers *registers)
{
    return signal->fault_kind == FAULT_UNMAPPED && is_in_stacks(registers->rsp) &&
           locals_address(registers->rsp) - signal->value <= BELOW_STACK_POINTER
                                                                 << LOCALS_SCALE_BITS;
}

/* A large frame may reach far past the stack's end, but then so does the stack pointer. */
static bool is_stack_overflow(const struct pm_signal *signal, const struct registers *registers)
{
    return is_about_memory(signal) && signal->fault_access != PAGE_EXECUTE &&
           signal->value >= USER_START &&
           (registers->rsp - signal->value <= BELOW_STACK_POINTER ||
            is_opening_last_local(signal, registers) || !__is_readable(registers->rsp));
}

static const char *diagnose_access(const struct pm_signal *signal)
{
    static char text[DIAGNOSIS_SIZE];
    const char *access = signal->fault_access == PAGE_WRITE ? "write" : "read";
    if (signal->value < USER_START) {
        format_text(text, sizeof text, "null-dereference: the %s is at address 0x%lx",
                    signal->fault_access == PAGE_EXECUTE ? "call" : access, signal->value);
    } else if (signal->fault_access == PAGE_EXECUTE) {
        return "wild-jump: a call, a jump or a return led to memory that is not code";
    } else if (signal->fault_kind == FAULT_UNMAPPED) {
        format_text(text, sizeof text, "wild-access: the %s is in memory that is not mapped",
                    access);
    } else if (is_in_code(signal->value) && signal->fault_access == PAGE_READ) {
        return "code-read: the read is in code, which may only be run";
    } else if ((is_in_code(signal->value) || __is_readable(signal->value)) &&
               signal->fault_kind == FAULT_PROTECTION) {
        return "read-only-write: the write is in memory that may only be read";
    } else {
        format_text(text, sizeof text, "protected-access: the %s is in memory that allows none",
                    access);
    }
    return text;
}

/* NULL unless the access missed a local or a global. */
static const char *diagnose_buffer(const struct pm_signal *signal,
                                   const struct registers *registers)
{
    static char text[BUFFER_DIAGNOSIS_SIZE];
    struct buffer_fault access = {
        .space = SPACE_NONE,
        .globals = __startup->globals,
        .fault = {.address = signal->value,
                  .kind = signal->fault_kind,
                  .access = signal->fault_access},
        .stack_pointer = __locals_find_stack(registers->rsp),
    };
    return buffers_diagnose(text, &access) ? text : NULL;
}

static const char *diagnose(const struct pm_signal *signal, const struct registers *registers)
{
    const char *missed = diagnose_buffer(signal, registers);
    if (missed != NULL) {
        return missed;
    }
    switch (signal->fault_kind) {
    case FAULT_GENERAL:
        return "wild-access: the address is not canonical, or the instruction is misaligned or "
               "privileged";
    case FAULT_INSTRUCTION:
        return "illegal-instruction: the CPU doesn't know it, or it is a compiler's trap";
    case FAULT_DIVIDE:
        return "division-error: an integer was divided by zero, or the quotient is too large";
    case FAULT_FLOATING_POINT:
        return "floating-point-error: an exception was raised that the program has unmasked";
    case FAULT_ALIGNMENT:
        return "bus-error: the access is misaligned";
    case FAULT_FILE:
        return "bus-error: the page of a mapped file is past the file's end, or can't be read";
    case FAULT_BREAKPOINT:
        return "breakpoint: the program ran a breakpoint instruction";
    default:
        return diagnose_access(signal);
    }
}

static bool is_awaited_at(uint64_t instruction, uint64_t stack, const char *diagnosis)
{
    return ask_pm_failure(ENDPOINT_PM, (struct pm_failure){.instruction = instruction,
                                                           .stack = stack,
                                                           .header = (uintptr_t)__heap_elf_header,
                                                           .diagnosis = (uintptr_t)diagnosis}) > 0;
}

__attribute__((noinline)) static void stop_for_debugger(void)
{
    __asm__ volatile("");
}

void __report_to_debugger(const char *diagnosis)
{
    /* Through the pointer, which in an --asr program is not where a direct call goes. */
    void (*volatile stop)(void) = stop_for_debugger;
    if (is_awaited_at((uintptr_t)stop, 0, diagnosis)) {
        stop();
    }
}

bool __report_fault(const struct pm_signal *signal, const struct registers *registers)
{
    bool is_overflow = is_stack_overflow(signal, registers);
    const char *heap_error = is_overflow ? NULL : __heap_error_diagnose(signal);
    __report_begin(PROGRAM_ENDS);
    const char *diagnosis = heap_error != NULL ? heap_error : diagnose(signal, registers);
    if (is_overflow) {
        diagnosis = "stack-overflow: the thread has used up its stack";
    }
    /* A breakpoint has been passed. Any other instruction is run again, into the debugger's. */
    if (signal->fault_kind == FAULT_BREAKPOINT) {
        __report_to_debugger(diagnosis);
    } else if (is_awaited_at(registers->rip, registers->rsp, diagnosis)) {
        __report_end();
        if (heap_error != NULL) {
            __lock_release(__heap_lock);
        }
        return false;
    }
    __report_headline(diagnosis);
    __report_interrupted(registers);
    if (heap_error != NULL) {
        __heap_error_conclude(signal->value);
    }
    return true;
}

void __report_abort(const char *diagnosis, const void *frame)
{
    __report_begin(PROGRAM_ENDS);
    __report_to_debugger(diagnosis);
    __report_headline(diagnosis);
    __report_callers(frame);
}
