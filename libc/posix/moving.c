#include "libc/posix/moving.h"

_Static_assert(PM_SWITCHES_STACKS == 1, "setjmp.S passes it");

void __move_offer(void)
{
    if (MOVES->is_wanted) {
        ask_pm_move_offer(ENDPOINT_PM);
    }
}

void __move_refuse(enum pm_refusal refusal)
{
    MOVES->refusal = refusal;
}

static bool overlaps(uintptr_t address, size_t size, uint64_t start, uint64_t length)
{
    return length != 0 && (address - start < length || start - address < size);
}

void __move_check_range(uintptr_t address, size_t size)
{
    if (overlaps(address, size, __startup->code_start, __startup->code_size) ||
        overlaps(address, size, MOVES->start, MOVES->size)) {
        __move_refuse(PM_CHANGES_CODE);
    }
}
