#include "kernel/move/mover.h"
#include "kernel/arch/x86_64/entry_area.h"
#include "kernel/arch/x86_64/instructions.h"
#include "kernel/arch/x86_64/regions.h"
#include "kernel/arch/x86_64/trap.h"
#include "kernel/cpu.h"
#include "kernel/move/self.h"
#include "kernel/move/self_state.h"
#include "kernel/process/scheduler.h"
#include <string.h>

#define STACK_TOP (WORKSPACE_ADDRESS + MOVER_STACK_BYTES)

/* What the mover last computed would be pushed by the next function that it calls. */
#define CLEAR_REGISTERS                                                                            \
    ".irp register, ebx, ecx, edx, esi, edi, ebp, r8d, r9d, r10d, r11d, r12d, r13d, r14d, r15d\n"  \
    "xor %%\\register, %%\\register\n"                                                             \
    ".endr\n"

struct process mover = {.state = STATE_RECEIVING, .serves_move = true};

static bool is_running;
static bool starts_afresh;

void mover_restart(void)
{
    starts_afresh = true;
    if (mover.state != STATE_RUNNABLE) {
        scheduler_wake(&mover);
    }
}

bool mover_is_running(void)
{
    return is_running;
}

void mover_resume(void)
{
    regions_show_workspace();
    self_state_unstow();
    is_running = true;
    msr_write(MSR_GS_BASE, offsetof(struct workspace, mover_shadow)); /* so this can't return */
    if (starts_afresh) {
        starts_afresh = false;
        __asm__ volatile("mov %0, %%rsp; xor %%ebp, %%ebp; call self_move_work"
                         :
                         : "r"(STACK_TOP)
                         : "memory");
    }
    /* As the entry code pushed them, and then the vector and the error code. */
    __asm__ volatile("mov %0, %%rsp\n"
                     ".irp register, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, "
                     "rcx, rbx, rax\n"
                     "pop %%\\register\n"
                     ".endr\n"
                     "add $16, %%rsp\n"
                     "iretq"
                     :
                     : "r"(WORKSPACE->mover_stack_pointer)
                     : "memory");
    __builtin_unreachable();
}

void mover_suspend(uint64_t stack_pointer)
{
    WORKSPACE->mover_stack_pointer = stack_pointer;
    self_state_stow();
    regions_hide_workspace();
    is_running = false;
}

_Noreturn void mover_left_its_stack(void);

__attribute__((used)) void mover_left_its_stack(void)
{
    memset(WORKSPACE->mover_stack, 0, sizeof WORKSPACE->mover_stack);
    memset(WORKSPACE->mover_shadow, 0, sizeof WORKSPACE->mover_shadow);
    mover_suspend(0);
    if (!starts_afresh) {
        mover.state = STATE_RECEIVING;
    }
    trap_start();
}

void mover_exit(void)
{
    msr_write(MSR_GS_BASE, dr2_read());
    __asm__ volatile("mov %%dr0, %%rsp; xor %%eax, %%eax\n" CLEAR_REGISTERS
                     "call mover_left_its_stack"
                     :
                     :
                     : "memory");
    __builtin_unreachable();
}

__attribute__((noinline)) void mover_enter(uint64_t entry)
{
    __asm__ volatile("mov %1, %%rsp\n" CLEAR_REGISTERS "push %%rbp; jmp *%0"
                     :
                     : "a"(entry), "r"(STACK_TOP)
                     : "memory");
    __builtin_unreachable();
}
