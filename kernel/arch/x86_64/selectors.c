#include "kernel/arch/x86_64/selectors.h"
#include "kernel/arch/x86_64/instructions.h"
#include "kernel/cpu.h"
#include "kernel/process/process.h"

#define SELECTOR_BITS    16
#define MSR_FS_BASE      0xc0000100
#define MSR_USER_GS_BASE 0xc0000102 /* while the kernel runs: `swapgs` exchanges the two */

/* All four, in one word. */
static uint64_t read_selectors(void)
{
    uint64_t ds, es, fs, gs; /* NOLINT(readability-isolate-declaration) */

    __asm__ volatile("mov %%ds, %k0; mov %%es, %k1; mov %%fs, %k2; mov %%gs, %k3"
                     : "=r"(ds), "=r"(es), "=r"(fs), "=r"(gs));
    return ((gs << SELECTOR_BITS | fs) << SELECTOR_BITS | es) << SELECTOR_BITS | ds;
}

/* Loading GS sets its base, which must not be the kernel's. */
static __attribute__((noinline)) void load_selectors(uint64_t word)
{
    __asm__ volatile("swapgs\n"
                     ".irp segment, ds, es, fs, gs\n"
                     "mov %w0, %%\\segment\n"
                     "shr %1, %0\n"
                     ".endr\n"
                     "swapgs"
                     : "+r"(word)
                     : "i"(SELECTOR_BITS)
                     : "cc");
}

void selectors_reset(struct process *process)
{
    if (cpu.selectors_owner == process) {
        cpu.selectors_owner = NULL;
    }
    process->selectors = 0;
}

void selectors_enter(struct process *process)
{
    if (cpu.selectors_owner == process) {
        return;
    }
    uint64_t loaded = read_selectors();
    if (cpu.selectors_owner != NULL) {
        cpu.selectors_owner->selectors = loaded;
    }
    if (loaded != process->selectors) {
        load_selectors(process->selectors);
    }
    /* A component has no use for it, but may have changed it by loading FS. */
    if (process->component == NULL) {
        msr_write(MSR_FS_BASE, process->thread_pointer);
    }
    selectors_set_shadow(process->space->shadow_offset);
    cpu.selectors_owner = process;
}

void selectors_set_shadow(uint64_t offset)
{
    msr_write(MSR_USER_GS_BASE, offset);
}

void selectors_set_thread_pointer(struct process *process, uint64_t address)
{
    process->thread_pointer = address;
    msr_write(MSR_FS_BASE, address);
}
