/*
 * A fault that reaches pm after it has stopped the process's job. In the running system that takes
 * pm waiting for vm at one exact moment, so here the kernel and the rest of pm are stand-ins.
 */
#include "servers/pm/files.h"
#include "servers/pm/pm.h"
#include "test/check.h"

static struct process process;
static struct thread thread;
static bool may_run;
static bool has_upcalls;
static uint64_t caught;

int64_t kernel_trap(enum kernel_call call, uint64_t first, uint64_t second, uint64_t third,
                    uint64_t fourth)
{
    (void)first, (void)second, (void)third, (void)fourth;
    if (call == KERNEL_PROCESS_INTERRUPT) {
        return has_upcalls;
    }
    CHECK(call == KERNEL_PROCESS_STOP || call == KERNEL_PROCESS_CONTINUE);
    may_run = call == KERNEL_PROCESS_CONTINUE;
    return 0;
}

struct pm_signal_state signal_state(const struct process *asked)
{
    CHECK(asked == &process);
    return (struct pm_signal_state){.caught = caught};
}

uint64_t signal_blocked(const struct thread *asked)
{
    CHECK(asked == &thread);
    return 0;
}

void exit_begin(struct process *dying, int32_t code, int32_t status)
{
    *dying = (struct process){.life = LIFE_DYING, .event_code = code, .event_status = status};
}

void mobile_has_run(struct process *running)
{
    (void)running;
}

int files_supply(const struct process *faulted, const struct fault *fault)
{
    CHECK(faulted == &process && fault->kind == FAULT_FILE);
    return -ENXIO;
}

void signal_interrupt(struct thread *interrupted)
{
    CHECK(interrupted == &thread);
}

void wait_announce(struct process *child)
{
    CHECK(child == &process);
}

void oom_handle_fault(struct thread *faulted, uint64_t address)
{
    (void)faulted, (void)address;
    CHECK(!"no test runs out of memory");
}

static void stop_and_fault(enum fault_kind kind)
{
    process = (struct process){.life = LIFE_RUNNING};
    thread = (struct thread){.process = &process};
    LIST_INSERT_HEAD(&process.threads, &thread, in_process);
    job_stop(&process, SIGSTOP);
    fault_handle(&thread, &(struct fault){.kind = kind});
    CHECK(!may_run);
}

TEST(a_breakpoint_waits_for_sigcont)
{
    has_upcalls = true;
    caught = PM_SIGNAL_BIT(SIGTRAP);
    stop_and_fault(FAULT_BREAKPOINT);
    CHECK(process.life == LIFE_STOPPED);
    job_continue(&process);
    CHECK(may_run && thread.fault.number == SIGTRAP && !thread.fault.is_fatal);
}

TEST(an_abort_does_not_return)
{
    has_upcalls = true;
    stop_and_fault(FAULT_ABORT);
    CHECK(process.life == LIFE_DYING && process.event_status == SIGABRT);
}

TEST(a_signal_that_could_not_be_delivered_still_kills)
{
    has_upcalls = false;
    stop_and_fault(FAULT_UNMAPPED);
    CHECK(process.life == LIFE_DYING && process.event_status == SIGSEGV);
}
