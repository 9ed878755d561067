/* How C++'s std::atomic waits for a change. libc/cxx/futex.patch has libc++ call these. */
#include "libc/thread/futex.h"

void __cxx_wait(unsigned *word, unsigned expected)
{
    __futex_wait(word, expected, 0, NO_DEADLINE);
}

void __cxx_wake(const unsigned *word, bool only_one)
{
    kernel_futex_wake(word, only_one ? 1 : WAKE_ALL, 0);
}
