/*
 * Faults become signals, which can be neither ignored nor put off: the instruction would only fault
 * again. Even a fatal one goes to libc first, which may have a report to print.
 *
 * A process can fault while pm is in the middle of stopping its job. That fault counts like any
 * other, because a breakpoint or an abort would not happen again. Its signal waits for SIGCONT.
 */
#include "servers/pm/files.h"
#include "servers/pm/move/move.h"
#include "servers/pm/pm.h"

struct fault_signal {
    int32_t number;
    int32_t code;
};

static struct fault_signal signal_for(uint32_t kind)
{
    switch (kind) {
    case FAULT_UNMAPPED:
        return (struct fault_signal){.number = SIGSEGV, .code = SEGV_MAPERR};
    case FAULT_GENERAL:
    case FAULT_KEYS:
        return (struct fault_signal){.number = SIGSEGV, .code = SI_KERNEL};
    case FAULT_INSTRUCTION:
        return (struct fault_signal){.number = SIGILL, .code = ILL_ILLOPN};
    case FAULT_DIVIDE:
        return (struct fault_signal){.number = SIGFPE, .code = FPE_INTDIV};
    case FAULT_FLOATING_POINT:
        return (struct fault_signal){.number = SIGFPE, .code = FPE_FLTINV};
    case FAULT_ALIGNMENT:
        return (struct fault_signal){.number = SIGBUS, .code = BUS_ADRALN};
    case FAULT_FILE:
        return (struct fault_signal){.number = SIGBUS, .code = BUS_ADRERR};
    case FAULT_BREAKPOINT:
        return (struct fault_signal){.number = SIGTRAP, .code = TRAP_BRKPT};
    case FAULT_ABORT:
        return (struct fault_signal){.number = SIGABRT, .code = SI_KERNEL};
    default:
        return (struct fault_signal){.number = SIGSEGV, .code = SEGV_ACCERR};
    }
}

/* False if the page can't be had, and that takes a signal. A stopped job simply faults again. */
static bool supply_page(struct thread *thread, const struct fault *fault)
{
    const struct process *process = thread->process;
    int error = files_supply(process, fault);
    if (error == -ENOMEM) {
        oom_handle_fault(thread, fault->address);
    } else if (error != 0 && fault->kind == FAULT_FILE) {
        return false;
    } else if (process->life == LIFE_RUNNING) {
        (error == 0 ? kernel_process_continue : kernel_process_refuse)(thread->endpoint);
    }
    return true;
}

void fault_handle(struct thread *thread, const struct fault *fault)
{
    struct process *process = thread->process;

    if (fault->kind == FAULT_WATCHED) {
        mobile_has_run(process);
        if (process->life == LIFE_RUNNING) {
            kernel_process_continue(thread->endpoint);
        }
        return;
    }
    if (fault->kind == FAULT_NO_MEMORY) {
        oom_handle_fault(thread, fault->address);
        return;
    }
    if ((fault->kind == FAULT_FILE || fault->kind == FAULT_FILE_IN_CALL) &&
        supply_page(thread, fault)) {
        return;
    }
    struct fault_signal signal = signal_for(fault->kind);
    bool is_about_memory = signal.number == SIGSEGV || fault->kind == FAULT_FILE;
    if (thread->fatal_signal != 0) {
        exit_begin(process, CLD_KILLED, thread->fatal_signal);
        return;
    }
    /* With upcalls disabled, it was delivering a signal, on a stack that it can't use. */
    if (fault->kind == FAULT_ABORT || fault->kind == FAULT_KEYS ||
        kernel_process_interrupt(thread->endpoint) != 1) {
        exit_begin(process, CLD_KILLED, signal.number);
        return;
    }
    struct pm_signal_state state = signal_state(process);
    bool is_fatal = !(state.caught & ~signal_blocked(thread) & PM_SIGNAL_BIT(signal.number));
    thread->fault = (struct pm_signal){
        .value = is_about_memory ? fault->address : fault->instruction,
        .number = signal.number,
        .code = signal.code,
        .is_fault = true,
        .is_fatal = is_fatal,
        .fault_kind = (uint8_t)fault->kind,
        .fault_access = (uint8_t)fault->access,
    };
    thread->fatal_signal = is_fatal ? signal.number : 0;
    if (process->life == LIFE_RUNNING) {
        kernel_process_continue(thread->endpoint);
    }
}
