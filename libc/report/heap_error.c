/* The report of a bad access to the heap, or of a bad release. */
#include "libc/check/history.h"
#include "libc/check/watch.h"
#include "libc/heap/internal.h"
#include "libc/report/report.h"

#include <riffle/format.h>

static char text[DIAGNOSIS_SIZE]; /* under the heap's lock */

const char *__heap_error_diagnose(const struct pm_signal *signal)
{
    if ((signal->fault_kind != FAULT_BOUNDS && signal->fault_kind != FAULT_UNMAPPED) ||
        signal->fault_access == PAGE_EXECUTE || signal->value < HEAP_START ||
        signal->value >= HEAP_END || heap_mode() == HEAP_PLAIN) {
        return NULL;
    }
    __lock_acquire(__heap_lock); /* another thread could move the headers that this reads */
    __heap_diagnose_access(text, signal->value, signal->fault_access == PAGE_WRITE);
    __history_amend(text, sizeof text, signal->value);
    return text;
}

void __heap_error_conclude(uint64_t address)
{
    __history_report(text, address);
}

__attribute__((noinline)) void __heap_abort(const char *diagnosis)
{
    uint64_t address = (uintptr_t)__heap_given;
    bool is_caught = __abort_is_caught();
    __heap_given = NULL;
    __report_begin(is_caught ? PROGRAM_GOES_ON : PROGRAM_ENDS);
    format_text(text, sizeof text, "%s", diagnosis);
    __history_amend(text, sizeof text, address);
    __report_to_debugger(text);
    __report_headline(text);
    __report_callers(__builtin_frame_address(0));
    __heap_error_conclude(address);
    if (is_caught) {
        __report_end();
    }
    __abort_unreported();
}
