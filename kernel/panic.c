#include "kernel/panic.h"
#include "kernel/arch/x86_64/instructions.h"
#include "kernel/arch/x86_64/machine.h"
#include "kernel/arch/x86_64/table.h"
#include "kernel/calls.h"
#include "kernel/memory/copy.h"
#include <riffle/format.h>
#include <string.h>

#define TEXT_SIZE  2048
#define MAX_FRAMES 24

struct RIFFLE_PINNED stack_frame {
    const struct stack_frame *caller;
    uint64_t return_address;
};

static char text[TEXT_SIZE];

static void print(const char *string)
{
    machine_log(string, strlen(string));
}

static void print_message(void)
{
    static bool is_panicking;

    interrupts_forbid();
    if (is_panicking) {
        machine_fail(MACHINE_PANIC);
    }
    is_panicking = true;
    print("panic: ");
    print(text);
    print("\n");
}

/* False once the address is in no function: the walk has come to the entry code. */
static bool print_frame(unsigned depth, uint64_t address)
{
    const struct kernel_symbol *symbols =
        table_unseal(boot.symbols, boot.symbol_count * sizeof *symbols, PAGE_READ);

    for (uint64_t i = 0; i < boot.symbol_count; i++) {
        if (address - symbols[i].address <= symbols[i].size) {
            format_text(text, sizeof text, "  #%u %s+0x%lx\n", depth, symbols[i].name,
                        address - symbols[i].address);
            print(text);
            return true;
        }
    }
    return false;
}

void panic_at(uint64_t instruction, const char *format, ...)
{
    const struct stack_frame *frame = __builtin_frame_address(0);
    unsigned depth = 0;
    va_list arguments;

    va_start(arguments, format);
    format_text_list(text, sizeof text, format, arguments);
    va_end(arguments);
    print_message();
    if (instruction != 0) {
        depth += print_frame(depth, instruction);
        frame = frame->caller; /* the trap handler's */
    }
    for (unsigned left = MAX_FRAMES; frame != NULL && left > 0; left--) {
        depth += print_frame(depth, frame->return_address);
        frame = frame->caller;
    }
    machine_fail(MACHINE_PANIC);
}

/* The text brings the backtrace of the component that the manager could not do without. */
int64_t serve_kernel_panic(struct process *, virtual_t address, size_t length)
{
    (void)copy_in(text, address, smaller(length, sizeof text - 1));
    print_message();
    machine_fail(MACHINE_PANIC);
}
