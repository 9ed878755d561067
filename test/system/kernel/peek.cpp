// peek WAY [moved]: an --asr program that tries to read its own code or its unwind tables.
extern "C" {
#include <riffle/kernel.h>
}

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

extern "C" const char __eh_frame_start[], __eh_frame_hdr_start[];

namespace
{

constexpr unsigned pkruPart = 1U << 9;
constexpr size_t saveAreaBytes = 4096;
constexpr size_t saveAreaAlignment = 64;

[[gnu::noinline]] const char *ownCode()
{
    return static_cast<const char *>(__builtin_return_address(0));
}

[[gnu::noinline]] bool peek(const void *address)
{
    (void)*static_cast<const volatile char *>(address);
    return true;
}

[[gnu::noinline]] void useTables()
{
    int frames = 0;
    try {
        throw std::string("through the tables");
    } catch (const std::string &) {
        _Unwind_Backtrace(
            [](_Unwind_Context *, void *count) {
                ++*static_cast<int *>(count);
                return _URC_NO_REASON;
            },
            &frames);
    }
    if (frames < 2) {
        std::abort();
    }
}

bool peekInChild()
{
    int status = 0;
    if (fork() == 0) {
        _exit(peek(ownCode()) ? 0 : 1);
    }
    return wait(&status) > 0 && status == 0;
}

// An area of zeros asks for each part's first state, in which no key is closed.
void restoreKeys()
{
    alignas(saveAreaAlignment) static char area[saveAreaBytes];
    __asm__ volatile("xrstor64 %0" : : "m"(area), "a"(pkruPart), "d"(0) : "memory");
}

bool attempt(const std::string &way)
{
    int ends[2];
    void *page = reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(ownCode()) & -PAGE_BYTES);

    if (way == "entry") {
        return peek(reinterpret_cast<const void *>(&useTables));
    }
    if (way == "tables" || way == "index") {
        return peek(way == "index" ? __eh_frame_hdr_start : __eh_frame_start);
    }
    if (way == "write") {
        return pipe(ends) == 0 && write(ends[1], ownCode(), 1) == 1;
    }
    if (way == "mprotect") {
        return mprotect(page, PAGE_BYTES, PROT_READ | PROT_EXEC) == 0 && peek(page);
    }
    if (way == "fork") {
        return peekInChild();
    }
    if (way == "open") {
        kernel_tables_open(1);
    } else if (way == "xrstor") {
        restoreKeys();
    } else if (way == "wrpkru") {
        __asm__ volatile("wrpkru" : : "a"(0), "c"(0), "d"(0) : "memory");
    }
    return peek(ownCode());
}

} // namespace

int main(int count, char **arguments)
{
    std::string move = "rerand --pid " + std::to_string(getpid()) + " >/dev/null";

    if (count > 2 && std::system(move.c_str()) != 0) {
        return 2;
    }
    useTables();
    std::puts(attempt(arguments[1]) ? "read" : "refused");
}
