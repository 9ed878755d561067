/* Between the kernel's order of registers and that of a ucontext_t. */
#include "libc/posix/signal_delivery.h"

#include <string.h>

#define AT(name) offsetof(struct registers, name)

static const uint8_t offsets[] = {
    [REG_R8] = AT(r8),   [REG_R9] = AT(r9),      [REG_R10] = AT(r10), [REG_R11] = AT(r11),
    [REG_R12] = AT(r12), [REG_R13] = AT(r13),    [REG_R14] = AT(r14), [REG_R15] = AT(r15),
    [REG_RDI] = AT(rdi), [REG_RSI] = AT(rsi),    [REG_RBP] = AT(rbp), [REG_RBX] = AT(rbx),
    [REG_RDX] = AT(rdx), [REG_RAX] = AT(rax),    [REG_RCX] = AT(rcx), [REG_RSP] = AT(rsp),
    [REG_RIP] = AT(rip), [REG_EFL] = AT(rflags),
};
_Static_assert(sizeof offsets == sizeof(struct registers) / sizeof(greg_t), "all are listed");

void __signal_save_context(mcontext_t *context, const struct registers *registers)
{
    for (size_t index = 0; index < sizeof offsets; index++) {
        memcpy(&context->gregs[index], (const char *)registers + offsets[index], sizeof(greg_t));
    }
}

void __signal_load_context(const mcontext_t *context, struct registers *registers)
{
    for (size_t index = 0; index < sizeof offsets; index++) {
        memcpy((char *)registers + offsets[index], &context->gregs[index], sizeof(greg_t));
    }
}
