/* A program's report of a heap error. */
#include "libc/heap/internal.h"
#include "libc/posix/program.h"
#include "libc/posix/report.h"

#include "libc/thread/cancel.h"
#include <riffle/fault.h>
#include <stdlib.h>
#include <unistd.h>

void __heap_abort(const char *diagnosis)
{
    __cancel_hold();
    __report("%s[%d]: %s\n", getprogname(), getpid(), diagnosis);
    __report_callers(0, __builtin_frame_address(0), __builtin_frame_address(0));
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
    __report("%s[%d]: %s, at 0x%lx\n", getprogname(), getpid(), diagnosis, fault->address);
    __report_frame(0, registers->rip);
    __report_callers(1, (const struct frame *)registers->rbp, (const void *)registers->rsp);
}
